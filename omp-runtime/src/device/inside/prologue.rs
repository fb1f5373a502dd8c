//! What a kernel may ask of the host before it has any effect. The thread ends, and the host launches the kernel again.
//!
//! Every thread must ask alike. Those of a combined loop do, since they set the loop up from the same values.

use super::{gpu, heap, panic};
use crate::device::control::Cause;
use crate::team::context;

/// Whether this is the code that each thread of a combined loop runs before the loop.
#[inline(always)]
pub fn is_running() -> bool {
    gpu::is_combined() && context::level() == 0
}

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

/// If every thread is setting up the same loop, `len` zeros that they all share. Dropping the box frees nothing.
#[inline]
pub fn grid_table<T: bytemuck::Zeroable + Sync>(len: usize) -> Option<Box<[T]>> {
    is_running().then(|| {
        // The threads ask in the same order, so their histories give the same key for the same table.
        let key = context::with(|member| {
            member.record(1);
            member.trail().word()
        });
        let start = grant(key, len.saturating_mul(size_of::<T>()) as u64);
        // SAFETY: the grant is zeroed and aligned, its holder only ever borrows it shared, and the heap ignores it.
        unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(start.cast(), len)) }
    })
}

/// Precedes checks that few loops need. The lean form of a kernel ends here, so it holds none of their code.
#[inline(always)]
pub fn leave_if_lean() {
    if gpu::is_lean() && is_running() {
        gpu::note_giving_up();
        panic::start_over(Cause::Lean, 0, 0);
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
