//! Places, and the binding of threads to them.

mod format;
mod machine;
#[cfg_attr(not(target_os = "linux"), path = "os/other.rs")]
#[cfg_attr(target_os = "linux", path = "os/linux.rs")]
mod os;
mod place_list;
mod placement;
mod places;
mod report;

pub(crate) use format::{DEFAULT_FORMAT, Position, expand};
pub(super) use machine::Machine;
pub(super) use place_list::PlaceList;
pub use placement::Placement;
pub(super) use places::Places;
pub(crate) use report::{default_format, describe, display_if_changed, set_default_format};

/// The processors of one place, by the operating system's numbers, in increasing order.
pub(crate) type Place = Vec<usize>;

/// The places of the process.
pub(crate) fn places() -> &'static [Place] {
    super::settings().places.list()
}
