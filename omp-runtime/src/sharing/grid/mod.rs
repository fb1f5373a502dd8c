//! Arrays as raw pointers, so that many threads can reach their elements with no reference to the whole (rule 3).

mod foreign;
mod rows;
mod span;

use crate::fault::Blame;
use crate::space::Course;
pub use foreign::{Foreign, Innermost};
pub use rows::Rows;
#[cfg(feature = "ndarray")]
pub(super) use rows::out_of_bounds;
pub use span::Span;

/// A type whose elements can be shared out.
///
/// # Safety
/// `raw` makes no mutable reference, and nothing but the value's owner can reach its elements.
#[diagnostic::on_unimplemented(
    message = "iterations cannot own parts of a `{Self}`",
    label = "written here by subscript",
    note = "windows and `disjoint` exist on slices, arrays, `Vec`s and, with the feature `ndarray`, its arrays",
    note = "if it derefs to one of those, borrow that before the loop: `let a = &mut a[..];`"
)]
#[doc(hidden)]
pub unsafe trait Storage {
    /// The pointers to the elements.
    type Raw: Copy;

    /// # Safety
    /// `this` may be read, and the result is used only while the value stays as it is, apart from its elements.
    unsafe fn raw(this: *mut Self) -> Self::Raw;
}

/// Elements along `D` axes.
pub trait Grid<const D: usize>: Copy {
    /// The type of the elements.
    type Cell;

    /// The greatest length of each axis.
    ///
    /// # Safety
    /// The contract of [`Storage::raw`] holds.
    unsafe fn extents(&self) -> [usize; D];
}

/// A grid that takes subscripts of type `K`.
///
/// # Safety
/// The pointer is to the elements of the span, and spans that do not meet give elements that do not.
#[diagnostic::on_unimplemented(
    message = "this array cannot be indexed by `{K}`",
    label = "slice indices are of type `usize` or ranges of `usize`",
    note = "each subscript must be a `usize`, or a range on the last axis, into a slice, an array or a `Vec`"
)]
pub unsafe trait Locate<K, const D: usize> {
    /// What the subscript names.
    type Output: ?Sized;

    /// Checks the bounds, and touches no element.
    ///
    /// # Safety
    /// The contract of [`Storage::raw`] holds.
    unsafe fn locate(&self, key: K, writes: bool, blame: &Blame) -> (*mut Self::Output, Span<D>);

    /// The bytes between neighbours on the last axis. With zero, the grid has no runs, and needs no more methods.
    const SPACING: usize = 0;

    /// [`Self::locate`] for the element `key` and those that follow it on `course`. It gives the first.
    ///
    /// # Safety
    /// The contract of [`Storage::raw`] holds.
    unsafe fn locate_run(&self, _key: K, _: Course, _writes: bool, _: &Blame) -> (*mut Self::Output, [usize; D]) {
        unreachable!("the grid has no runs")
    }

    /// [`Self::locate_run`] with no panic: the flag says whether the rest is valid.
    fn guess_run(&self, _key: K, _: Course) -> Option<(*mut Self::Output, [usize; D], bool)> {
        None
    }

    /// The index of the element `key`.
    fn index_of(_key: &K) -> [usize; D] {
        unreachable!("the grid has no runs")
    }

    /// What tells this grid from any other that has elements.
    fn address(&self) -> usize {
        unreachable!("the grid has no runs")
    }
}

/// A grid whose elements may be written through a subscript of type `K`.
///
/// # Safety
/// The pointers that it gives may be written through.
pub unsafe trait LocateMut<K, const D: usize>: Locate<K, D> {}
