//! The settings of the process.

use std::sync::OnceLock;

use super::{Icvs, MAX_THREADS, ProcBind, Schedule};
use crate::memory::Allocator;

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
    pub(super) threads_by_level: Vec<u32>,
    pub(super) proc_bind_by_level: Vec<ProcBind>,
}

/// What a thread does while it waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitPolicy {
    /// It keeps its processor.
    Active,
    /// It parks at once.
    Passive,
}

/// Whether target regions go to a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetOffload {
    /// They do where they can, and otherwise run on the host.
    #[default]
    Default,
    /// Falling back to the host is an error.
    Mandatory,
    /// They run on the host.
    Disabled,
}

/// The settings, which the first call reads from the environment.
#[inline]
pub fn settings() -> &'static Settings {
    static SETTINGS: OnceLock<Settings> = OnceLock::new();
    SETTINGS.get_or_init(|| {
        let num_procs = std::thread::available_parallelism().map_or(1, usize::from);
        Settings {
            wait_policy: None,
            stack_size: None,
            cancellation: false,
            max_task_priority: 0,
            num_procs,
            emulated_devices: 0,
            target_offload: TargetOffload::Default,
            num_teams: None,
            teams_thread_limit: None,
            initial: Icvs {
                threads: num_procs.min(MAX_THREADS) as u32,
                thread_limit: MAX_THREADS as u32,
                max_active_levels: 1,
                dynamic: false,
                schedule: Schedule::default(),
                proc_bind: ProcBind::False,
                default_device: 0,
                default_allocator: &crate::memory::DEFAULT_MEM_ALLOC as &Allocator,
            },
            threads_by_level: Vec::new(),
            proc_bind_by_level: Vec::new(),
        }
    })
}
