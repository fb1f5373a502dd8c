//! The containers whose elements a [`Spot`] can reach.

use core::mem::ManuallyDrop;
use core::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use core::ptr;

use super::Spot;
use crate::fault::{Fault, raise};
use crate::site::Site;

/// A container whose elements can be found without borrowing them.
///
/// # Safety
///
/// `element` must return a part of what the container holds alone, and must not access any element.
#[diagnostic::on_unimplemented(
    message = "`atomic` cannot reach into a `{Self}` with this subscript",
    note = "it takes slices, arrays, `Vec`s and `ndarray` arrays, owned or behind `&mut`"
)]
pub unsafe trait Elements<I> {
    /// The element or the slice.
    type Output: ?Sized;

    /// The address of an element.
    ///
    /// # Safety
    ///
    /// `this` must be valid, and nothing but its elements may be changing.
    unsafe fn element(this: *mut Self, index: I) -> Result<*mut Self::Output, Fault>;
}

impl<'a, T: ?Sized> Spot<'a, T> {
    /// The element or the range `index`. `name` is that of the place, for the panic if there is none.
    #[inline(always)]
    pub fn index<I>(self, index: I, site: &'static Site, name: &'static str) -> Spot<'a, T::Output>
    where
        T: Elements<I>,
    {
        // SAFETY: the place is valid, and only its atoms change.
        let element = unsafe { T::element(self.as_ptr(), index) };
        // SAFETY: the element is a part of what the place holds alone.
        unsafe { Spot::from_raw(element.unwrap_or_else(|fault| raise(site, name, fault))) }
    }
}

// SAFETY: the index is checked against the length.
unsafe impl<T> Elements<usize> for [T] {
    type Output = T;

    #[inline(always)]
    unsafe fn element(this: *mut Self, index: usize) -> Result<*mut T, Fault> {
        if index >= this.len() {
            return Err(Fault::OutOfBounds { index, len: this.len() });
        }
        // SAFETY: the element is within the slice.
        Ok(unsafe { this.cast::<T>().add(index) })
    }
}

#[inline(always)]
fn subslice<T>(slice: *mut [T], range: impl RangeBounds<usize>) -> Result<*mut [T], Fault> {
    let len = slice.len();
    let start = if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
    let end = match range.end_bound() {
        Bound::Included(&index) => index.checked_add(1).ok_or(Fault::OutOfBounds { index, len })?,
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        return Err(Fault::OutOfBounds { index: start.max(end), len });
    }
    Ok(ptr::slice_from_raw_parts_mut(slice.cast::<T>().wrapping_add(start), end - start))
}

/// Implements [`Elements`] for slices by each type of range.
macro_rules! ranges {
    ($($range:ty),*) => {$(
        // SAFETY: `subslice` checks the range against the length.
        unsafe impl<T> Elements<$range> for [T] {
            type Output = [T];

            #[inline(always)]
            unsafe fn element(this: *mut Self, range: $range) -> Result<*mut [T], Fault> {
                subslice(this, range)
            }
        }
    )*};
}

ranges!(Range<usize>, RangeInclusive<usize>, RangeFrom<usize>, RangeTo<usize>, RangeToInclusive<usize>, RangeFull);

/// Implements [`Elements`] for a type that holds another container alone.
macro_rules! forward {
    ($([$($generics:tt)*] $outer:ty => $inner:ty, |$this:ident| $pointer:expr;)*) => {$(
        // SAFETY: the outer type holds the inner one alone, and only a pointer and a length are read.
        unsafe impl<I, $($generics)*> Elements<I> for $outer
        where
            $inner: Elements<I>,
        {
            type Output = <$inner as Elements<I>>::Output;

            #[inline(always)]
            unsafe fn element($this: *mut Self, index: I) -> Result<*mut Self::Output, Fault> {
                // SAFETY: the outer container is valid and its header is not changing, so the inner one is as well.
                unsafe { <$inner>::element($pointer, index) }
            }
        }
    )*};
}

forward! {
    [T, const N: usize] [T; N] => [T], |this| this;
    [C: ?Sized] &mut C => C, |this| Spot::from_raw(this).pointee().as_ptr();
    [C: ?Sized] Box<C> => C, |this| Spot::from_raw(this).pointee().as_ptr();
    [T] Vec<T> => [T], |this| {
        // `as_mut_ptr` needs a `&mut Vec`, so each thread asks its own copy of the header.
        let mut header = ManuallyDrop::new(this.read());
        ptr::slice_from_raw_parts_mut(header.as_mut_ptr(), header.len())
    };
}

#[cfg(feature = "ndarray")]
mod arrays {
    use ndarray::{Array, ArrayViewMut, Dimension, IntoDimension};

    use super::{Elements, Fault};

    /// Implements [`Elements`] for the arrays that hold their elements alone, which an `ArcArray` does not.
    macro_rules! arrays {
        ($($array:ty),*) => {$(
            // SAFETY: each subscript is checked against its axis.
            unsafe impl<T, D: Dimension, I: IntoDimension<Dim = D>> Elements<I> for $array {
                type Output = T;

                #[inline(always)]
                unsafe fn element(this: *mut Self, index: I) -> Result<*mut T, Fault> {
                    // SAFETY: the header is not changing, and a borrow of it covers no element.
                    let (array, index) = (unsafe { &*this }, index.into_dimension());
                    assert!(index.ndim() == array.ndim(), "an atomic place needs a subscript for each axis");
                    let mut offset = 0;
                    for (axis, (&len, &stride)) in array.shape().iter().zip(array.strides()).enumerate() {
                        if index[axis] >= len {
                            return Err(Fault::OutOfBounds { index: index[axis], len });
                        }
                        offset += index[axis].cast_signed() * stride;
                    }
                    Ok(array.as_ptr().cast_mut().wrapping_offset(offset))
                }
            }
        )*};
    }

    arrays!(Array<T, D>, ArrayViewMut<'_, T, D>);
}
