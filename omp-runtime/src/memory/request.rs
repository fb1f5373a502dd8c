//! What the `allocate` directive and clause expand to.

use std::ops::{Deref, DerefMut};

use super::{Allocated, Allocator};
use crate::site::Site;

/// The memory that a directive asks for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The directive.
    pub site: &'static Site,
    /// The variable's name.
    pub variable: &'static str,
    /// Where the memory comes from.
    pub allocator: &'a Allocator,
    /// The least alignment, on top of the allocator's and the type's.
    pub align: usize,
}

impl<'a> Request<'a> {
    /// Moves `value` into such memory, or panics if there is none.
    pub fn place<T>(self, value: T) -> Allocated<'a, T> {
        let Request { site, variable, allocator, align } = self;
        assert!(
            align.is_power_of_two(),
            "the alignment of `{variable}` must be a power of two, not {align} (in {site})"
        );
        allocator
            .alloc_aligned(align, value)
            .unwrap_or_else(|error| panic!("no room for `{variable}`: {error} (in {site})"))
    }

    /// The seed of `firstprivate` copies.
    pub fn seed_clone<T: Clone>(self, original: &T) -> PrivateCopy<'a, T> {
        PrivateCopy { request: self, value: Held::Seed(original.clone()) }
    }

    /// The seed of `private` copies.
    pub fn seed_default<T: Default>(self, _original: &T) -> PrivateCopy<'a, T> {
        PrivateCopy { request: self, value: Held::Seed(T::default()) }
    }
}

/// A value whose clones are in the memory of a [`Request`]. The first one is not, so it takes nothing from the pool.
pub struct PrivateCopy<'a, T> {
    request: Request<'a>,
    value: Held<'a, T>,
}

enum Held<'a, T> {
    Seed(T),
    Placed(Allocated<'a, T>),
}

impl<T: Clone> Clone for PrivateCopy<'_, T> {
    fn clone(&self) -> Self {
        PrivateCopy { request: self.request, value: Held::Placed(self.request.place(T::clone(self))) }
    }
}

impl<T> Deref for PrivateCopy<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match &self.value {
            Held::Seed(value) => value,
            Held::Placed(value) => value,
        }
    }
}

impl<T> DerefMut for PrivateCopy<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        match &mut self.value {
            Held::Seed(value) => value,
            Held::Placed(value) => value,
        }
    }
}
