//! Loops over the elements or the chunks of a slice.

use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use super::IntoIndexed;
use super::{Axis, Indexed};
use crate::site::Site;
use crate::team::Fingerprint;

/// A slice from which items can be cut in any order.
///
/// # Safety
/// The length never changes.
pub unsafe trait Slice: Sized {
    /// A reference to one element.
    type Element;
    /// A reference to several.
    type Part;

    /// The number of elements.
    fn length(&self) -> usize;

    /// # Safety
    /// `index` is in bounds, and unless the references are shared, it has not been handed out before.
    unsafe fn element(&self, index: usize) -> Self::Element;

    /// # Safety
    /// As for [`Self::element`], for each index of `range`.
    unsafe fn part(&self, range: Range<usize>) -> Self::Part;

    /// Adds what the team must agree on, if the slice is the team's.
    #[inline]
    fn identify(&self, history: Fingerprint) -> Fingerprint {
        history
    }
}

// SAFETY: a slice keeps its length.
unsafe impl<'a, T> Slice for &'a [T] {
    type Element = &'a T;
    type Part = &'a [T];

    #[inline(always)]
    fn length(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    unsafe fn element(&self, index: usize) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { self.get_unchecked(index) }
    }

    #[inline(always)]
    unsafe fn part(&self, range: Range<usize>) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { self.get_unchecked(range) }
    }
}

/// A `&mut [T]` that several threads cut up. With `TEAM`, each thread has made its own from one shared place.
pub struct Exclusive<'a, T, const TEAM: bool = false> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut T>,
}

/// A slice that a team shares, and that one worksharing loop cuts up.
pub type Leased<'a, T> = Exclusive<'a, T, true>;

// SAFETY: each element goes to one thread.
unsafe impl<T: Send, const TEAM: bool> Sync for Exclusive<'_, T, TEAM> {}

impl<'a, T> Exclusive<'a, T> {
    /// Takes over `slice`.
    #[inline(always)]
    pub fn new(slice: &'a mut [T]) -> Self {
        Self { start: slice.as_mut_ptr(), len: slice.len(), borrow: PhantomData }
    }
}

impl<'a, T> Leased<'a, T> {
    /// # Safety
    /// The elements last for `'a`. Before an item is taken, the thread holds them under the loop's fingerprint.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(start: *mut T, len: usize) -> Self {
        Self { start, len, borrow: PhantomData }
    }
}

// SAFETY: the length is a plain field.
unsafe impl<'a, T, const TEAM: bool> Slice for Exclusive<'a, T, TEAM> {
    type Element = &'a mut T;
    type Part = &'a mut [T];

    #[inline(always)]
    fn length(&self) -> usize {
        self.len
    }

    #[inline(always)]
    unsafe fn element(&self, index: usize) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.start.add(index) }
    }

    #[inline(always)]
    unsafe fn part(&self, range: Range<usize>) -> &'a mut [T] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts_mut(self.start.add(range.start), range.end - range.start) }
    }

    #[inline]
    fn identify(&self, history: Fingerprint) -> Fingerprint {
        if TEAM { history.and(self.start.addr() as u64).and(self.len as u64) } else { history }
    }
}

/// `iter` or `iter_mut`.
pub struct Elements<S>(pub S);

// SAFETY: each position has its own element.
unsafe impl<S: Slice> Indexed for Elements<S> {
    type Item = S::Element;

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis::upto(self.0.length() as u64)
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> S::Element {
        // SAFETY: the caller's promise.
        unsafe { self.0.element(position as usize) }
    }

    #[inline]
    fn describe(&self, history: Fingerprint) -> Fingerprint {
        self.0.identify(history).and(self.axis().count)
    }
}

/// `chunks`, `chunks_exact`, their `_mut` forms, or `windows`.
pub struct Chunked<S> {
    slice: S,
    size: usize,
    stride: usize,
    count: usize,
}

impl<S: Slice> Chunked<S> {
    /// Chunks of `size`, with a shorter one at the end unless `exact`.
    #[inline(always)]
    #[track_caller]
    pub fn chunks(slice: S, size: usize, exact: bool) -> Self {
        assert!(size != 0, "the size of a chunk must be positive");
        let count = if exact { slice.length() / size } else { slice.length().div_ceil(size) };
        Self { slice, size, stride: size, count }
    }
}

impl<'a, T> Chunked<&'a [T]> {
    /// Every run of `size` elements.
    #[inline(always)]
    #[track_caller]
    pub fn windows(slice: &'a [T], size: usize) -> Self {
        assert!(size != 0, "the size of a window must be positive");
        Self { slice, size, stride: 1, count: slice.len().saturating_sub(size - 1) }
    }
}

// SAFETY: parts overlap only as windows, which are shared.
unsafe impl<S: Slice> Indexed for Chunked<S> {
    type Item = S::Part;

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis::upto(self.count as u64)
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> S::Part {
        let start = position as usize * self.stride;
        // SAFETY: the part starts in bounds, by the count, and is cut at the end.
        unsafe { self.slice.part(start..start + self.size.min(self.slice.length() - start)) }
    }

    #[inline]
    fn describe(&self, history: Fingerprint) -> Fingerprint {
        self.slice.identify(history).and(self.size as u64).and(self.count as u64)
    }
}

macro_rules! elements {
    ($([$($generics:tt)*] $type:ty => $slice:ty, |$this:ident| $convert:expr;)*) => {$(
        impl<'a, T, $($generics)*> IntoIndexed for $type {
            type Indexed = Elements<$slice>;

            #[inline(always)]
            fn into_indexed(self, _: &'static Site) -> Self::Indexed {
                let $this = self;
                Elements($convert)
            }
        }
    )*};
}
elements! {
    [] slice::Iter<'a, T> => &'a [T], |items| items.as_slice();
    [] &'a [T] => &'a [T], |items| items;
    [] &'a Vec<T> => &'a [T], |items| &items[..];
    [] &'a Box<[T]> => &'a [T], |items| &items[..];
    [const N: usize] &'a [T; N] => &'a [T], |items| &items[..];
    [] slice::IterMut<'a, T> => Exclusive<'a, T>, |items| Exclusive::new(items.into_slice());
    [] &'a mut [T] => Exclusive<'a, T>, |items| Exclusive::new(items);
    [] &'a mut Vec<T> => Exclusive<'a, T>, |items| Exclusive::new(items);
    [] &'a mut Box<[T]> => Exclusive<'a, T>, |items| Exclusive::new(items);
    [const N: usize] &'a mut [T; N] => Exclusive<'a, T>, |items| Exclusive::new(items);
}
