//! Loops over rayon's indexed iterators.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};

use rayon::iter::IndexedParallelIterator;
use rayon::iter::plumbing::{Producer, ProducerCallback};

use super::LaneCount;
use super::{Axis, NO_LANE, Source, Space, SpaceUser};
use crate::team::Fingerprint;

/// One of rayon's iterators, as a loop's header. Its length is asked for once, since the windows are proven for that.
pub struct Splittable<I>(I, u64);

impl<I: IndexedParallelIterator> Splittable<I> {
    pub(super) fn new(items: I) -> Self {
        let count = items.len() as u64;
        Self(items, count)
    }
}

impl<I: IndexedParallelIterator> Source for Splittable<I> {
    type Item = (i64, I::Item);

    fn iterations(&self) -> u64 {
        self.1
    }

    fn last_axis(&self) -> Axis {
        Axis::upto(self.iterations())
    }

    fn fingerprint(&self, history: Fingerprint) -> Fingerprint {
        history.and(self.iterations())
    }

    fn open<U: SpaceUser<Self::Item>>(self, user: U) -> U::Output {
        let count = self.iterations();
        self.0.with_producer(Opener { user, count })
    }
}

struct Opener<U> {
    user: U,
    count: u64,
}

impl<T, U: SpaceUser<(i64, T)>> ProducerCallback<T> for Opener<U> {
    type Output = U::Output;

    fn callback<P: Producer<Item = T>>(self, producer: P) -> U::Output {
        self.user.use_space(Pieces { count: self.count, left: Mutex::new([(0, (self.count, producer))].into()) })
    }
}

/// What is left of a producer: each piece with its end, by its start.
struct Pieces<P> {
    count: u64,
    left: Mutex<BTreeMap<u64, (u64, P)>>,
}

impl<P: Producer> Pieces<P> {
    fn cut(&self, chunk: &Range<u64>) -> P {
        let mut left = self.left.lock().unwrap_or_else(PoisonError::into_inner);
        let start = *left.range(..=chunk.start).next_back().expect("no chunk is taken twice").0;
        let (end, mut piece) = left.remove(&start).expect("the key was just found");
        if start < chunk.start {
            let before;
            (before, piece) = piece.split_at((chunk.start - start) as usize);
            left.insert(start, (chunk.start, before));
        }
        if chunk.end < end {
            let after;
            (piece, after) = piece.split_at((chunk.end - chunk.start) as usize);
            left.insert(chunk.end, (end, after));
        }
        piece
    }
}

// SAFETY: the points come from the chunk, whatever the producer yields.
unsafe impl<P: Producer> Space for Pieces<P> {
    type Item = (i64, P::Item);

    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    unsafe fn each<C: LaneCount>(
        &self,
        chunk: Range<u64>,
        mut visit: impl FnMut(u64, usize, Self::Item) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let items = self.cut(&chunk).into_iter();
        for (position, item) in chunk.zip(items) {
            visit(position, NO_LANE, (position as i64, item))?;
        }
        ControlFlow::Continue(())
    }
}
