//! The grids of slices, arrays and `Vec`s, nested or not.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::ptr;

use super::{Grid, Locate, LocateMut, Span, Storage};
use crate::fault::{Blame, Fault};
use crate::memory::Allocated;
use crate::space::{Course, Leased};

/// The elements of a slice, which may be rows themselves.
pub struct Rows<T> {
    start: *mut T,
    len: usize,
}

impl<T> Clone for Rows<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rows<T> {}

// SAFETY: no safe method touches an element.
unsafe impl<T> Sync for Rows<T> {}
// SAFETY: as above.
unsafe impl<T> Send for Rows<T> {}

impl<T> Rows<T> {
    /// The length of the whole.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the whole is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements, for the header of a loop to hand out.
    ///
    /// # Safety
    /// Before an item is taken, the thread holds the place under the loop's fingerprint (rule 5).
    #[inline(always)]
    pub unsafe fn leased(&self) -> Leased<'_, T> {
        // SAFETY: the caller's promise.
        unsafe { Leased::from_raw(self.start, self.len) }
    }

    /// The elements in `range`.
    ///
    /// # Safety
    /// The contract of [`Storage::raw`] holds.
    #[inline]
    #[must_use]
    pub unsafe fn slice<K>(&self, range: K, blame: &Blame) -> Self
    where
        Self: Locate<K, 1, Output = [T]>,
    {
        // SAFETY: the caller's promise.
        unsafe { Storage::raw(self.locate(range, true, blame).0) }
    }

    #[inline(always)]
    pub(crate) fn start(&self) -> *mut T {
        self.start
    }

    /// # Safety
    /// The contract of [`Storage::raw`] holds.
    #[inline(always)]
    unsafe fn element(&self, index: usize, blame: &Blame) -> *mut T {
        if index >= self.len {
            out_of_bounds(blame, index, self.len);
        }
        // SAFETY: the index is in bounds.
        unsafe { self.start.add(index) }
    }

    /// # Safety
    /// The contract of [`Storage::raw`] holds.
    #[inline(always)]
    unsafe fn part(&self, Range { start, end }: Range<usize>, blame: &Blame) -> (*mut [T], Span<1>) {
        if end > self.len || start > end {
            out_of_bounds(blame, start.max(end), self.len.min(end));
        }
        let len = end - start;
        // SAFETY: the start is in bounds.
        (ptr::slice_from_raw_parts_mut(unsafe { self.start.add(start) }, len), Span { index: [start], len })
    }
}

#[cold]
#[inline(never)]
pub(in crate::sharing) fn out_of_bounds(blame: &Blame, index: usize, len: usize) -> ! {
    blame.raise(Fault::OutOfBounds { index, len })
}

macro_rules! storage {
    ($([$($generics:tt)*] $type:ty => $raw:ty, |$this:ident| $body:expr;)*) => {$(
        // SAFETY: these types own their elements, or borrow them exclusively.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Storage for $type {
            type Raw = $raw;

            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn raw($this: *mut Self) -> $raw {
                // SAFETY: the caller's promise.
                unsafe { $body }
            }
        }
    )*};
}
storage! {
    [T] [T] => Rows<T>, |this| Rows { start: this.cast(), len: this.len() };
    [T, const N: usize] [T; N] => Rows<T>, |this| Rows { start: this.cast(), len: N };
    [T] Vec<T> => Rows<T>, |this| Rows { start: (*this).as_ptr().cast_mut(), len: (*this).len() };
    [S: Storage + ?Sized] Box<S> => S::Raw, |this| S::raw(&raw mut **this);
    [S: Storage + ?Sized] &mut S => S::Raw, |this| S::raw(&raw mut **this);
    [S: Storage + ?Sized] Allocated<'_, S> => S::Raw, |this| S::raw(Allocated::as_raw(&*this));
}

impl<T> Grid<1> for Rows<T> {
    type Cell = T;

    #[inline]
    unsafe fn extents(&self) -> [usize; 1] {
        [self.len]
    }
}

// SAFETY: an index names one element.
unsafe impl<T> Locate<usize, 1> for Rows<T> {
    type Output = T;

    #[inline(always)]
    unsafe fn locate(&self, index: usize, _: bool, blame: &Blame) -> (*mut T, Span<1>) {
        // SAFETY: the caller's promise.
        (unsafe { self.element(index, blame) }, Span { index: [index], len: 1 })
    }

    const SPACING: usize = size_of::<T>();

    #[inline(always)]
    unsafe fn locate_run(&self, first: usize, course: Course, _: bool, blame: &Blame) -> (*mut T, [usize; 1]) {
        if let Some(index) = course.first_beyond::<false>(first, self.len) {
            out_of_bounds(blame, index, self.len);
        }
        // SAFETY: the index is in bounds.
        (unsafe { self.start.add(first) }, [first])
    }

    #[inline(always)]
    fn guess_run(&self, first: usize, course: Course) -> Option<(*mut T, [usize; 1], bool)> {
        Some((self.start.wrapping_add(first), [first], course.first_beyond::<false>(first, self.len).is_none()))
    }

    #[inline(always)]
    fn index_of(index: &usize) -> [usize; 1] {
        [*index]
    }

    #[inline(always)]
    fn address(&self) -> usize {
        self.start.addr()
    }
}

// SAFETY: rows are made from pointers that may be written through.
unsafe impl<T, K, const D: usize> LocateMut<K, D> for Rows<T> where Self: Locate<K, D> {}

macro_rules! ranges {
    ($($type:ty => |$key:pat_param, $len:pat_param| $range:expr;)*) => {$(
        // SAFETY: `part` gives the span of what it points to.
        unsafe impl<T> Locate<$type, 1> for Rows<T> {
            type Output = [T];

            #[inline(always)]
            unsafe fn locate(&self, $key: $type, _: bool, blame: &Blame) -> (*mut [T], Span<1>) {
                let $len = self.len;
                // SAFETY: the caller's promise.
                unsafe { self.part($range, blame) }
            }
        }
    )*};
}
ranges! {
    Range<usize> => |key, _| key;
    RangeInclusive<usize> => |key, _| *key.start()..key.end().saturating_add(1);
    RangeFrom<usize> => |key, len| key.start..len;
    RangeTo<usize> => |key, _| 0..key.end;
    RangeToInclusive<usize> => |key, _| 0..key.end.saturating_add(1);
    RangeFull => |_, len| 0..len;
}

/// The index in the whole of what has the index `inner` in `row`.
#[inline(always)]
fn within<const INNER: usize, const D: usize>(row: usize, inner: [usize; INNER]) -> [usize; D] {
    let (mut index, mut axis) = ([row; D], 0);
    while axis < INNER {
        index[axis + 1] = inner[axis];
        axis += 1;
    }
    index
}

/// `a[i][j]` is the subscript `(i, j)`, and `a[i][j][k]` is `(i, (j, k))`.
macro_rules! nested {
    ($($depth:literal over $inner:literal),*) => {$(
        impl<T: Storage<Raw: Grid<$inner>>> Grid<$depth> for Rows<T> {
            type Cell = <T::Raw as Grid<$inner>>::Cell;

            unsafe fn extents(&self) -> [usize; $depth] {
                let mut extents = [0; $depth];
                extents[0] = self.len;
                for row in 0..self.len {
                    // SAFETY: the row is in bounds, and only its innermost elements are ever written.
                    let inner = unsafe { T::raw(self.start.add(row)).extents() };
                    extents[1..].iter_mut().zip(inner).for_each(|(most, len)| *most = len.max(*most));
                }
                extents
            }
        }

        // SAFETY: each row owns its elements.
        unsafe impl<T: Storage<Raw: Locate<K, $inner>>, K> Locate<(usize, K), $depth> for Rows<T>
        where
            T::Raw: LocateMut<K, $inner>,
        {
            type Output = <T::Raw as Locate<K, $inner>>::Output;

            #[inline(always)]
            unsafe fn locate(&self, key: (usize, K), writes: bool, blame: &Blame) -> (*mut Self::Output, Span<$depth>) {
                // SAFETY: the caller's promise, and only the innermost elements are ever written.
                let (found, inner) = unsafe { T::raw(self.element(key.0, blame)).locate(key.1, writes, blame) };
                (found, Span { index: within(key.0, inner.index), len: inner.len })
            }

            const SPACING: usize = <T::Raw as Locate<K, $inner>>::SPACING;

            #[inline(always)]
            unsafe fn locate_run(
                &self,
                (row, key): (usize, K),
                course: Course,
                writes: bool,
                blame: &Blame,
            ) -> (*mut Self::Output, [usize; $depth]) {
                // SAFETY: as in `locate`.
                let (found, inner) = unsafe { T::raw(self.element(row, blame)).locate_run(key, course, writes, blame) };
                (found, within(row, inner))
            }

            #[inline(always)]
            fn index_of((row, key): &(usize, K)) -> [usize; $depth] {
                within(*row, <T::Raw as Locate<K, $inner>>::index_of(key))
            }

            #[inline(always)]
            fn address(&self) -> usize {
                self.start.addr()
            }
        }
    )*};
}
nested!(2 over 1, 3 over 2, 4 over 3);
