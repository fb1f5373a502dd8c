//! The synchronisation types of the runtime. Under `--cfg loom` they are loom's, so the models check the shipped code.

#[cfg(loom)]
pub(crate) use loom::{
    cell::UnsafeCell,
    sync::{Arc, Mutex, MutexGuard, atomic},
    thread,
};
#[cfg(not(loom))]
pub(crate) use std::{
    sync::{Arc, Mutex, MutexGuard, atomic},
    thread,
};

/// `std::cell::UnsafeCell` with loom's interface.
#[cfg(not(loom))]
#[derive(Default)]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(loom))]
impl<T> UnsafeCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline(always)]
    pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline(always)]
    pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

/// Declares a thread-local with a constant initial value.
macro_rules! const_thread_local {
    ($(#[$meta:meta])* static $name:ident: $type:ty = $value:expr;) => {
        #[cfg(loom)]
        loom::thread_local!($(#[$meta])* static $name: $type = $value);
        #[cfg(not(loom))]
        std::thread_local!($(#[$meta])* static $name: $type = const { $value });
    };
}
pub(crate) use const_thread_local;

/// Locks `mutex`. The runtime keeps no invariant that a panic under one of its locks could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Waits a moment for a thread that is a few stores from done, unless it has lost its CPU.
#[inline]
pub(crate) fn snooze(waits: &mut u32) {
    *waits = waits.saturating_add(1);
    if cfg!(loom) || *waits > 64 { thread::yield_now() } else { std::hint::spin_loop() }
}
