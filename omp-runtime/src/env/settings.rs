//! The settings of the process.

use std::path::PathBuf;

use super::topology::Places;
use super::{DisplayEnv, Icvs, ProcBind, TargetOffload, WaitPolicy};

/// What the `OMP_*` variables and the machine say.
#[derive(Debug)]
pub struct Settings {
    /// `OMP_WAIT_POLICY`. Without one, a thread spins briefly and then parks.
    pub wait_policy: Option<WaitPolicy>,
    /// `OMP_STACKSIZE`, in bytes.
    pub stack_size: Option<usize>,
    /// `OMP_CANCELLATION`.
    pub cancellation: bool,
    /// `OMP_MAX_TASK_PRIORITY`.
    pub max_task_priority: usize,
    /// The processors that the process may use, within its cgroup quota and affinity mask.
    pub num_procs: usize,
    /// `OMP_EMULATED_DEVICES`.
    pub emulated_devices: usize,
    /// `OMP_TARGET_OFFLOAD`.
    pub target_offload: TargetOffload,
    /// `OMP_NUM_TEAMS`.
    pub num_teams: Option<usize>,
    /// `OMP_TEAMS_THREAD_LIMIT`.
    pub teams_thread_limit: Option<usize>,
    /// The control variables of a thread outside any region.
    pub initial: Icvs,
    /// `OMP_DISPLAY_ENV`.
    pub display_env: DisplayEnv,
    /// `OMP_DISPLAY_AFFINITY`.
    pub display_affinity: bool,
    pub(crate) affinity_format: String,
    pub(super) places: Places,
    /// Whether `OMP_PROC_BIND=false` has switched off the `proc_bind` clauses too.
    pub(super) never_bind: bool,
    pub(super) trace: Option<PathBuf>,
    pub(super) profile: bool,
    pub(super) threads_by_level: Vec<u32>,
    pub(super) proc_bind_by_level: Vec<ProcBind>,
}
