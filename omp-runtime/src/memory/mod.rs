//! Allocators, and the boxes that own their memory.

mod aligned;
mod allocated;
mod allocator;
pub mod predefined;
mod request;

pub use aligned::Bytes;
pub use allocated::Allocated;
pub use allocator::{AllocError, Allocator, Fallback};
pub use request::{PrivateCopy, Request};
