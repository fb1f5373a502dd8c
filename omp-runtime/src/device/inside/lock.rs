//! The locks of `critical`, which hold for the whole grid.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{gpu, panic};

/// A thread's hold on a lock.
pub struct Held(&'static AtomicU64);

/// Waits for the lock with a constant name, unless this thread has it already.
#[inline(always)]
pub fn acquire(name: &'static str) -> Option<Held> {
    // SAFETY: the slot is valid throughout a launch, and is only ever used atomically.
    let word = unsafe { AtomicU64::from_ptr(gpu::slot(gpu::slot_of_lock(name.as_ptr(), name.len()))) };
    let me = gpu::grid_thread() + 1;
    while let Err(holder) = word.compare_exchange(0, me, Ordering::Acquire, Ordering::Relaxed) {
        if holder == me {
            return None;
        }
        panic::leave_if_failed();
        gpu::pause();
    }
    Some(Held(word))
}

impl Drop for Held {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.store(0, Ordering::Release);
    }
}
