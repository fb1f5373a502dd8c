//! A variable that sibling tasks write in `critical` sections of one name.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering};

/// A value that one thread has at a time, for a moment or under some other lock. It needs no operating system.
pub struct Guarded<T> {
    taken: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: the flag gives the value to one thread at a time.
unsafe impl<T: Send> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    /// Guards `value`.
    #[inline]
    pub fn new(value: T) -> Self {
        Self { taken: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    /// Takes the value. Within the `critical` section that it belongs to, this never waits.
    #[inline]
    pub fn enter(&self) -> Entered<'_, T> {
        while self.taken.swap(true, Ordering::Acquire) {
            std::hint::spin_loop();
        }
        Entered(self)
    }
}

/// See [`Guarded::enter`].
pub struct Entered<'g, T>(&'g Guarded<T>);

impl<T> Entered<'_, T> {
    #[inline]
    pub(super) fn value(&mut self) -> &mut T {
        // SAFETY: this holds the flag.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T: ?Sized> Entered<'_, &mut T> {
    /// The variable.
    #[inline]
    pub fn get(&mut self) -> &mut T {
        self.value()
    }
}

impl<T> Drop for Entered<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.taken.store(false, Ordering::Release);
    }
}

/// Guards what a `&mut` refers to. Method resolution picks this or [`GuardShared`] by the type of a variable.
#[doc(hidden)]
pub trait GuardExclusive {
    /// The guarded variable.
    #[inline]
    fn __omp_guard(&mut self) -> Guarded<&mut Self> {
        Guarded::new(self)
    }
}

impl<T: ?Sized> GuardExclusive for T {}

/// Leaves a variable that cannot be written as it is.
#[doc(hidden)]
pub trait GuardShared {
    /// The variable, with the methods of a guarded one.
    #[inline]
    fn __omp_guard(&self) -> Unguarded<'_, Self> {
        Unguarded(self)
    }
}

impl<T: ?Sized> GuardShared for T {}

/// See [`GuardShared`].
pub struct Unguarded<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Unguarded<'a, T> {
    /// The same.
    #[inline]
    #[must_use]
    pub fn enter(&self) -> Self {
        Self(self.0)
    }

    /// The variable.
    #[inline]
    pub fn get(&mut self) -> &'a T {
        self.0
    }
}
