//! What a kernel may ask of the host before it has any effect. The thread ends, and the host launches the kernel again.
//!
//! Every thread must ask alike. Those of a combined loop do, since they set the loop up from the same values.

use super::{gpu, heap, panic};
use crate::control::Cause;

/// Zeroed memory that the whole grid shares under `key`.
#[inline]
pub fn grant(key: u64, bytes: u64) -> *mut u8 {
    // SAFETY: the control block is valid throughout a launch, and only the host writes the grants.
    let grants = unsafe { &(*gpu::control()).grants };
    match grants.iter().find(|grant| grant.key == key && grant.address != 0) {
        Some(grant) => grant.address as *mut u8,
        None => panic::start_over(Cause::Grant, key, bytes),
    }
}

/// Has the host launch the full form of the kernel in the stead of the lean one.
#[unsafe(no_mangle)]
pub extern "C" fn __omp_start_over_unless(is_lean_enough: bool) {
    if !is_lean_enough {
        gpu::note_giving_up();
        panic::start_over(Cause::Lean, 0, 0)
    }
}

/// Lets the host fit the grid to the heap, by reporting how much a thread has taken of it after `start`.
#[inline(always)]
pub fn measure<T>(start: impl FnOnce() -> T) {
    // SAFETY: the control block is valid throughout a launch.
    if gpu::has_heap() && unsafe { (*gpu::control()).is_measuring } != 0 {
        std::mem::forget(std::hint::black_box(start()));
        panic::start_over(Cause::Measured, heap::used(), 0);
    }
}
