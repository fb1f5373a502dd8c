//! The subscripts that lead from a variable to a place in it, and how they are followed.
//!
//! Expansions write `t[i][j..k]` as the path `(i, (j..k, ()))`.

use std::mem::ManuallyDrop;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::ptr;

use smallvec::SmallVec;

use crate::fault::{Fault, raise};
use crate::site::Site;

/// The indices that one subscript covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub(in crate::task) start: usize,
    pub(super) end: usize,
}

impl Step {
    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline]
    pub(super) fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    /// The step with at least one index, since even an empty range reads the length of what it lies in.
    #[inline]
    pub(super) fn widened(self) -> Self {
        let start = self.start.min(usize::MAX - 1);
        Self { start, end: self.end.max(start + 1) }
    }
}

/// A path with its types erased.
pub type Steps = SmallVec<[Step; 2]>;

/// Subscripts by which only the length of a place is asked for. They give a slice of `()` that is as long.
pub struct Measure<P>(pub P);

impl<P> Measure<P> {
    /// # Safety
    /// As for [`Project::project`], and the place itself is not being written as a whole either.
    #[inline]
    pub(super) unsafe fn take<C: ?Sized>(&self, from: *mut C, origin: Origin) -> &'static [()]
    where
        P: Project<C, Place: Container>,
    {
        // SAFETY: the caller's promise, and any number of `()` fit at any address.
        unsafe { std::slice::from_raw_parts(ptr::dangling(), Container::elements(self.0.project(from, origin)).len()) }
    }
}

/// The variable that a path starts from, for messages.
#[derive(Clone, Copy)]
pub struct Origin {
    pub(super) site: &'static Site,
    pub(super) name: &'static str,
}

impl Origin {
    #[cold]
    pub(super) fn raise(self, fault: Fault) -> ! {
        raise(self.site, self.name, fault)
    }
}

mod sealed {
    pub trait Sealed {}
}
use sealed::Sealed;

/// A list of subscripts, of which only the last may be a range.
#[diagnostic::on_unimplemented(message = "the subscripts of a dependence must be `usize`, and the last may be a range")]
pub trait Path: Sealed {
    /// Appends the steps.
    fn append_to(&self, steps: &mut Steps);

    /// The steps.
    #[inline]
    fn steps(&self) -> Steps {
        let mut steps = Steps::new();
        self.append_to(&mut steps);
        steps
    }
}

impl Sealed for () {}
impl Path for () {
    #[inline]
    fn append_to(&self, _: &mut Steps) {}
}

impl<Rest: Path> Sealed for (usize, Rest) {}
impl<Rest: Path> Path for (usize, Rest) {
    #[inline]
    fn append_to(&self, steps: &mut Steps) {
        steps.push(Step { start: self.0, end: self.0.saturating_add(1) });
        self.1.append_to(steps);
    }
}

/// A sequence whose elements can be reached without borrowing the others.
///
/// # Safety
/// [`Self::elements`] gives distinct elements that the value owns or borrows mutably, and only reads the value.
#[diagnostic::on_unimplemented(
    message = "a dependence cannot name an element of `{Self}`",
    note = "elements are known only for slices, arrays, `Vec`s and boxes of them; depend on the whole value"
)]
pub unsafe trait Container {
    /// The type of an element.
    type Element;

    /// # Safety
    /// `this` is valid, and nothing but its elements is being written.
    unsafe fn elements(this: *mut Self) -> *mut [Self::Element];
}

// SAFETY: a slice is its elements.
unsafe impl<T> Container for [T] {
    type Element = T;

    #[inline]
    unsafe fn elements(this: *mut Self) -> *mut [T] {
        this
    }
}

// SAFETY: an array is its elements.
unsafe impl<T, const N: usize> Container for [T; N] {
    type Element = T;

    #[inline]
    unsafe fn elements(this: *mut Self) -> *mut [T] {
        this
    }
}

// SAFETY: `as_mut_ptr` makes no reference to the elements, and is called on a copy, since other threads read `this`.
unsafe impl<T> Container for Vec<T> {
    type Element = T;

    #[inline]
    unsafe fn elements(this: *mut Self) -> *mut [T] {
        // SAFETY: the caller's promise, and the copy is not dropped.
        let mut copy = ManuallyDrop::new(unsafe { this.read() });
        ptr::slice_from_raw_parts_mut(copy.as_mut_ptr(), copy.len())
    }
}

// SAFETY: the language follows a box in a place without making a reference.
unsafe impl<C: Container + ?Sized> Container for Box<C> {
    type Element = C::Element;

    #[inline]
    unsafe fn elements(this: *mut Self) -> *mut [C::Element] {
        // SAFETY: the caller's promise.
        unsafe { C::elements(&raw mut **this) }
    }
}

// SAFETY: a reference has the layout of a pointer, and is read as one.
unsafe impl<C: Container + ?Sized> Container for &mut C {
    type Element = C::Element;

    #[inline]
    unsafe fn elements(this: *mut Self) -> *mut [C::Element] {
        // SAFETY: the caller's promise.
        unsafe { C::elements(this.cast::<*mut C>().read()) }
    }
}

/// A path that leads to a place in a `C`.
///
/// # Safety
/// Paths whose steps do not overlap lead to places that do not, and following one writes nothing.
#[diagnostic::on_unimplemented(
    message = "a dependence cannot index `{C}` by these subscripts",
    label = "slice indices are of type `usize`, and the last may be a range of `usize`"
)]
pub unsafe trait Project<C: ?Sized>: Path {
    /// The type of the place.
    type Place: ?Sized;

    /// Follows the path, with its bounds checked.
    ///
    /// # Safety
    /// `from` is valid, and no place that contains this one is being written as a whole.
    unsafe fn project(&self, from: *mut C, origin: Origin) -> *mut Self::Place;
}

// SAFETY: the empty path overlaps all others.
unsafe impl<C: ?Sized> Project<C> for () {
    type Place = C;

    #[inline]
    unsafe fn project(&self, from: *mut C, _: Origin) -> *mut C {
        from
    }
}

// SAFETY: the elements of a container are distinct.
unsafe impl<C: Container + ?Sized, Rest: Project<C::Element>> Project<C> for (usize, Rest) {
    type Place = Rest::Place;

    #[inline]
    unsafe fn project(&self, from: *mut C, origin: Origin) -> *mut Rest::Place {
        // SAFETY: the caller's promise, and the index is checked.
        unsafe {
            let elements = C::elements(from);
            if self.0 >= elements.len() {
                origin.raise(Fault::OutOfBounds { index: self.0, len: elements.len() });
            }
            self.1.project(elements.cast::<C::Element>().add(self.0), origin)
        }
    }
}

/// Makes each type of range the last subscript of a path. An open end is `None`.
macro_rules! ranges {
    ($($type:ty: |$range:pat_param| $bounds:expr;)*) => {$(
        impl Sealed for ($type, ()) {}
        impl Path for ($type, ()) {
            #[inline]
            fn append_to(&self, steps: &mut Steps) {
                let $range = &self.0;
                let (start, end): (usize, Option<usize>) = $bounds;
                steps.push(Step { start, end: end.unwrap_or(usize::MAX) });
            }
        }

        // SAFETY: the elements of a container are distinct.
        unsafe impl<C: Container + ?Sized> Project<C> for ($type, ()) {
            type Place = [C::Element];

            #[inline]
            unsafe fn project(&self, from: *mut C, origin: Origin) -> *mut [C::Element] {
                let $range = &self.0;
                let (start, end) = $bounds;
                // SAFETY: the caller's promise.
                unsafe { section(C::elements(from), start, end, origin) }
            }
        }
    )*};
}

ranges! {
    Range<usize>: |range| (range.start, Some(range.end));
    RangeInclusive<usize>: |range| (*range.start(), Some(range.end().saturating_add(1)));
    RangeFrom<usize>: |range| (range.start, None);
    RangeTo<usize>: |range| (0, Some(range.end));
    RangeToInclusive<usize>: |range| (0, Some(range.end.saturating_add(1)));
    RangeFull: |_| (0, None);
}

/// # Safety
/// `elements` is valid.
#[inline]
unsafe fn section<T>(elements: *mut [T], start: usize, end: Option<usize>, origin: Origin) -> *mut [T] {
    let len = elements.len();
    let end = end.unwrap_or(len);
    if end > len {
        origin.raise(Fault::OutOfBounds { index: end - 1, len });
    } else if start > end {
        origin.raise(Fault::BadSection { start, end });
    }
    // SAFETY: the range has been checked.
    ptr::slice_from_raw_parts_mut(unsafe { elements.cast::<T>().add(start) }, end - start)
}
