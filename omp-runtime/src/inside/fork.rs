//! Fork, join and the barrier, in a team that has serial code.
//!
//! The last thread of the team runs that code, and is no part of a `parallel` region, so the workers' warps never
//! diverge for its sake. A device has one barrier, for all the threads that have not ended. Votes tell its uses apart:
//!
//! | Barrier | Votes | Complete when |
//! |---|---|---|
//! | Fork | The serial thread | There is a vote. With none, the serial code has ended. |
//! | In a region | The threads of the region | All of them vote. The idle threads pass through, and wait again. |
//! | Join | Nobody | There is no vote. One more barrier, at which all vote, shows whether a thread has failed. |

use super::gpu::{self, PerTeam};

/// The number of the job that is running.
#[unsafe(link_section = ".omp_team")]
static JOB: PerTeam<u32> = PerTeam::new();
/// How many workers run it.
#[unsafe(link_section = ".omp_team")]
static SIZE: PerTeam<u32> = PerTeam::new();

/// Whether this is the thread that runs its team's serial code.
#[inline(always)]
pub fn is_serial() -> bool {
    !gpu::is_combined() && (!gpu::has_jobs() || gpu::thread() == workers())
}

/// The most threads that a region can have.
#[inline(always)]
pub fn workers() -> u32 {
    gpu::threads() - u32::from(!gpu::is_combined())
}

/// Has the first `size` workers call `job`, and waits for them. It ends the thread if one of them fails.
///
/// # Safety
/// This is the serial thread, `size` is at most [`workers`], and the workers may share `job`.
#[inline(always)]
pub unsafe fn run<J: Fn()>(size: u32, job: J) {
    unsafe extern "C" fn call<J: Fn()>(memory: *mut u8) {
        // SAFETY: `run` has put the job there, and waits.
        unsafe { (*memory.cast::<J>())() }
    }
    let memory = gpu::job_memory(call::<J>, const { size_of::<J>() }, const { align_of::<J>() }).cast::<J>();
    // SAFETY: the workers read these only between the fork and the join.
    unsafe {
        memory.write(job);
        JOB.get().write(gpu::job_number(call::<J>));
        SIZE.get().write(size);
        gpu::note_fork();
        gpu::barrier(1);
        join();
        memory.drop_in_place();
    }
}

/// The life of a worker.
#[inline(always)]
pub fn work() {
    while gpu::barrier(0) != 0 {
        // SAFETY: the serial thread has just written these, and the job's memory.
        unsafe {
            if gpu::thread() < *SIZE.get() {
                gpu::run_job(*JOB.get());
            }
        }
        join();
    }
}

#[inline(always)]
fn join() {
    while gpu::barrier(0) != 0 {}
    if gpu::barrier(1) != gpu::threads() {
        gpu::exit();
    }
}

/// Waits for the `size` threads of a region. It is false if one of them has failed or left the region.
#[inline(always)]
#[must_use]
pub fn barrier(size: u32) -> bool {
    gpu::barrier(1) == size
}
