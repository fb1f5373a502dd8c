//! The primitives of a device.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;

use crate::device::control::Control;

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

    #[link_name = "__omp_pass_control"]
    pub safe fn control() -> *mut Control;
    /// Whether every thread runs the kernel's body. It is a constant in each kernel.
    #[link_name = "__omp_pass_is_combined"]
    pub safe fn is_combined() -> bool;
    /// The number of the slot that the kernel has for a constant key.
    #[link_name = "__omp_pass_slot"]
    safe fn slot_number(key: *const u8, length: usize) -> usize;
    /// Each of these only tells the pass what the kernel needs of its launch.
    #[link_name = "__omp_pass_forks"]
    pub safe fn note_fork();
    #[link_name = "__omp_pass_prints"]
    pub safe fn note_output();
    #[link_name = "__omp_pass_allocates"]
    pub safe fn note_arena();
}

pub const WARP: u32 = 32;

/// The control block's slot for `key`, which must be a constant once this is inlined.
#[inline(always)]
pub fn slot(key: &'static str) -> *mut u64 {
    // SAFETY: the control block is valid throughout a launch, and the pass refuses more keys than it has slots.
    unsafe { (&raw mut (*control()).slots).cast::<u64>().add(slot_number(key.as_ptr(), key.len())) }
}

/// The thread's number in the grid.
#[inline]
pub fn grid_thread() -> u64 {
    u64::from(team()) * u64::from(threads()) + u64::from(thread())
}

/// The type of a static in the section `.omp_team`, of which each team has its own copy, undefined at first.
#[repr(transparent)]
pub struct PerTeam<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: it gives out only a raw pointer.
unsafe impl<T> Sync for PerTeam<T> {}

impl<T> PerTeam<T> {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    #[inline(always)]
    pub fn get(&self) -> *mut T {
        self.0.get().cast()
    }
}
