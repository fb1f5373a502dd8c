//! The `OMP_*` variables and the control variables that they set.

pub mod affinity;
mod icvs;
mod settings;

use std::fmt;
use std::io::Write;

pub use icvs::{Icvs, ProcBind, Schedule, ScheduleKind};
pub use settings::{Settings, TargetOffload, WaitPolicy, settings};

/// The most threads that a team may have.
pub const MAX_THREADS: usize = 4096;

/// Prints one `omp: warning:` line on standard error.
#[cold]
pub fn warn(message: fmt::Arguments<'_>) {
    print_error(&format!("omp: warning: {message}\n"));
}

/// Prints `text` on standard error in one piece. Unlike `eprint!`, it does not panic if the stream is closed.
pub(crate) fn print_error(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
