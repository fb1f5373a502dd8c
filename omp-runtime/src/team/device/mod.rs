//! Teams on a device, in the nested build.
//!
//! A thread has the same [`Member`](super::Member) as on the host, so the sharing rights are checked by the same code.
//! It has no `Team`, though: where the host's member would turn to that, it calls its twin here.

mod barrier;
mod critical;
mod fork;
mod setup;

pub use critical::{Critical, CriticalName};
pub use fork::Fork;
pub(crate) use fork::{as_grid_thread, initial_member};
pub(crate) use setup::{grid_table, in_prologue, needs_checks};
