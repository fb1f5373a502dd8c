//! What the first directive or routine of a process sets off.

use std::sync::OnceLock;

use super::topology::Machine;
use super::{DisplayEnv, Icvs, Settings, read, warn};
use crate::trace;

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

impl Icvs {
    /// The values inside a region at nesting `level`, where the outermost region has level 1.
    #[inline]
    #[must_use]
    pub fn nested(self, level: usize) -> Icvs {
        let settings = settings();
        Icvs {
            threads: settings.threads_by_level.get(level).copied().unwrap_or(self.threads),
            proc_bind: settings.proc_bind_by_level.get(level).copied().unwrap_or(self.proc_bind),
            ..self
        }
    }
}
