//! What can go wrong with a list item.

use std::fmt;

use crate::device::Error;
use crate::site::Site;

/// Why a list item cannot be mapped. Host data is intact whichever it is.
#[derive(Debug)]
pub(super) enum Problem {
    NotPresent,
    /// The item overlaps this many entries, and lies inside none.
    PartlyMapped(usize),
    /// The item lies in data that a kernel has written as this other type.
    OtherType(&'static str),
    VariantDiffers,
    HeaderChanged,
    /// A macro jumped out of a `target_data` block.
    LeftEarly,
    /// A kernel has written the item, and the directive has only a shared borrow of it.
    NotWritable,
    Device(Error),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Device(error)
    }
}

impl Problem {
    /// Panics with a message that names the directive and the item. No lock may be held.
    #[cold]
    pub fn raise(self, site: &Site, item: &str) -> ! {
        panic!("{site}: `{item}` {self}")
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotPresent => f.write_str(
                "is not on the device, though `present` requires it; map it first, with `target_data` or \
                 `target_enter_data!`",
            ),
            Self::PartlyMapped(1) => f.write_str(
                "is only partly mapped; name a section within the mapped one, or map all of it from the start",
            ),
            Self::PartlyMapped(entries) => write!(
                f,
                "spans {entries} sections that were mapped separately, and so are not contiguous on the device; map \
                 them as one section"
            ),
            Self::OtherType(other) => write!(
                f,
                "lies in memory that is mapped as `{other}`, and that a kernel has written; use it as that type, or \
                 end that mapping first"
            ),
            Self::VariantDiffers => f.write_str(
                "has an enum with a `Vec`, whose variant on the device is not that on the host; change such a variant \
                 on the host, then call `target_update!(to(..))`",
            ),
            Self::HeaderChanged => f.write_str(
                "had a `Vec` or slice resized, swapped or replaced on the device, but a length or pointer never comes \
                 back; do that on the host, or to slices that the region borrows for itself",
            ),
            Self::LeftEarly => f.write_str(
                "cannot be copied back, because a macro left the block with `return`, `break` or `?`; write that jump \
                 in the block itself",
            ),
            Self::NotWritable => f.write_str(
                "was written on the device, but cannot be copied back through a shared borrow; make its variable `mut`",
            ),
            Self::Device(error) => write!(f, "cannot be mapped: {error}"),
        }
    }
}
