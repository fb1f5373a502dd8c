//! The machine's processors, and the places that `OMP_PLACES` makes of them.

mod machine;
#[cfg_attr(not(target_os = "linux"), path = "os/other.rs")]
#[cfg_attr(target_os = "linux", path = "os/linux.rs")]
pub(super) mod os;
mod place_list;
mod places;

pub(super) use machine::{Machine, format_ranges};
pub(super) use place_list::PlaceList;
pub(super) use places::Places;

/// The processors of one place, by the operating system's numbers, in increasing order.
pub(crate) type Place = Vec<usize>;
