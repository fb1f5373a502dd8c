//! Buffers that a region swaps, as a time loop does. No header comes back, so at the end their elements trade places.

use std::mem;

/// A type that points to its elements.
pub trait Buffer {
    /// The type of an element.
    type Element;

    /// The elements.
    fn elements(&mut self) -> &mut [Self::Element];
}

impl<T> Buffer for Vec<T> {
    type Element = T;

    fn elements(&mut self) -> &mut [T] {
        self
    }
}

impl<T> Buffer for &mut [T] {
    type Element = T;

    fn elements(&mut self) -> &mut [T] {
        self
    }
}

/// Places that a region may swap with each other. The inherent methods win over those of [`SwappedValues`].
pub struct Swapped<'a, T, const N: usize>(pub [&'a mut T; N]);

impl<T: Buffer, const N: usize> Swapped<'_, T, N> {
    /// The address of each buffer.
    #[inline(always)]
    pub fn origins(self) -> [usize; N] {
        self.0.map(|buffer| buffer.elements().as_ptr().addr())
    }

    /// Gives each place the buffer that it started with, and the elements that it now has, if their lengths agree.
    #[inline(always)]
    pub fn settle(self, origins: [usize; N]) {
        if !cfg!(omp_device) {
            return;
        }
        let mut places = &mut { self.0 }[..];
        for origin in origins {
            let [place, rest @ ..] = places else { return };
            for holder in &mut *rest {
                let (theirs, ours) = (holder.elements(), place.elements());
                if theirs.as_ptr().addr() == origin && theirs.len() == ours.len() {
                    ours.swap_with_slice(theirs);
                    mem::swap(*place, *holder);
                }
            }
            places = rest;
        }
    }
}

/// The methods of a [`Swapped`] of any other type, for which there is nothing to do.
pub trait SwappedValues: Sized {
    /// See [`Swapped::origins`].
    #[inline(always)]
    fn origins(self) {}

    /// See [`Swapped::settle`].
    #[inline(always)]
    fn settle(self, (): ()) {}
}

impl<T, const N: usize> SwappedValues for Swapped<'_, T, N> {}
