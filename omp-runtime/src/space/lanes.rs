//! Runs a chunk of one loop in groups of iterations, which LLVM makes vectors of.

use std::ops::{ControlFlow, Range};

use super::{BLOCK, Indexed, Space};

/// The lane of an iteration that is in none.
pub const NO_LANE: usize = usize::MAX;
/// The most lanes of a loop that gathers, and those of the iterations that a short loop has left over from its own.
pub(crate) const FEW_LANES: usize = 4;
/// The number of the first lane for those left over.
pub(crate) const FIRST_OF_FEW: usize = BLOCK;

/// What is spread over the lanes of a vector.
pub trait LaneCount {
    /// The number of lanes, or zero.
    const COUNT: usize;
    /// Whether it pays to run what they leave over in a few more lanes.
    const MAY_BE_SHORT: bool;
    /// Whether the loop has a border, which suggests that the body tests the loop's variable.
    const HAS_BORDER: bool;
}

/// How many iterations run side by side from the one in `lane` on, if it is the first of a few.
#[inline(always)]
pub(crate) fn opened_by<C: LaneCount>(lane: usize) -> u8 {
    let few = const { if C::COUNT == 2 { 2 } else { FEW_LANES } };
    if const { 1 < C::COUNT && C::COUNT < BLOCK } && lane.is_multiple_of(few) { few as u8 } else { 0 }
}

// SAFETY: the loops cover the chunk in order.
unsafe impl<I: Indexed> Space for I {
    type Item = (i64, I::Item);

    #[inline(always)]
    fn count(&self) -> u64 {
        self.axis().count
    }

    #[inline(always)]
    unsafe fn each<C: LaneCount>(
        &self,
        chunk: Range<u64>,
        mut visit: impl FnMut(u64, usize, Self::Item) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut next = chunk.start;
        // A closure would be one more function for rustc and LLVM in each copy of each loop.
        macro_rules! visit {
            ($position:expr, $lane:expr) => {{
                let position = $position;
                // SAFETY: the position is in the chunk.
                visit(position, $lane, unsafe { self.get_with_value(position) })?;
            }};
        }
        macro_rules! in_groups {
            ($lanes:expr, $first_lane:expr) => {{
                let mut groups = (chunk.end - next) / $lanes as u64;
                while groups != 0 {
                    let mut member = 0;
                    while member < $lanes {
                        visit!(next + member as u64, $first_lane + member);
                        member += 1;
                    }
                    (next, groups) = (next + $lanes as u64, groups - 1);
                    // LLVM would spend long on trying what it knows of each lane's subscripts on those of the others. A
                    // short loop is worth that, for its simpler addresses.
                    if const { !C::MAY_BE_SHORT } {
                        next = opaque(next);
                    }
                    leave_loop_as_it_is();
                }
            }};
        }
        if const { C::COUNT == 0 && C::HAS_BORDER } {
            // LLVM builds a vector of the loop's variable from scalars, unless that is what the loop counts.
            let first = self.axis().first as u64;
            let (mut value, end) = (first.wrapping_add(next), first.wrapping_add(chunk.end.max(next)));
            while value != end {
                visit!(value.wrapping_sub(first), NO_LANE);
                value = value.wrapping_add(1);
            }
            return ControlFlow::Continue(());
        }
        if const { C::COUNT == BLOCK } {
            // These lanes are slots in memory, so LLVM vectorises the loop itself, with any checks that are left in it.
            while next < chunk.end {
                let (len, mut slot) = ((chunk.end - next).min(BLOCK as u64), 0);
                while slot < len {
                    visit!(next + slot, slot as usize);
                    slot += 1;
                }
                next += len;
            }
            return ControlFlow::Continue(());
        }
        if const { C::COUNT == FEW_LANES || C::COUNT == 2 && C::MAY_BE_SHORT } {
            // LLVM steps a counter that starts at zero once for each lane, in a chain.
            let (start, grouped, mut done) = (opaque(next), (chunk.end - next) & !(C::COUNT as u64 - 1), 0);
            while done != grouped {
                // LLVM would unroll a loop too late to see that the first has checked the subscripts of the others.
                visit!(start + done, 0);
                visit!(start + done + 1, 1);
                if const { C::COUNT == FEW_LANES } {
                    visit!(start + done + 2, 2);
                    visit!(start + done + 3, 3);
                }
                done += C::COUNT as u64;
                leave_loop_as_it_is();
            }
            next += grouped;
        } else if const { C::COUNT > 1 } {
            in_groups!(C::COUNT.max(1), 0);
        }
        if const { C::MAY_BE_SHORT && C::COUNT > FEW_LANES } {
            in_groups!(FEW_LANES, FIRST_OF_FEW);
        }
        while next < chunk.end {
            visit!(next, NO_LANE);
            next += 1;
            if const { C::COUNT == 2 } {
                // Pairs leave at most one.
                break;
            } else if const { C::COUNT != 0 } {
                leave_loop_as_it_is();
            }
        }
        ControlFlow::Continue(())
    }
}

/// `position`, as a number that LLVM knows nothing of.
#[inline(always)]
fn opaque(#[allow(unused_mut)] mut position: u64) -> u64 {
    // SAFETY: there is no instruction.
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(any(miri, omp_device))))]
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) position, options(pure, nomem, nostack, preserves_flags));
    }
    position
}

/// Keeps LLVM from vectorising or unrolling the loop around it, and emits nothing. Lanes are vectors already: LLVM
/// would gather them across their groups, and spend build time on the few iterations that are left over.
#[inline(always)]
pub(crate) fn leave_loop_as_it_is() {
    // SAFETY: there is no instruction.
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(any(miri, omp_device))))]
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
