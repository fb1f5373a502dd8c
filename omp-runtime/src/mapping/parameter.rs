//! The list items of a region, as the parameter of its kernel.
//!
//! The host packs each item at an offset that is a constant: small read-only values and headers by value, and the rest
//! by address. The kernel rebuilds the references that the body expects. That half is compiled for the device.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::argument::{Argument, Borrowing, WORD};
use super::environment::Destination;
use super::item::Erased;

/// The largest value that is passed by value.
const BY_VALUE_LIMIT: usize = 256;

/// A kernel's parameter.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Words<const N: usize>(pub [Word; N]);

/// A pointer, or any other bytes of its size.
pub(super) type Word = MaybeUninit<*mut u8>;

/// Where an item lies in the parameter.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(super) offset: usize,
    pub(super) end: usize,
    pub(super) by_value: bool,
}

impl Slot {
    /// The slot of `Last` after those of `Earlier`. What the kernel writes must be passed by address.
    const fn after<Earlier: Items, Last: Argument>() -> Self {
        let (offset, shape) = (Earlier::BYTES, Last::SHAPE);
        let small = shape.size <= BY_VALUE_LIMIT && shape.align <= align_of::<Words<0>>();
        let by_value = shape.is_header() || small && (!Last::MAY_CHANGE || shape.size == 0);
        let (size, align) = if by_value { (shape.size, shape.align) } else { (WORD, WORD) };
        let offset = offset.next_multiple_of(if align > WORD { align } else { WORD });
        Self { offset, end: offset + size, by_value }
    }
}

/// A list of items, built as `(((), first), second)`.
///
/// # Safety
/// `open` must read what the slots that `erase` gives were filled with.
pub unsafe trait Items: Borrowing {
    /// What the kernel keeps for each item while the body runs.
    type Frame;
    /// The size of the parameter.
    const BYTES: usize;

    /// Panics if an item lies on a device other than the destination.
    fn check_owners(&self, destination: Destination);

    /// The borrows, for a region that runs on the host.
    ///
    /// # Safety
    /// The owners must have been checked against the host.
    unsafe fn into_borrows(self) -> Self::Borrow;

    /// Appends each item, with its type erased.
    fn erase(&mut self, list: &mut List);

    /// Gives references to the device's copies, which are valid while `frame` is.
    ///
    /// # Safety
    /// `parameter` must be the kernel's own copy of what the host packed, and `frame` must be valid for writes.
    unsafe fn open(parameter: *mut u8, frame: *mut Self::Frame) -> Self::Borrow;

    /// Whether the body has left the references and headers of the items as they were.
    ///
    /// # Safety
    /// `open` must have filled `frame`, and its borrows must have ended.
    unsafe fn is_intact(frame: *const Self::Frame) -> bool;
}

/// The items of a region, with their types erased, so that one copy of the code launches every region.
pub type List = SmallVec<[(Erased, Slot); 32]>;

// SAFETY: there is nothing to read.
unsafe impl Items for () {
    type Frame = ();
    const BYTES: usize = 0;

    #[inline(always)]
    fn check_owners(&self, _: Destination) {}

    #[inline(always)]
    unsafe fn into_borrows(self) {}

    fn erase(&mut self, _: &mut List) {}

    #[inline(always)]
    unsafe fn open(_: *mut u8, _: *mut ()) {}

    #[inline(always)]
    unsafe fn is_intact(_: *const ()) -> bool {
        true
    }
}

// SAFETY: both halves compute the slot in the same way.
unsafe impl<Earlier: Items, Last: Argument> Items for (Earlier, Last) {
    type Frame = (Earlier::Frame, Last::Frame);
    const BYTES: usize = Slot::after::<Earlier, Last>().end;

    #[inline(always)]
    fn check_owners(&self, destination: Destination) {
        self.0.check_owners(destination);
        self.1.check_owner(destination);
    }

    #[inline(always)]
    unsafe fn into_borrows(self) -> Self::Borrow {
        // SAFETY: the caller's promise.
        unsafe { (self.0.into_borrows(), self.1.into_borrow()) }
    }

    fn erase(&mut self, list: &mut List) {
        self.0.erase(list);
        push(list, self.1.erase(), const { Slot::after::<Earlier, Last>() });
    }

    #[inline(always)]
    unsafe fn open(parameter: *mut u8, frame: *mut Self::Frame) -> Self::Borrow {
        let slot = const { Slot::after::<Earlier, Last>() };
        // SAFETY: the slot holds the value or its address.
        unsafe {
            let place = parameter.add(slot.offset);
            let value = if slot.by_value { place } else { *place.cast::<*mut u8>() };
            (Earlier::open(parameter, &raw mut (*frame).0), Last::open(value, &raw mut (*frame).1))
        }
    }

    #[inline(always)]
    unsafe fn is_intact(frame: *const Self::Frame) -> bool {
        // SAFETY: the caller's promise.
        unsafe { Earlier::is_intact(&raw const (*frame).0) && Last::is_intact(&raw const (*frame).1) }
    }
}

#[inline(never)]
fn push(list: &mut List, item: Erased, slot: Slot) {
    list.push((item, slot));
}
