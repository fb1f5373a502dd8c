//! The `OMP_*` variables and the control variables that they set.

pub mod affinity;
mod display;
mod icvs;
mod league;
mod parse;
mod read;
mod settings;
mod start;
#[cfg(test)]
mod tests;
mod topology;
mod values;

pub use icvs::{Icvs, ProcBind, Schedule, ScheduleKind};
pub(crate) use league::{NUM_TEAMS, TEAMS_THREAD_LIMIT};
pub use league::{num_teams, teams_thread_limit};
pub use settings::Settings;
pub use start::settings;
pub use values::{DisplayEnv, TargetOffload, WaitPolicy};

pub use crate::stderr::warn;

/// The most threads that a team may have.
pub const MAX_THREADS: usize = 4096;

/// The most nested regions that may each have more than one thread.
pub const MAX_ACTIVE_LEVELS: u8 = u8::MAX;

/// The most devices that `OMP_EMULATED_DEVICES` may add.
pub const MAX_EMULATED_DEVICES: usize = 64;
