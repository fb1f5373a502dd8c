//! The list items of a region, as the parameter of its kernel.
//!
//! The host packs each item at an offset that is a constant: small read-only values and headers by value, and the rest
//! by address. The kernel rebuilds the references that the body expects. That half is compiled for the device.

use std::mem::MaybeUninit;

use super::environment::Destination;
use super::item::{Capture, Item};
use super::placed::Placed;
use super::shape::Shape;

/// The largest value that is passed by value.
const BY_VALUE_LIMIT: usize = 256;

/// A kernel's parameter.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Words<const N: usize>(pub [MaybeUninit<*mut u8>; N]);

/// Where an item lies in the parameter.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(super) offset: usize,
    pub(super) end: usize,
    pub(super) by_value: bool,
}

impl Slot {
    /// The first slot after `offset` for a value of this shape. What the kernel writes must be passed by address.
    const fn after(offset: usize, shape: &Shape, exclusive: bool) -> Self {
        let small = shape.size <= BY_VALUE_LIMIT && shape.align <= align_of::<Words<0>>();
        let by_value = shape.is_header() || small && (!exclusive || shape.size == 0);
        let (size, align) = if by_value { (shape.size, shape.align) } else { (WORD, WORD) };
        let offset = offset.next_multiple_of(if align > WORD { align } else { WORD });
        Self { offset, end: offset + size, by_value }
    }
}

const WORD: usize = size_of::<*mut u8>();

/// A list of items, built as `(((), first), second)`.
///
/// # Safety
/// `open` must read what the slots that `describe` gives were filled with.
pub unsafe trait Items {
    /// The borrows, in a list of the same form.
    type Borrows;
    /// A [`Placed`] and a [`Slot`] for each item, in a list of the same form.
    type Described: Described;
    /// The size of the parameter.
    const BYTES: usize;

    /// Panics if an item lies on a device other than the destination.
    fn check_owners(&self, destination: Destination);

    /// The borrows, for a region that runs on the host.
    ///
    /// # Safety
    /// The owners must have been checked against the host.
    unsafe fn into_borrows(self) -> Self::Borrows;

    /// Takes each item apart.
    ///
    /// # Safety
    /// The result must not outlive the borrows.
    unsafe fn describe(&mut self) -> Self::Described;

    /// Calls `body` with references to the device's copies.
    ///
    /// # Safety
    /// `parameter` must be the kernel's own copy of what the host packed.
    unsafe fn open<R>(parameter: *mut u8, body: impl FnOnce(Self::Borrows) -> R) -> R;
}

/// A list of described items, with their types erased.
pub trait Described {
    /// Appends each item, in order.
    fn list<'a>(&'a mut self, list: &mut impl Extend<(&'a mut Placed, Slot)>);
}

// SAFETY: there is nothing to read.
unsafe impl Items for () {
    type Borrows = ();
    type Described = ();
    const BYTES: usize = 0;

    #[inline(always)]
    fn check_owners(&self, _: Destination) {}

    #[inline(always)]
    unsafe fn into_borrows(self) {}

    unsafe fn describe(&mut self) {}

    #[inline(always)]
    unsafe fn open<R>(_: *mut u8, body: impl FnOnce(()) -> R) -> R {
        body(())
    }
}

impl Described for () {
    fn list<'a>(&'a mut self, _: &mut impl Extend<(&'a mut Placed, Slot)>) {}
}

// SAFETY: both halves compute the slot in the same way.
unsafe impl<Earlier: Items, B: Capture<Route, How>, Route: Copy, How> Items for (Earlier, Item<B, Route, How>) {
    type Borrows = (Earlier::Borrows, B);
    type Described = (Earlier::Described, Placed, Slot);
    const BYTES: usize = Slot::after(Earlier::BYTES, B::SHAPE, B::EXCLUSIVE).end;

    #[inline(always)]
    fn check_owners(&self, destination: Destination) {
        self.0.check_owners(destination);
        if let Some(owner) = self.1.owner {
            destination.check_owner(self.1.label.name, owner);
        }
    }

    #[inline(always)]
    unsafe fn into_borrows(self) -> Self::Borrows {
        // SAFETY: the caller's promise.
        unsafe { (self.0.into_borrows(), self.1.into_borrow()) }
    }

    unsafe fn describe(&mut self) -> Self::Described {
        let slot = const { Slot::after(Earlier::BYTES, B::SHAPE, B::EXCLUSIVE) };
        // SAFETY: the caller's promise.
        unsafe { (self.0.describe(), Placed::new(self.1.label, self.1.owner.is_some(), self.1.tree()), slot) }
    }

    #[inline(always)]
    unsafe fn open<R>(parameter: *mut u8, body: impl FnOnce(Self::Borrows) -> R) -> R {
        let slot = const { Slot::after(Earlier::BYTES, B::SHAPE, B::EXCLUSIVE) };
        let mut references = MaybeUninit::<B::References>::uninit();
        // SAFETY: the slot holds the value or its address, and `references` outlives the body. The value is never
        // dropped. Every thread of a combined loop gets the `&mut`, and the sharing rights divide it among them.
        unsafe {
            let place = parameter.add(slot.offset);
            let value = if slot.by_value { place.cast::<B::Value>() } else { *place.cast::<*mut B::Value>() };
            let outermost = B::wrap(value, references.as_mut_ptr());
            let is_header = const { B::SHAPE.is_header() };
            let header = HeaderWords::of(value, is_header);
            let result = Earlier::open(
                parameter,
                #[inline(always)]
                |earlier| body((earlier, outermost.read())),
            );
            assert!(
                !B::EXCLUSIVE || B::peel(outermost) == value && header == HeaderWords::of(value, is_header),
                "a target region resized, swapped or replaced a `Vec` or slice from outside it, but a length or pointer \
                 never comes back; do that on the host, or to slices that the region borrows for itself"
            );
            result
        }
    }
}

impl<Earlier: Described> Described for (Earlier, Placed, Slot) {
    fn list<'a>(&'a mut self, list: &mut impl Extend<(&'a mut Placed, Slot)>) {
        self.0.list(list);
        list.extend([(&mut self.1, self.2)]);
    }
}

/// The words of a header, which has three at most and no padding. Any other value counts as no words.
#[derive(PartialEq)]
struct HeaderWords(*mut u8, *mut u8, *mut u8);

impl HeaderWords {
    /// # Safety
    /// If `is_header`, `value` must point to one.
    #[inline(always)]
    unsafe fn of<T>(value: *mut T, is_header: bool) -> Self {
        let word = |index: usize| {
            if !is_header || index * WORD >= size_of::<T>() {
                return std::ptr::null_mut();
            }
            // SAFETY: the word lies in the header.
            unsafe { *value.cast::<*mut u8>().add(index) }
        };
        Self(word(0), word(1), word(2))
    }
}
