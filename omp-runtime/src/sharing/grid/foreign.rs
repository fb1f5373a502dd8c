//! Containers that have no windows.

use std::marker::PhantomData;
use std::ops::{Deref, Index};
use std::ptr;

use super::{Grid, Locate, Span};
use crate::fault::Blame;

/// Any other container, which can only be read. It stands in where only rustc can tell whether a method writes.
pub struct Foreign<'a, T: ?Sized>(pub(in crate::sharing) *const T, pub(in crate::sharing) PhantomData<&'a T>);

impl<T: ?Sized> Clone for Foreign<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Foreign<'_, T> {}

// SAFETY: it is a shared reference.
unsafe impl<T: Sync + ?Sized> Sync for Foreign<'_, T> {}

impl<T: ?Sized> Deref for Foreign<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the contract of `Loan::grid`, and a foreign container has no elements that are written.
        unsafe { &*self.0 }
    }
}

impl<'a, T: Deref + Sync + ?Sized> Foreign<'a, T> {
    /// Looks through one pointer, as a subscript does, perhaps on every thread at once. Where there is none,
    /// [`Innermost::through`] applies.
    ///
    /// # Safety
    /// The contract of [`Storage::raw`](super::Storage::raw) holds.
    #[inline(always)]
    pub unsafe fn through(self) -> Foreign<'a, T::Target> {
        // SAFETY: the caller's promise.
        Foreign(&raw const **unsafe { &*self.0 }, PhantomData)
    }
}

/// A grid with no pointer to look through.
#[doc(hidden)]
pub trait Innermost: Sized {
    /// # Safety
    /// None is needed: it matches [`Foreign::through`].
    #[inline(always)]
    #[must_use]
    unsafe fn through(self) -> Self {
        self
    }
}

impl<G: Copy> Innermost for G {}

impl<T: ?Sized, const D: usize> Grid<D> for Foreign<'_, T> {
    type Cell = ();

    unsafe fn extents(&self) -> [usize; D] {
        [0; D]
    }
}

// SAFETY: nothing is written, so the span is never looked at.
unsafe impl<T: Index<K> + Sync + ?Sized, K, const D: usize> Locate<K, D> for Foreign<'_, T> {
    type Output = T::Output;

    #[inline(always)]
    unsafe fn locate(&self, key: K, _: bool, _: &Blame) -> (*mut T::Output, Span<D>) {
        // SAFETY: the caller's promise.
        (ptr::from_ref(unsafe { &*self.0 }.index(key)).cast_mut(), Span { index: [0; D], len: 0 })
    }
}
