//! The listing of `OMP_DISPLAY_ENV`.

use std::fmt::Debug;

use super::Settings;
use crate::{device, stderr};

/// The date of OpenMP 5.2, as C's `_OPENMP` gives it.
const OPENMP_VERSION: u32 = 202_111;

impl Settings {
    /// Prints the listing on standard error. `verbose` adds the devices and their kernels.
    pub(crate) fn display(&self, verbose: bool) {
        let mut text = self.listing(verbose);
        if verbose {
            text += "omp: devices and kernels\n";
            device::describe(&mut text);
        }
        stderr::print_error(&text);
    }

    /// The initial values, in the layout that OpenMP prescribes. `verbose` adds this runtime's own variables.
    pub(super) fn listing(&self, verbose: bool) -> String {
        let icvs = &self.initial;
        let mut rows = vec![
            ("OMP_AFFINITY_FORMAT", self.affinity_format.clone()),
            ("OMP_ALLOCATOR", icvs.default_allocator.to_string()),
            ("OMP_CANCELLATION", word(self.cancellation)),
            ("OMP_DEBUG", "DISABLED".into()),
            ("OMP_DEFAULT_DEVICE", word(icvs.default_device)),
            ("OMP_DISPLAY_AFFINITY", word(self.display_affinity)),
            ("OMP_DISPLAY_ENV", word(self.display_env)),
            ("OMP_DYNAMIC", word(icvs.dynamic)),
            ("OMP_MAX_ACTIVE_LEVELS", word(icvs.max_active_levels)),
            ("OMP_MAX_TASK_PRIORITY", word(self.max_task_priority)),
            ("OMP_NESTED", word(icvs.max_active_levels > 1)),
            ("OMP_NUM_TEAMS", word(self.num_teams.unwrap_or(0))),
            ("OMP_NUM_THREADS", by_level(&self.threads_by_level, icvs.threads)),
            ("OMP_PLACES", self.places.to_string()),
            ("OMP_PROC_BIND", by_level(&self.proc_bind_by_level, icvs.proc_bind)),
            ("OMP_SCHEDULE", icvs.schedule.to_string().to_uppercase()),
            ("OMP_STACKSIZE", self.stack_size.map(|bytes| format!("{}K", bytes.div_ceil(1024))).unwrap_or_default()),
            ("OMP_TARGET_OFFLOAD", word(self.target_offload)),
            ("OMP_TEAMS_THREAD_LIMIT", word(self.teams_thread_limit.unwrap_or(0))),
            ("OMP_THREAD_LIMIT", word(icvs.thread_limit)),
            ("OMP_TOOL", "DISABLED".into()),
            ("OMP_WAIT_POLICY", self.wait_policy.map(word).unwrap_or_default()),
        ];
        if verbose {
            rows.extend([
                ("OMP_EMULATED_DEVICES", word(self.emulated_devices)),
                ("OMP_PROFILE", word(self.profile)),
                ("OMP_TRACE", self.trace.as_ref().map(|path| path.display().to_string()).unwrap_or_default()),
            ]);
        }
        let rows: String = rows.iter().map(|(name, value)| format!("  [host] {name}='{value}'\n")).collect();
        format!(
            "OPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP='{OPENMP_VERSION}'\n{rows}OPENMP DISPLAY ENVIRONMENT END\n"
        )
    }
}

fn word(value: impl Debug) -> String {
    format!("{value:?}").to_uppercase()
}

fn by_level<T: Debug>(list: &[T], default: T) -> String {
    if list.is_empty() { word(default) } else { list.iter().map(word).collect::<Vec<_>>().join(",") }
}
