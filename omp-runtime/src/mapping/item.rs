//! A list item: a borrow of a place, with the rule that maps it.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::map::Mapped;
use super::rule::Rule;
use super::shape::{Parts, Shape};
use super::tree::Tree;
use super::written::Anything;

/// Mapped data behind any number of references. `Route` is as for [`Mapped`], and `How` is [`By`] or [`Stateless`].
///
/// A region keeps the types of its variables, references included. Only the value behind them goes to the device, and
/// the kernel rebuilds the references in its own frame.
///
/// # Safety
/// The constants must be true of the type, and `wrap` must undo `peel`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not lead to data that can be mapped to a device",
    label = "not mapped data",
    note = "mapped data is a number, a `bool`, a type that is `bytemuck::Pod` or derives `omp::Map`, or an array, \
            slice or `Vec` of mapped data",
    note = "a type of another crate often needs that crate's `bytemuck` feature, and a type parameter the bound \
            `omp::Map`",
    note = "for an `Arc`, a lock guard or an `ndarray`, borrow the data before the directive; for an atomic, use a \
            plain number under `#[omp::atomic]`"
)]
pub unsafe trait Capture<Route, How>: Sized {
    /// What is left without the references.
    type Value;
    /// Room for the references.
    type References;
    /// The shape of the value.
    const SHAPE: &'static Shape;
    /// The number of references.
    const DEPTH: usize;
    /// Whether every one of them is `&mut`.
    const EXCLUSIVE: bool;

    /// Follows the references.
    ///
    /// # Safety
    /// `this` must point to a `Self`.
    unsafe fn peel(this: *mut Self) -> *mut Self::Value;

    /// Builds the references to `value` in `room`.
    ///
    /// # Safety
    /// `room` must be valid for writes.
    unsafe fn wrap(value: *mut Self::Value, room: *mut Self::References) -> *mut Self;
}

/// Maps data by the mapper `Name`, which is `()` for the default.
pub struct By<Name>(PhantomData<Name>);

/// Passes a function, or a closure that captures nothing.
pub struct Stateless;

macro_rules! value {
    ($shape:expr) => {
        type Value = T;
        type References = ();
        const SHAPE: &'static Shape = $shape;
        const DEPTH: usize = 0;
        const EXCLUSIVE: bool = true;

        #[inline(always)]
        unsafe fn peel(this: *mut T) -> *mut T {
            this
        }

        #[inline(always)]
        unsafe fn wrap(value: *mut T, _: *mut ()) -> *mut T {
            value
        }
    };
}

// SAFETY: `Mapped` gives the shape.
#[diagnostic::do_not_recommend]
unsafe impl<T: Mapped<(i32, Rest), Name>, Rest, Name> Capture<(i32, Rest), By<Name>> for T {
    value!(T::SHAPE);
}

// SAFETY: as above.
#[diagnostic::do_not_recommend]
unsafe impl<T: Mapped<(u8, Rest), Name>, Rest, Name> Capture<(u8, Rest), By<Name>> for T {
    value!(T::SHAPE);
}

// SAFETY: a value with no bytes is the same on every device.
unsafe impl<T: Sync, Rest> Capture<(u8, Rest), Stateless> for T {
    value!(&{
        assert!(
            size_of::<T>() == 0,
            "a function pointer, or a closure that captures variables out of a target region's sight, cannot cross \
             to a device; define the closure in the region's function, or pass it what it captures as arguments"
        );
        Shape::new::<T>(true, false, Parts::Opaque(|| false))
    });
}

macro_rules! reference {
    ($reference:ty, $exclusive:expr) => {
        // SAFETY: a reference to a sized type is laid out as a pointer.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Capture<Rest, How>, Rest, How> Capture<(u16, Rest), How> for $reference {
            type Value = T::Value;
            type References = (*mut T, T::References);
            const SHAPE: &'static Shape = T::SHAPE;
            const DEPTH: usize = T::DEPTH + 1;
            const EXCLUSIVE: bool = $exclusive && T::EXCLUSIVE;

            #[inline(always)]
            unsafe fn peel(this: *mut Self) -> *mut T::Value {
                // SAFETY: the caller's promise.
                unsafe { T::peel(*this.cast::<*mut T>()) }
            }

            #[inline(always)]
            unsafe fn wrap(value: *mut T::Value, room: *mut Self::References) -> *mut Self {
                // SAFETY: the caller's promise.
                unsafe {
                    #[cfg(not(omp_device))]
                    let word = &raw mut (*room).0;
                    // LLVM cannot take apart a local that points into itself.
                    #[cfg(omp_device)]
                    let word = crate::inside::gpu::local_word().cast::<*mut T>();
                    word.write(T::wrap(value, &raw mut (*room).1));
                    word.cast()
                }
            }
        }
    };
}

reference!(&T, false);
reference!(&mut T, true);

/// What a directive says of a list item.
#[derive(Clone, Copy)]
pub struct Label {
    /// The item as the user wrote it.
    pub name: &'static str,
    /// How it is mapped.
    pub rule: Rule,
    /// The place is a variable, and not a part of one.
    pub is_variable: bool,
}

/// A borrow `B` of a list item. `Written` lists the fields that a region subscripts in order to write, if it writes no other.
pub struct Item<B, Route, How, Written = Anything> {
    pub(super) label: Label,
    /// The device on which the elements of a slice lie already. The borrow is then valid only there.
    pub(super) owner: Option<usize>,
    pub(super) borrow: MaybeUninit<B>,
    route: PhantomData<(Route, How, Written)>,
}

impl<B, Route: Copy, How> Item<B, Route, How> {
    /// Pairs a borrow with its label. Only the directive checks the type, so that a wrong one gives one error.
    #[inline(always)]
    pub fn new(label: Label, borrow: B, _route: Route, _how: PhantomData<How>) -> Self {
        Self { label, owner: None, borrow: MaybeUninit::new(borrow), route: PhantomData }
    }

    /// Notes that the region writes only the elements of some fields.
    #[inline(always)]
    pub fn written_through<Written>(self, _fields: Written) -> Item<B, Route, How, Written> {
        Item { label: self.label, owner: self.owner, borrow: self.borrow, route: PhantomData }
    }
}

impl<B: Capture<Route, How>, Route: Copy, How, Written> Item<B, Route, How, Written> {
    /// An item for a slice that lies on the device `owner`.
    ///
    /// # Safety
    /// `B` must be a reference to `[T]` that `elements` may become on that device, and `T` must be flat.
    pub(super) unsafe fn on_device<T>(name: &'static str, elements: *mut [T], owner: usize) -> Self {
        let mut borrow = MaybeUninit::<B>::uninit();
        // SAFETY: the caller's promise.
        unsafe { borrow.as_mut_ptr().cast::<*mut [T]>().write(elements) };
        let label = Label { name, rule: Rule::ALLOC, is_variable: false };
        Self { label, owner: Some(owner), borrow, route: PhantomData }
    }

    pub(super) fn erase(&mut self) -> Erased {
        Erased {
            label: Label { is_variable: self.label.is_variable && B::DEPTH == 1, ..self.label },
            // SAFETY: the borrow is initialised, and one with an owner has no reference to follow.
            value: unsafe { B::peel(self.borrow.as_mut_ptr()) }.cast(),
            shape: B::SHAPE,
            exclusive: B::EXCLUSIVE,
            has_owner: self.owner.is_some(),
        }
    }
}

/// An [`Item`] without its type, or its lifetime.
#[derive(Clone, Copy)]
pub struct Erased {
    pub(super) label: Label,
    value: *mut u8,
    pub(super) shape: &'static Shape,
    pub(super) exclusive: bool,
    pub(super) has_owner: bool,
}

impl Erased {
    /// Takes the item apart.
    ///
    /// # Safety
    /// The item must not have moved. The tree must not be used once the borrow has ended, nor to reach the elements of
    /// an item that has an owner.
    pub(super) unsafe fn tree(self) -> Tree {
        // SAFETY: the value is borrowed as `Capture` says.
        unsafe { Tree::new(self.value, self.shape, self.exclusive, self.label.is_variable) }
    }

    /// As [`Self::tree`], for a directive that has no use for device memory.
    ///
    /// # Safety
    /// The item must not have moved, and the tree must not be used once the borrow has ended.
    pub(super) unsafe fn host_tree(self) -> Tree {
        assert!(!self.has_owner, "only `target` takes device memory");
        // SAFETY: the caller's promise.
        unsafe { self.tree() }
    }
}
