//! The settings of the process.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::affinity::{Machine, Places};
use super::{Icvs, ProcBind, read, warn};
use crate::trace;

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

/// How much the runtime says about its settings when it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DisplayEnv {
    /// Nothing.
    #[default]
    False,
    /// OpenMP's variables.
    True,
    /// Also this runtime's own variables, the devices, the kernels, and why a region fell back to the host.
    Verbose,
}

static SETTINGS: OnceLock<Settings> = OnceLock::new();

/// The settings, which the first call reads from the environment.
#[inline]
pub fn settings() -> &'static Settings {
    #[cfg(omp_device)]
    crate::inside::gpu::host_only();
    SETTINGS.get().unwrap_or_else(start)
}

#[cold]
fn start() -> &'static Settings {
    let mut is_first = false;
    let settings = SETTINGS.get_or_init(|| {
        is_first = true;
        let (settings, warnings) = read::settings(&|name| std::env::var_os(name), Machine::detect());
        for warning in warnings {
            warn(format_args!("{warning}"));
        }
        trace::start(settings.trace.as_deref(), settings.profile);
        settings
    });
    // The verbose listing looks for devices, which needs the settings to be in place.
    if is_first && settings.display_env != DisplayEnv::False {
        settings.display(settings.display_env == DisplayEnv::Verbose);
    }
    settings
}
