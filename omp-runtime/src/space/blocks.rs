//! A [`Sweep`] in blocks of consecutive iterations.

use super::{Integer, Iteration, Sweep};

/// The most iterations in one of [`Sweep::blocks`].
pub(crate) const BLOCK: usize = 128;
/// The iterations in one of [`Sweep::groups`].
pub(crate) const GROUP: usize = if cfg!(omp_device) { 4 } else { 2 };

impl<T: Integer> Sweep<T> {
    /// The loop in blocks of [`BLOCK`] if it `is_cut`, and otherwise, as on a device, in one.
    #[inline(always)]
    pub fn blocks(self, is_cut: bool) -> Blocks<T> {
        Blocks { sweep: self, start: 0, len: if is_cut && !cfg!(omp_device) { BLOCK as u64 } else { u64::MAX } }
    }

    /// The loop in blocks of [`GROUP`], which LLVM unrolls.
    #[inline(always)]
    pub fn groups(self) -> Groups<T> {
        Groups { sweep: self, counter: self.origin().wrapping_sub(GROUP as u64) }
    }

    #[inline(always)]
    fn origin(self) -> u64 {
        self.at(0).wrapped() as u64
    }

    /// The few iterations from `position` on, if they run side by side.
    ///
    /// # Safety
    /// `iteration` is the one at `position` of a loop over this sweep.
    #[inline(always)]
    pub unsafe fn lanes_opened_by(self, iteration: Iteration<'_>, position: u64) -> Option<Block<T>> {
        let lanes = Block { sweep: self, start: position, len: iteration.opened_lanes.into(), slot: 0 };
        if lanes.len != 0 { Some(lanes) } else { None }
    }

    /// What the groups leave, if anything.
    #[inline(always)]
    pub fn ungrouped(self) -> Option<Block<T>> {
        let len = self.count % GROUP as u64;
        if len == 0 { None } else { Some(Block { sweep: self, start: self.count - len, len, slot: 0 }) }
    }
}

/// Some consecutive iterations of a [`Sweep`]. It yields each with its slot, which is its number in the block.
#[derive(Clone, Copy)]
pub struct Block<T> {
    sweep: Sweep<T>,
    start: u64,
    len: u64,
    slot: u64,
}

impl<T> Block<T> {
    /// The number of its iterations.
    #[inline(always)]
    pub(crate) fn slots(self) -> usize {
        self.len as usize
    }
}

impl<T: Integer> Iterator for Block<T> {
    type Item = (usize, (u64, T));

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (position, slot) = (self.start, self.slot);
        if slot >= self.len {
            return None;
        }
        // SAFETY: both stay within the sweep's count.
        (self.start, self.slot) = unsafe { (position.unchecked_add(1), slot.unchecked_add(1)) };
        Some((slot as usize, (position, self.sweep.at(position))))
    }
}

/// See [`Sweep::blocks`].
pub struct Blocks<T> {
    sweep: Sweep<T>,
    start: u64,
    len: u64,
}

impl<T: Integer> Iterator for Blocks<T> {
    type Item = Block<T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Block<T>> {
        let Self { sweep, start, .. } = *self;
        if start >= sweep.count {
            return None;
        }
        let len = self.len.min(sweep.count - start);
        self.start += len;
        Some(Block { sweep, start, len, slot: 0 })
    }
}

/// See [`Sweep::groups`].
pub struct Groups<T> {
    sweep: Sweep<T>,
    /// That of the last group. It counts from the loop's first value, so that it is the usual subscript as well.
    counter: u64,
}

impl<T: Integer> Iterator for Groups<T> {
    type Item = Block<T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Block<T>> {
        let (sweep, len) = (self.sweep, GROUP as u64);
        self.counter = self.counter.wrapping_add(len);
        if self.counter == sweep.origin().wrapping_add(sweep.count & !(len - 1)) {
            return None;
        }
        Some(Block { sweep, start: self.counter.wrapping_sub(sweep.origin()), len, slot: 0 })
    }
}
