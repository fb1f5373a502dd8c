//! A word for each element of an array, which says who has read or written it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::Zeroable;

use super::grid::Span;

/// State that the threads of a construct share.
pub(crate) type Table<T> = std::sync::Arc<T>;

const FREE: u64 = 0;
const READ: u64 = 1;
const WRITTEN: u64 = 2;
/// Read by several owners. The other states have their owner above these two bits.
const READ_BY_MANY: u64 = 3;

/// A word that is wide enough for its owners. It orders nothing, since accesses that conflict are never both made.
pub trait Word: Send + Sync + 'static {
    /// One more than the greatest owner.
    const OWNERS: u64;

    fn get(&self) -> u64;
    fn change(&self, from: u64, to: u64) -> Result<(), u64>;
}

#[cfg(omp_device)]
pub(super) type ByWorker = AtomicU32;
pub(super) type ByIteration = AtomicU64;

macro_rules! words {
    ($($atomic:ty: $plain:ty),*) => {$(
        impl Word for $atomic {
            const OWNERS: u64 = 1 << (<$plain>::BITS - 2);

            #[inline(always)]
            fn get(&self) -> u64 {
                self.load(Relaxed).into()
            }

            #[inline(always)]
            fn change(&self, from: u64, to: u64) -> Result<(), u64> {
                self.compare_exchange(from as $plain, to as $plain, Relaxed, Relaxed).map(drop).map_err(u64::from)
            }
        }
    )*};
}
words!(AtomicU32: u32, AtomicU64: u64);
#[cfg(loom)]
words!(loom::sync::atomic::AtomicU32: u32);

/// An access that was refused.
pub(super) struct Clash {
    /// The element's subscript on the last axis.
    pub(super) index: usize,
}

/// The words of a grid with `D` axes.
pub struct Shadow<W, const D: usize> {
    words: Box<[W]>,
    extents: [usize; D],
}

impl<W: Word + Zeroable, const D: usize> Shadow<W, D> {
    /// The words start as zeroed pages, so those that no access touches cost nothing.
    pub(super) fn new(extents: [usize; D]) -> Self {
        let len = len_of(&extents);
        #[cfg(omp_device)]
        if let Some(words) = crate::team::device::grid_table(len) {
            return Self { words, extents };
        }
        Self { words: bytemuck::zeroed_slice_box(len), extents }
    }

    pub(super) fn has(&self, index: [usize; D]) -> bool {
        index.iter().zip(&self.extents).all(|(index, extent)| index < extent)
    }

    #[inline(always)]
    pub(super) fn words(&self, span: Span<D>) -> &[W] {
        &self.words[span.offset_in(&self.extents)..][..span.len]
    }

    #[inline(always)]
    pub(super) fn note(&self, owner: u64, span: Span<D>, writes: bool) -> Result<(), Clash> {
        assert!(owner < W::OWNERS, "the loop has too many iterations for its elements to be checked");
        for (offset, word) in self.words(span).iter().enumerate() {
            if !advance(word, owner, writes) {
                return Err(Clash { index: span.start() + offset });
            }
        }
        Ok(())
    }
}

/// The number of elements in a grid with these extents.
#[inline]
pub(super) fn len_of(extents: &[usize]) -> usize {
    extents.iter().fold(1, |len, &extent| len.saturating_mul(extent))
}

/// Whether every read of the element is allowed from now on.
#[cfg(not(omp_device))]
#[inline(always)]
pub(super) fn is_read_by_many(word: &impl Word) -> bool {
    word.get() == READ_BY_MANY
}

/// Notes an access of `owner` in `word`, and tells whether it may go ahead.
#[inline(always)]
pub(super) fn advance(word: &impl Word, owner: u64, writes: bool) -> bool {
    let (read, written, mut state) = (owner << 2 | READ, owner << 2 | WRITTEN, word.get());
    while state != written && (writes || (state != read && state != READ_BY_MANY)) {
        let next = match (state == FREE || state == read, writes) {
            (true, true) => written,
            (true, false) => read,
            (false, false) if state & 3 == READ => READ_BY_MANY,
            (false, _) => return false,
        };
        match word.change(state, next) {
            Ok(()) => break,
            Err(seen) => state = seen,
        }
    }
    true
}
