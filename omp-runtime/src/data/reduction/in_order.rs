//! Reductions whose parts are combined in the order of the iterations, whichever threads ran them.

use std::mem;
use std::ops::Range;

use crate::data::{Clause, Commit, Private};
use crate::space::Iteration;

/// Another clause, with a fresh copy for each chunk. With `JOINED`, a chunk that follows on from the thread's last one
/// goes on with the same copy.
pub struct InOrder<C, const JOINED: bool>(pub C);

/// The results of chunks, each with its first iteration.
#[derive(Clone)]
pub struct Pieces<P>(pub(super) Vec<(u64, P)>);

/// A thread's finished pieces, and the one that it is at.
pub struct Gathering<C: Clause> {
    done: Vec<(u64, C::Partial)>,
    current: C::State,
    covers: Range<u64>,
}

impl<C: Clause<State: Private>> Private for Gathering<C> {
    type Value = <C::State as Private>::Value;

    #[inline(always)]
    fn get(&mut self, iteration: Iteration<'_>) -> &mut Self::Value {
        self.current.get(iteration)
    }
}

impl<C: Clause, const JOINED: bool> Clause for InOrder<C, JOINED> {
    type State = Gathering<C>;
    type Partial = Pieces<C::Partial>;

    const LANES: usize = C::LANES;

    #[inline(always)]
    fn start(&self) -> Gathering<C> {
        Gathering { done: Vec::new(), current: self.0.start(), covers: 0..0 }
    }

    #[inline(always)]
    fn begin_chunk(&self, state: &mut Gathering<C>, chunk: &Range<u64>) {
        if state.covers.is_empty() {
            state.covers.start = chunk.start;
        } else if !JOINED || state.covers.end != chunk.start {
            let piece = self.0.finish(mem::replace(&mut state.current, self.0.start()), false);
            state.done.push((mem::replace(&mut state.covers.start, chunk.start), piece));
        }
        state.covers.end = chunk.end;
    }

    #[inline(always)]
    fn finish(&self, mut state: Gathering<C>, _: bool) -> Self::Partial {
        if !state.covers.is_empty() {
            state.done.push((state.covers.start, self.0.finish(state.current, false)));
        }
        Pieces(state.done)
    }

    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        into.0.extend(other.0);
    }
}

impl<P> Pieces<P> {
    pub(super) fn sorted(mut self) -> impl Iterator<Item = P> {
        self.0.sort_by_key(|piece| piece.0);
        self.0.into_iter().map(|piece| piece.1)
    }
}

/// Takes the pieces as they are, for the second loop of a scan.
pub struct Kept<P>(pub Pieces<P>);

impl<P> Default for Kept<P> {
    fn default() -> Self {
        Self(Pieces(Vec::new()))
    }
}

impl<P> Pieces<P> {
    /// Moves the pieces to `kept`.
    pub fn keep(self, kept: &mut Kept<P>) {
        kept.0 = self;
    }
}

impl<T: ?Sized, P: Commit<T>> Commit<T> for Pieces<P> {
    fn commit(self, original: &mut T) {
        self.sorted().for_each(|piece| piece.commit(original));
    }
}
