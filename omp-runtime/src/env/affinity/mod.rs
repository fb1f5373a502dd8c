//! The binding of threads to places, and the reports of it.

mod format;
mod placement;
mod report;

pub(crate) use format::{Position, expand};
pub use placement::Placement;
pub(crate) use report::{default_format, describe, display_if_changed, set_default_format};

/// The places of the process.
pub(crate) fn places() -> &'static [super::topology::Place] {
    super::settings().places.list()
}
