//! The data clauses: the private copies that each thread starts with, and what becomes of them.
//!
//! A construct's clauses form a list of nested pairs, which is a [`Clause`] itself.

mod private;
pub mod reduction;

use std::ops::Range;

pub use private::{Cloned, Conditional, FirstValue, Fresh, Last, Linear, TypeOf};

use crate::space::{Iteration, LaneCount};

/// One variable of a data clause.
pub trait Clause {
    /// A thread's copy.
    type State;
    /// What a thread, or several, hand back.
    type Partial;

    /// How many vector lanes the copy is spread over, if any.
    const LANES: usize = 0;
    /// For an innermost `simd`, the length below which it loses more by a call than it gains from wider vectors.
    const SHORT: u64 = 0;
    /// Whether the copy fills the widest vectors.
    const WIDEST: bool = false;
    /// Whether each thread must run its chunks in increasing order.
    const MONOTONIC: bool = false;
    /// Whether the loop has an [`interior`](Self::interior), and so a second copy of its body for the rest.
    const HAS_BORDER: bool = false;

    /// See [`crate::space::interior`].
    #[inline(always)]
    fn interior(&self) -> Range<u64> {
        0..0
    }

    /// Makes a thread's copy.
    fn start(&self) -> Self::State;

    /// Readies the copy for `chunk`.
    #[inline(always)]
    fn begin_chunk(&self, _state: &mut Self::State, _chunk: &Range<u64>) {}

    /// Ends a thread's copy.
    fn finish(&self, state: Self::State, ran_last_iteration: bool) -> Self::Partial;

    /// Adds what later threads hand back.
    fn merge(into: &mut Self::Partial, other: Self::Partial);
}

impl<C: Clause> LaneCount for C {
    const COUNT: usize = C::LANES;
    const MAY_BE_SHORT: bool = C::SHORT != 0;
    const HAS_BORDER: bool = C::HAS_BORDER;
}

/// A thread's copy, as the body sees it.
pub trait Private {
    /// The type of the variable.
    type Value: ?Sized;

    /// The variable in `iteration`.
    fn get(&mut self, iteration: Iteration<'_>) -> &mut Self::Value;
}

/// What the whole team handed back for a variable of type `T`.
pub trait Commit<T: ?Sized> {
    /// Writes it to the original.
    fn commit(self, original: &mut T);
}

/// [`Clause::merge`] of `_clauses`, whose type an expansion cannot name.
#[inline(always)]
pub fn merger<C: Clause>(_clauses: &C) -> fn(&mut C::Partial, C::Partial) {
    C::merge
}

impl Clause for () {
    type State = ();
    type Partial = ();

    #[inline(always)]
    fn start(&self) {}

    #[inline(always)]
    fn finish(&self, (): (), _: bool) {}

    #[inline(always)]
    fn merge((): &mut (), (): ()) {}
}

impl<A: Clause, B: Clause> Clause for (A, B) {
    type State = (A::State, B::State);
    type Partial = (A::Partial, B::Partial);

    const LANES: usize = if A::LANES > B::LANES { A::LANES } else { B::LANES };
    const WIDEST: bool = A::WIDEST || B::WIDEST;
    const MONOTONIC: bool = A::MONOTONIC || B::MONOTONIC;

    #[inline(always)]
    fn start(&self) -> Self::State {
        (self.0.start(), self.1.start())
    }

    #[inline(always)]
    fn begin_chunk(&self, state: &mut Self::State, chunk: &Range<u64>) {
        self.0.begin_chunk(&mut state.0, chunk);
        self.1.begin_chunk(&mut state.1, chunk);
    }

    #[inline(always)]
    fn finish(&self, state: Self::State, ran_last_iteration: bool) -> Self::Partial {
        (self.0.finish(state.0, ran_last_iteration), self.1.finish(state.1, ran_last_iteration))
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        A::merge(&mut into.0, other.0);
        B::merge(&mut into.1, other.1);
    }
}

/// The clauses of a loop that gains from running `IN_PAIRS`, that may be [`SHORT`](Clause::SHORT), or that
/// [`HAS_BORDER`](Clause::HAS_BORDER).
pub struct Tuned<C, const IN_PAIRS: bool, const SHORT: u64, const HAS_BORDER: bool> {
    /// The data clauses.
    pub clauses: C,
    /// See [`Clause::interior`].
    pub interior: Range<u64>,
}

impl<C: Clause, const IN_PAIRS: bool, const SHORT: u64, const HAS_BORDER: bool> Clause
    for Tuned<C, IN_PAIRS, SHORT, HAS_BORDER>
{
    type State = C::State;
    type Partial = C::Partial;

    const LANES: usize = if C::LANES == 0 && IN_PAIRS && !cfg!(omp_device) { 2 } else { C::LANES };
    const SHORT: u64 = SHORT;
    const WIDEST: bool = C::WIDEST;
    const MONOTONIC: bool = C::MONOTONIC;
    const HAS_BORDER: bool = HAS_BORDER && !cfg!(omp_device);

    #[inline(always)]
    fn interior(&self) -> Range<u64> {
        self.interior.clone()
    }

    #[inline(always)]
    fn start(&self) -> C::State {
        self.clauses.start()
    }

    #[inline(always)]
    fn begin_chunk(&self, state: &mut C::State, chunk: &Range<u64>) {
        self.clauses.begin_chunk(state, chunk);
    }

    #[inline(always)]
    fn finish(&self, state: C::State, ran_last_iteration: bool) -> C::Partial {
        self.clauses.finish(state, ran_last_iteration)
    }

    #[inline(always)]
    fn merge(into: &mut C::Partial, other: C::Partial) {
        C::merge(into, other);
    }
}

/// A copy that every iteration sees as it is.
pub struct Plain<T>(pub T);

impl<T> Private for Plain<T> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, _: Iteration<'_>) -> &mut T {
        &mut self.0
    }
}
