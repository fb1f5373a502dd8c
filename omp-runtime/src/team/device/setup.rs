//! The code that each thread of a combined loop runs before the loop.

use crate::inside::gpu;
use crate::inside::prologue::{give_up_lean, grant};
use crate::team::context;

/// Whether this is the code that each thread of a combined loop runs before the loop.
#[inline(always)]
pub fn in_prologue() -> bool {
    gpu::is_combined() && context::level() == 0
}

/// If every thread is setting up the same loop, `len` zeros that they all share. Dropping the box frees nothing.
#[inline]
pub fn grid_table<T: bytemuck::Zeroable + Sync>(len: usize) -> Option<Box<[T]>> {
    in_prologue().then(|| {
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
    if gpu::is_lean() && in_prologue() {
        give_up_lean();
    }
}
