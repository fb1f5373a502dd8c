//! The data environment of a device: what is mapped there, and how it gets there and back.
//!
//! A list item is borrowed (`item`), described by its type (`map`, `shape`) and taken apart into runs of host
//! values (`tree`). The `table` of each device maps host ranges to entries in its memory. The directives are
//! `data`, `update` and `region` with its `launch`.
//!
//! # Why it is sound
//!
//! A mapping holds no borrow, so the program may move, resize or drop mapped data, and the table cannot know.
//!
//! 1. Host memory is touched only through a tree, which comes from a borrow that is live, and is written only if that
//!    borrow is `&mut` all the way. To the table, a host address is a number.
//! 2. An entry always holds valid values of the type that it was made for: it starts as zeros or as the host's values,
//!    and is found again only for a type that lies at that place in that type. Any other entry is evicted.
//! 3. A header in an entry may dangle. Before each launch, every header that the kernel can reach is pointed at a
//!    buffer that the launch keeps alive, and no header ever comes back to the host.
//! 4. Disjoint host ranges have disjoint copies, so the borrows that a launch holds keep its kernel from racing, as they
//!    would on the host. The exception is a copy to the device, which takes only `&`. It and the kernels that
//!    read its range take turns (`claims`).

mod argument;
mod bus;
mod claims;
mod clauses;
mod containers;
mod data;
mod defaultmap;
mod entry;
mod environment;
mod error;
mod fields;
mod image;
mod item;
mod jump;
mod launch;
mod map;
mod memory;
mod parameter;
mod placed;
mod reborrow;
mod region;
mod requires;
mod routines;
mod rule;
mod section;
mod shape;
mod slice;
pub mod statics;
mod swapped;
mod table;
mod tree;
mod update;
mod written;

/// What `omp` exports.
pub mod public {
    pub use super::map::Map;
    pub use super::memory::{
        TargetAllocError, mapped_ptr, target_alloc, target_associate_ptr, target_disassociate_ptr, target_memcpy,
        target_memcpy_rect,
    };
    pub use super::routines::{target_is_accessible, target_is_present};
    pub use super::slice::DeviceSlice;
}

pub use clauses::{count, device_number, nested_count};
pub use data::{Entered, Exiting};
pub use defaultmap::{Categories, Unlisted};
pub use environment::Destination;
pub use fields::{field, host_field, prefix_field, shape};
pub use item::{By, Item, Label, Stateless};
pub use jump::{Branch, Outcome};
pub use reborrow::{Iterable, Reborrow, ReborrowAny, ReborrowMut};
pub use region::target;
pub use rule::Rule;
pub use section::{Section, Subscript};
pub use shape::{FieldVisitor, Shape, ShapeOf};
pub use swapped::{Swapped, SwappedValues};
pub use update::update;
pub use written::AndField;
