//! `reduction(inscan, ..)`. One loop gathers running totals within each chunk, and a second adds what came before.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::in_order::Pieces;
use super::{Reduce, Reducer};
use crate::data::{Clause, Commit, Private};
use crate::space::Iteration;

/// The clause of the first loop, within [`super::InOrder`].
pub struct ScanInput<'a, T, Op, Depth, E>(pub Reducer<'a, T, Op, Depth, E>);

/// The total at the start of each iteration of a chunk, and at its end.
pub struct Running<T> {
    before: Vec<T>,
    total: T,
}

impl<T: Clone> Private for Running<T> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, _: Iteration<'_>) -> &mut T {
        self.before.push(self.total.clone());
        &mut self.total
    }
}

impl<T: Reduce<Op, Depth, Copy = T>, Op, Depth, E> Clause for ScanInput<'_, T, Op, Depth, E> {
    type State = Running<T>;
    /// Shared, since each thread of a team gets a clone.
    type Partial = Arc<Vec<T>>;

    fn start(&self) -> Running<T> {
        Running { before: Vec::new(), total: self.0.original.identity() }
    }

    fn finish(&self, mut state: Running<T>, _: bool) -> Arc<Vec<T>> {
        state.before.push(state.total);
        Arc::new(state.before)
    }

    fn merge(_: &mut Arc<Vec<T>>, _: Arc<Vec<T>>) {
        unreachable!("pieces are kept apart");
    }
}

/// The clause of the second loop.
pub struct Prefixes<T, Op, Depth> {
    /// For each chunk: its first iteration, the total before it, and its running totals with the final one.
    chunks: Vec<(u64, T, Arc<Vec<T>>)>,
    total: T,
    inclusive: bool,
    types: PhantomData<fn(Op, Depth)>,
}

impl<T: Reduce<Op, Depth, Copy = T> + Clone, Op, Depth> Prefixes<T, Op, Depth> {
    /// Joins the `pieces` of the first loop, from the value that `reducer` starts with.
    pub fn new<E>(reducer: &Reducer<'_, T, Op, Depth, E>, pieces: Pieces<Arc<Vec<T>>>, inclusive: bool) -> Self {
        let (mut chunks, mut total, mut start) = (Vec::new(), reducer.original.clone(), 0);
        for running in pieces.sorted() {
            let len = running.len() - 1;
            let before = total.clone();
            total.combine(running[len].clone());
            chunks.push((start, before, running));
            start += len as u64;
        }
        Self { chunks, total, inclusive, types: PhantomData }
    }
}

/// A thread's place in the [`Prefixes`].
pub struct Cursor<'a, T, Op, Depth> {
    prefixes: &'a Prefixes<T, Op, Depth>,
    chunk: usize,
    value: T,
}

impl<T: Reduce<Op, Depth, Copy = T> + Clone, Op, Depth> Private for Cursor<'_, T, Op, Depth> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, iteration: Iteration<'_>) -> &mut T {
        let chunks = &self.prefixes.chunks;
        while chunks.get(self.chunk + 1).is_some_and(|next| next.0 <= iteration.index) {
            self.chunk += 1;
        }
        let (start, before, running) = &chunks[self.chunk];
        self.value = before.clone();
        self.value.combine(running[(iteration.index - start) as usize + usize::from(self.prefixes.inclusive)].clone());
        &mut self.value
    }
}

/// The value of the variable after the scan.
#[derive(Clone)]
pub struct Scanned<T>(T);

impl<T> Commit<T> for Scanned<T> {
    fn commit(self, original: &mut T) {
        *original = self.0;
    }
}

impl<'a, T: Clone, Op, Depth> Clause for &'a Prefixes<T, Op, Depth> {
    type State = Cursor<'a, T, Op, Depth>;
    type Partial = Scanned<T>;

    fn start(&self) -> Self::State {
        Cursor { prefixes: self, chunk: 0, value: self.total.clone() }
    }

    fn begin_chunk(&self, state: &mut Self::State, chunk: &Range<u64>) {
        state.chunk = self.chunks.partition_point(|known| known.0 <= chunk.start).saturating_sub(1);
    }

    fn finish(&self, _: Self::State, _: bool) -> Scanned<T> {
        Scanned(self.total.clone())
    }

    fn merge(_: &mut Scanned<T>, _: Scanned<T>) {}
}
