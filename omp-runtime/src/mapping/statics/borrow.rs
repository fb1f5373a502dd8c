//! The checked borrow that each use of a `declare_target` static makes, on the host and in a kernel alike.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Declaration;
use crate::fault::{self, Fault};
use crate::global::Global;

/// The number of shared borrows, or [`Self::EXCLUSIVE`]. A conflict is an error, so nothing ever waits for it.
#[repr(transparent)]
pub(super) struct BorrowCount(AtomicU32);

/// A kind of borrow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Shared,
    Exclusive,
}

impl BorrowCount {
    const EXCLUSIVE: u32 = u32::MAX;

    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline]
    pub fn try_begin(&self, mode: Mode) -> bool {
        let next = |count| match mode {
            Mode::Shared => (count < Self::EXCLUSIVE - 1).then(|| count + 1),
            Mode::Exclusive => (count == 0).then_some(Self::EXCLUSIVE),
        };
        self.0.try_update(Acquire, Relaxed, next).is_ok()
    }

    #[inline]
    pub fn end(&self, mode: Mode) {
        self.0.fetch_sub(if mode == Mode::Shared { 1 } else { Self::EXCLUSIVE }, Release);
    }
}

/// How a kernel finds a static.
#[repr(C)]
pub(super) struct Descriptor {
    pub value: *mut u8,
    pub borrows: BorrowCount,
    /// No code of the kernel writes the static, so its threads need not count their borrows.
    pub is_frozen: bool,
}

/// What a `declare_target` static expands to.
pub type DeclareTarget<D> = Global<Borrow<D>>;

/// A checked borrow of the current device's copy, which begins at the first dereference.
pub struct Borrow<D: Declaration> {
    held: Cell<Option<(&'static BorrowCount, Mode)>>,
    declaration: PhantomData<D>,
}

impl<D: Declaration> Borrow<D> {
    /// A mention of the static.
    pub const fn mention() -> DeclareTarget<D> {
        Global::new(Self { held: Cell::new(None), declaration: PhantomData })
    }

    /// The value, and the count that guards it if it needs one.
    #[inline(always)]
    fn find<const WRITES: bool>() -> (*mut D::Value, Option<&'static BorrowCount>) {
        D::DEVICE_TYPE.check(D::SITE, D::NAME);
        #[cfg(not(omp_device))]
        return (D::host().value.get(), Some(&D::host().locks.borrows));
        #[cfg(omp_device)]
        {
            let address = crate::device::static_address(|| const { if WRITES { D::WRITE_KEY } else { D::KEY } });
            // SAFETY: the launch has bound both keys to a descriptor that outlives it.
            let descriptor = unsafe { &*address.cast::<Descriptor>() };
            (descriptor.value.cast(), (!descriptor.is_frozen).then_some(&descriptor.borrows))
        }
    }

    #[inline(always)]
    fn begin(&self, count: Option<&'static BorrowCount>, mode: Mode) {
        let Some(count) = count else { return };
        if !count.try_begin(mode) {
            fault::raise(D::SITE, D::NAME, Fault::StaticBorrowed);
        }
        self.held.set(Some((count, mode)));
    }

    #[inline(always)]
    fn end(&mut self) {
        if let Some((count, mode)) = self.held.take() {
            count.end(mode);
        }
    }
}

impl<D: Declaration> Deref for Borrow<D> {
    type Target = D::Value;

    #[inline(always)]
    fn deref(&self) -> &D::Value {
        let (value, count) = Self::find::<false>();
        if self.held.get().is_none() {
            self.begin(count, Mode::Shared);
        }
        // SAFETY: a borrow lasts until `self` is next used by `&mut`, or else nothing in this kernel writes.
        unsafe { &*value }
    }
}

impl<D: Declaration> DerefMut for Borrow<D> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut D::Value {
        let (value, count) = Self::find::<true>();
        if !matches!(self.held.get(), Some((_, Mode::Exclusive))) {
            self.end();
            self.begin(count, Mode::Exclusive);
        }
        // SAFETY: a kernel with this code has the write key, so it counts borrows, and this one is exclusive.
        unsafe { &mut *value }
    }
}

impl<D: Declaration> Drop for Borrow<D> {
    #[inline(always)]
    fn drop(&mut self) {
        self.end();
    }
}
