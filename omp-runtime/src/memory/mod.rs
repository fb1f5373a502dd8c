//! Allocators.

/// An allocator.
#[derive(Debug, PartialEq)]
pub struct Allocator {}

/// The default allocator.
pub static DEFAULT_MEM_ALLOC: Allocator = Allocator {};
