//! One list item of a region: its description on the host, and the references that lead to it in the kernel.

use std::ptr;

use super::environment::Destination;
use super::item::{Capture, Erased, Item};
use super::shape::Shape;
use super::written::Fields;

pub(super) const WORD: usize = size_of::<*mut u8>();

/// An item or a list of them. It asks nothing of their types, so that the body is checked even if one is refused.
pub trait Borrowing {
    /// What the region's body takes.
    type Borrow;
}

impl<B, Route, How, Written> Borrowing for Item<B, Route, How, Written> {
    type Borrow = B;
}

impl Borrowing for () {
    type Borrow = ();
}

impl<Earlier: Borrowing, Last: Borrowing> Borrowing for (Earlier, Last) {
    type Borrow = (Earlier::Borrow, Last::Borrow);
}

/// One item of a list. The methods are as for `Items`.
///
/// # Safety
/// The constants must be those of the borrow.
pub unsafe trait Argument: Borrowing {
    /// What the kernel keeps while the body runs.
    type Frame;
    /// The shape of the value behind it.
    const SHAPE: &'static Shape;
    /// Whether the region may write the bytes of that value, and not only its buffers.
    const MAY_CHANGE: bool;

    /// As `Items::check_owners`.
    fn check_owner(&self, destination: Destination);

    /// # Safety
    /// As for `Items::into_borrows`.
    unsafe fn into_borrow(self) -> Self::Borrow;

    /// The item, with its type erased.
    fn erase(&mut self) -> Erased;

    /// # Safety
    /// `value` must point to the device's copy of the value, and `frame` must be valid for writes.
    unsafe fn open(value: *mut u8, frame: *mut Self::Frame) -> Self::Borrow;

    /// # Safety
    /// As for `Items::is_intact`.
    unsafe fn is_intact(frame: *const Self::Frame) -> bool;
}

// SAFETY: `Capture` gives the constants.
unsafe impl<B: Capture<Route, How>, Route: Copy, How, Written: Fields> Argument for Item<B, Route, How, Written> {
    type Frame = Frame<B, B::References>;
    const SHAPE: &'static Shape = B::SHAPE;
    const MAY_CHANGE: bool = B::EXCLUSIVE && !Written::ARE_BUFFERS;

    #[inline(always)]
    fn check_owner(&self, destination: Destination) {
        if let Some(owner) = self.owner {
            destination.check_owner(self.label.name, owner);
        }
    }

    #[inline(always)]
    unsafe fn into_borrow(self) -> B {
        // SAFETY: the caller's promise.
        unsafe { self.borrow.assume_init() }
    }

    fn erase(&mut self) -> Erased {
        Item::erase(self)
    }

    #[inline(always)]
    unsafe fn open(value: *mut u8, frame: *mut Self::Frame) -> B {
        // SAFETY: the caller's promise. The value is never dropped. Every thread of a combined loop gets the `&mut`,
        // and the sharing rights divide it among them.
        unsafe {
            let outermost = B::wrap(value.cast(), &raw mut (*frame).references);
            ((*frame).outermost, (*frame).value) = (outermost, value);
            (*frame).header = HeaderWords::of(value, const { header_size(B::SHAPE) });
            outermost.read()
        }
    }

    #[inline(always)]
    unsafe fn is_intact(frame: *const Self::Frame) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            let (outermost, value) = ((*frame).outermost, (*frame).value);
            !B::EXCLUSIVE
                || B::peel(outermost).cast() == value
                    && (*frame).header == HeaderWords::of(value, const { header_size(B::SHAPE) })
        }
    }
}

/// The references that lead to an item in a kernel, and what they led to at its start.
pub struct Frame<B, References> {
    references: References,
    outermost: *mut B,
    value: *mut u8,
    header: HeaderWords,
}

const fn header_size(shape: &Shape) -> usize {
    if shape.is_header() { shape.size } else { 0 }
}

/// The words of a header, which has three at most and no padding.
#[derive(Clone, Copy, PartialEq)]
struct HeaderWords(*mut u8, *mut u8, *mut u8);

impl HeaderWords {
    /// # Safety
    /// `value` must point to a header of `bytes` bytes, unless that is 0.
    #[inline(always)]
    unsafe fn of(value: *mut u8, bytes: usize) -> Self {
        let word = |index: usize| match index * WORD < bytes {
            // SAFETY: the word lies in the header.
            true => unsafe { *value.cast::<*mut u8>().add(index) },
            false => ptr::null_mut(),
        };
        Self(word(0), word(1), word(2))
    }
}
