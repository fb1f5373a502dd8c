//! A [`Sweep`] in blocks of consecutive iterations.

use super::{Integer, Sweep};

/// The most iterations in one of [`Sweep::blocks`].
pub(crate) const BLOCK: usize = 128;

impl<T: Integer> Sweep<T> {
    /// The loop in blocks of [`BLOCK`] if it `is_cut`, and otherwise, as on a device, in one.
    #[inline(always)]
    pub fn blocks(self, is_cut: bool) -> Blocks<T> {
        Blocks { sweep: self, start: 0, len: if is_cut && !cfg!(omp_device) { BLOCK as u64 } else { u64::MAX } }
    }

    /// The loop in blocks of two. A device has none, since its pass unrolls the loop.
    #[inline(always)]
    pub fn pairs(self) -> Pairs<T> {
        Pairs { sweep: self, start: 0 }
    }

    /// What the pairs leave, if anything.
    #[inline(always)]
    pub fn unpaired(self) -> Option<Block<T>> {
        match self.count {
            len if cfg!(omp_device) => Some(Block { sweep: self, start: 0, len, slot: 0 }),
            count if count % 2 == 1 => Some(Block { sweep: self, start: count - 1, len: 1, slot: 0 }),
            _ => None,
        }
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

/// See [`Sweep::pairs`].
pub struct Pairs<T> {
    sweep: Sweep<T>,
    start: u64,
}

impl<T: Integer> Iterator for Pairs<T> {
    type Item = Block<T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Block<T>> {
        let Self { sweep, start } = *self;
        if cfg!(omp_device) || start == sweep.count & !1 {
            return None;
        }
        self.start += 2;
        Some(Block { sweep, start, len: 2, slot: 0 })
    }
}
