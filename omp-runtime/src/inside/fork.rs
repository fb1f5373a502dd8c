//! Fork, join and the barrier, in a team that has serial code.
//!
//! Every thread of the team runs that code, so its values are in each thread's registers and a fork is a plain call.
//! The pass leaves its effects to thread 0, and moves the locals that a region writes to team memory.
//!
//! A device has one barrier, for all the threads that have not ended. Those of a region vote, so a count that falls
//! short shows that one has failed. Threads that the region leaves idle pass through without a vote, until nobody votes.

use super::gpu;

/// Has the first `size` threads call `job`, and waits for them. All end if one of them fails.
///
/// # Safety
/// This is serial code, `size` is at most the team's, the threads may share `job`, and it ends with a barrier.
#[inline(always)]
pub unsafe fn run<J: Fn()>(size: u32, job: J) {
    unsafe extern "C" fn call<J: Fn()>(job: *const u8, size: u32) {
        // SAFETY: a thread's number is below the team's size, and `run` passes the job.
        unsafe {
            std::hint::assert_unchecked(gpu::thread() < gpu::threads());
            let is_whole = size == gpu::threads();
            if is_whole || gpu::thread_at_fork() < size {
                (*job.cast::<J>())();
            }
            while !is_whole && gpu::barrier(0) != 0 {}
            if !is_whole || !gpu::threads_agree() {
                __omp_team_wait();
            }
        }
    }
    // SAFETY: the job outlives the call.
    unsafe { gpu::fork(call::<J>, (&raw const job).cast(), size) }
}

/// Waits for the `size` threads of a region. It is false if one of them has failed or left the region.
#[inline(always)]
#[must_use]
pub fn barrier(size: u32) -> bool {
    gpu::barrier(1) == size
}

/// Waits for the first `size` threads, which are known to be at the same place.
#[inline(always)]
pub fn wait(size: u32) {
    if !barrier(size) {
        gpu::exit();
    }
}

/// The barrier that the pass puts between the reads and the writes of serial code.
#[unsafe(no_mangle)]
extern "C" fn __omp_team_wait() {
    wait(gpu::threads());
}
