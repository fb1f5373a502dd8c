//! Which part of a struct a region writes.
//!
//! If that is only the elements of its buffers, the struct's own bytes can go by value and need not come back. Each thread
//! then has a copy of them, so a wrong claim would lose a write, but cause no race.

use std::marker::PhantomData;

use super::map::Mapped;

/// A list of the fields that a region subscripts in order to write.
pub trait Fields {
    /// Whether the elements of each lie outside the struct.
    const ARE_BUFFERS: bool;
}

/// The region may write any part.
pub struct Anything;

impl Fields for Anything {
    const ARE_BUFFERS: bool = false;
}

impl Fields for () {
    const ARE_BUFFERS: bool = true;
}

/// The fields `Earlier`, and one of type `T`.
pub struct AndField<Earlier, T, Route>(PhantomData<(Earlier, T, Route)>);

impl<Earlier, T, Route> AndField<Earlier, T, Route> {
    /// Adds a field to the list.
    #[inline(always)]
    pub fn new(_earlier: Earlier, _field: &T, _route: Route) -> Self {
        Self(PhantomData)
    }
}

impl<Earlier: Fields, T: Mapped<Route>, Route> Fields for AndField<Earlier, T, Route> {
    const ARE_BUFFERS: bool = Earlier::ARE_BUFFERS && T::SHAPE.is_header();
}
