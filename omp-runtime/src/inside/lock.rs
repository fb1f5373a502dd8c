//! Spin locks that hold for the whole grid.

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{gpu, panic};

/// Lets other threads run, in a loop that waits for one of them.
#[inline(always)]
fn relax() {
    panic::leave_if_failed();
    gpu::pause();
}

#[inline(always)]
pub fn wait_until(mut ready: impl FnMut() -> bool) {
    while !ready() {
        relax();
    }
}

/// A thread's hold on a lock.
pub struct Held<'a>(&'a AtomicU64);

/// Waits for the lock, unless this thread has it already.
#[inline(always)]
fn acquire(word: &AtomicU64) -> Option<Held<'_>> {
    let me = gpu::grid_thread() + 1;
    while let Err(holder) = word.compare_exchange(0, me, Ordering::Acquire, Ordering::Relaxed) {
        if holder == me {
            return None;
        }
        relax();
    }
    Some(Held(word))
}

/// [`acquire`] for the lock with a constant name.
#[inline(always)]
pub fn acquire_named(name: &'static str) -> Option<Held<'static>> {
    // SAFETY: the slot is valid throughout a launch, and is only ever used atomically.
    acquire(unsafe { AtomicU64::from_ptr(gpu::slot(gpu::slot_of_lock(name.as_ptr(), name.len()))) })
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.store(0, Ordering::Release);
    }
}

/// A lock around a value that is made on first use. Zeros are a valid one.
#[derive(Default)]
pub struct Mutex<T> {
    word: AtomicU64,
    value: UnsafeCell<ManuallyDrop<Option<Box<T>>>>,
}

// SAFETY: one thread at a time has the value.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Drop for Mutex<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // The test keeps the code that drops a `T` out of the kernels that never make one.
        if gpu::has_heap() {
            drop(self.value.get_mut().take());
        }
    }
}

pub struct Guard<'a, T> {
    value: &'a mut T,
    _held: Held<'a>,
}

pub fn lock<T: Default>(mutex: &Mutex<T>) -> Guard<'_, T> {
    let held = acquire(&mutex.word).expect("the runtime takes no lock twice");
    // SAFETY: the thread holds the lock.
    Guard { value: unsafe { &mut *mutex.value.get() }.get_or_insert_default(), _held: held }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value
    }
}
