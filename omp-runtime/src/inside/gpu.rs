//! The primitives of a device.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::control::Control;

// SAFETY: omp-codegen defines each of these with this signature, for every device.
unsafe extern "C" {
    /// The thread's number in its team.
    #[link_name = "__omp_gpu_thread"]
    pub safe fn thread() -> u32;
    #[link_name = "__omp_gpu_threads"]
    pub safe fn threads() -> u32;
    #[link_name = "__omp_gpu_team"]
    pub safe fn team() -> u32;
    #[link_name = "__omp_gpu_teams"]
    pub safe fn teams() -> u32;
    /// Waits for every thread of the team that has not ended, and gives the number whose vote is not zero.
    #[link_name = "__omp_gpu_barrier"]
    pub safe fn barrier(vote: u32) -> u32;
    /// Waits for these lanes of the warp, and gives those that have not ended.
    #[link_name = "__omp_gpu_ballot"]
    pub safe fn ballot(lanes: u32) -> u32;
    /// Waits for these lanes of the warp, and gives the `value` of the lane `source`.
    #[link_name = "__omp_gpu_shuffle"]
    pub safe fn shuffle(lanes: u32, value: MaybeUninit<u32>, source: u32) -> MaybeUninit<u32>;
    /// Lets other threads run.
    #[link_name = "__omp_gpu_pause"]
    pub safe fn pause();
    /// Ends this thread. A trap would end the whole context.
    #[link_name = "__omp_gpu_exit"]
    pub safe fn exit() -> !;
    /// A relaxed atomic addition to the float with these bits, which gives the old value.
    #[link_name = "__omp_gpu_add_f32"]
    pub safe fn add_f32(bits: &AtomicU32, addend: f32) -> f32;
    #[link_name = "__omp_gpu_add_f64"]
    pub safe fn add_f64(bits: &AtomicU64, addend: f64) -> f64;

    /// Starts code of the runtime that no device has, and spares the pass all that follows. It is never defined, so a
    /// kernel that still calls it once it is optimised is refused.
    #[link_name = "__omp_host_only"]
    pub safe fn host_only() -> !;

    #[link_name = "__omp_pass_control"]
    pub safe fn control() -> *mut Control;
    /// Whether every thread runs the kernel's body. It is a constant in each kernel.
    #[link_name = "__omp_pass_is_combined"]
    pub safe fn is_combined() -> bool;
    /// Whether the kernel's body is one loop that the teams share. It is a constant in each kernel.
    #[link_name = "__omp_pass_is_distributed"]
    pub safe fn is_distributed() -> bool;
    /// Has the pass test, before the kernel has any effect, what its lean form counts on here. If the arguments alone
    /// do not settle that, the kernel has no lean form.
    #[link_name = "__omp_pass_test_at_start"]
    pub safe fn test_at_start(condition: bool);
    /// Whether this is the lean form of the kernel. It is a constant in each kernel.
    #[link_name = "__omp_pass_is_lean"]
    pub safe fn is_lean() -> bool;
    /// Whether anything in the kernel allocates. It is a constant in each kernel.
    #[link_name = "__omp_pass_has_heap"]
    pub safe fn has_heap() -> bool;
    /// A new local of the nearest caller that is not `#[inline(always)]`.
    #[link_name = "__omp_pass_local_word"]
    pub safe fn local_word() -> *mut usize;
    /// The calling thread's own pointer, which stands in for thread-local storage.
    #[link_name = "__omp_pass_member"]
    pub safe fn member() -> *const ();
    #[link_name = "__omp_pass_set_member"]
    pub safe fn set_member(member: *const ());
    /// The number of the slot that the kernel has for the static with a constant key.
    #[link_name = "__omp_pass_static"]
    pub safe fn slot_of_static(key: *const u8, length: usize) -> usize;
    /// The same for the lock with a constant name.
    #[link_name = "__omp_pass_lock"]
    pub safe fn slot_of_lock(name: *const u8, length: usize) -> usize;
    /// Whether the caller is a team's serial code. That of a recursive function, or of one that is called through a
    /// pointer, does not count. It is a constant at each call.
    #[link_name = "__omp_pass_is_serial"]
    pub safe fn is_serial() -> bool;
    /// Has every thread of the team call a constant `job`. Only serial code may.
    #[link_name = "__omp_pass_fork"]
    pub fn fork(job: Job, data: *const u8, size: u32);
    /// [`thread`], for the test that leaves threads out of a region, and so makes no two in it differ.
    #[link_name = "__omp_pass_thread_at_fork"]
    pub safe fn thread_at_fork() -> u32;
    /// Offers the size of every team, which the pass takes if it is a constant.
    #[link_name = "__omp_pass_fix_threads"]
    pub safe fn fix_threads(threads: usize);
    /// Whether the pass has proven that all the threads of a region make the same calls of [`alike_in_threads`].
    #[link_name = "__omp_pass_threads_agree"]
    pub safe fn threads_agree() -> bool;
    #[link_name = "__omp_pass_alike_in_threads"]
    pub safe fn alike_in_threads(place: *const (), first: u64, second: u64);
    /// The same for the teams of a league.
    #[link_name = "__omp_pass_teams_agree"]
    pub safe fn teams_agree() -> bool;
    #[link_name = "__omp_pass_alike_in_teams"]
    pub safe fn alike_in_teams(place: *const (), first: u64, second: u64);
    /// Each of these only tells the pass what the kernel needs of its launch.
    #[link_name = "__omp_pass_prints"]
    pub safe fn note_output();
    #[link_name = "__omp_pass_claims"]
    pub safe fn note_claims();
    #[link_name = "__omp_pass_gives_up"]
    pub safe fn note_giving_up();
}

/// What the threads of a team run for a `parallel` region of `size` of them.
pub type Job = unsafe extern "C" fn(data: *const u8, size: u32);

pub const WARP: u32 = 32;

/// A slot of the control block, whose number the pass gave.
#[inline(always)]
pub fn slot(number: usize) -> *mut u64 {
    // SAFETY: the control block is valid throughout a launch.
    unsafe { &raw mut (*control()).slots }.cast::<u64>().wrapping_add(number)
}

/// The thread's number in the grid.
#[inline]
pub fn grid_thread() -> u64 {
    u64::from(team()) * u64::from(threads()) + u64::from(thread())
}

/// The type of a static that lies in the section `.omp_team`. Each team has its own copy, undefined at first.
#[repr(transparent)]
pub struct PerTeam<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: it gives out only a raw pointer.
unsafe impl<T> Sync for PerTeam<T> {}

impl<T> PerTeam<T> {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    /// The copy of the calling team.
    #[inline(always)]
    pub fn get(&self) -> *mut T {
        self.0.get().cast()
    }
}
