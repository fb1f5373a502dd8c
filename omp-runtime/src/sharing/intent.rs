//! Lets rustc say whether a method call or a macro writes a place.
//!
//! An expansion makes a [`Mode`] from the literal `0`, whose type is left open. Mutable access exists only for `u8`, so
//! a write settles it to that, and with no write it falls back to `i32`.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::TransparentWrapper;

/// `u8` for a write, and `i32` for a read.
pub trait Intent {
    /// Which of the two it is.
    const WRITES: bool;
}

impl Intent for u8 {
    const WRITES: bool = true;
}

impl Intent for i32 {
    const WRITES: bool = false;
}

/// An intent that may be carried out on a `T` by any thread (rule 8).
pub trait Permits<T: ?Sized>: Intent {}

impl<T: Send + ?Sized> Permits<T> for u8 {}
impl<T: Sync + ?Sized> Permits<T> for i32 {}

/// An [`Intent`] as a value.
pub struct Mode<M>(PhantomData<fn() -> M>);

impl<M> Clone for Mode<M> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Mode<M> {}

impl<M: Intent> Mode<M> {
    /// The intent that the type of `literal` stands for.
    #[inline(always)]
    pub fn of(_literal: M) -> Self {
        Self(PhantomData)
    }

    /// Whether it is to write.
    #[inline(always)]
    pub fn writes(self) -> bool {
        M::WRITES
    }
}

/// A reference that is mutable only if it is used so.
pub struct Lens<'a, T: ?Sized, M> {
    place: *mut T,
    borrow: PhantomData<(&'a mut T, Mode<M>)>,
}

// SAFETY: it is a `&T` or a `&mut T`.
unsafe impl<T: Sync + ?Sized, M> Sync for Lens<'_, T, M> {}

// SAFETY: it is a `&T` to what is `Sync`, or a `&mut T` to what is `Send`.
unsafe impl<T: ?Sized, M: Permits<T>> Send for Lens<'_, T, M> {}

impl<T: ?Sized, M: Permits<T>> Lens<'_, T, M> {
    /// # Safety
    /// `place` may be borrowed as `M` says while the lens lives.
    #[inline(always)]
    pub(super) unsafe fn new(place: *mut T) -> Self {
        Self { place, borrow: PhantomData }
    }
}

impl<T: ?Sized, M> Deref for Lens<'_, T, M> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the contract of `new`.
        unsafe { &*self.place }
    }
}

impl<T: ?Sized> DerefMut for Lens<'_, T, u8> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the contract of `new`.
        unsafe { &mut *self.place }
    }
}

/// A shared place that passes for a mutable one, so that an expansion learns of the write and refuses it clearly.
#[repr(transparent)]
pub struct Probe<T: ?Sized, M>(PhantomData<Mode<M>>, T);

// SAFETY: the other field has no size.
unsafe impl<T: ?Sized, M> TransparentWrapper<T> for Probe<T, M> {}

impl<T: ?Sized, M> Probe<T, M> {
    /// It is no temporary, so what a method returns may borrow from `place` for as long as it could without.
    #[inline(always)]
    pub fn of(place: &T, _: Mode<M>) -> &Self {
        Self::wrap_ref(place)
    }
}

impl<T: ?Sized, M> Deref for Probe<T, M> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.1
    }
}

impl<T: ?Sized> DerefMut for Probe<T, u8> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.1
    }
}
