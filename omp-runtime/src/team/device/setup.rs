//! The code that each thread of a combined loop runs before the loop.

use crate::inside::gpu;
use crate::inside::prologue::{__omp_start_over_unless, grant};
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

/// Whether checks that few loops need must follow. The lean form of a kernel holds none of their code, so it starts
/// over as the full form unless the loop `is_plain`. For any loop but the kernel's own, that is left to the pass.
#[inline(always)]
pub fn needs_checks(is_plain: bool) -> bool {
    let is_before_distribute = || context::with(|member| member.is_league() && member.enclosure().is_none());
    if !gpu::is_lean() {
        return !is_plain;
    }
    if in_prologue() || gpu::is_distributed() && is_before_distribute() {
        __omp_start_over_unless(is_plain);
    } else {
        gpu::test_at_start(is_plain);
    }
    false
}
