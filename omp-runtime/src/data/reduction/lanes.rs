//! Float reductions in vector lanes. LLVM may not reorder float arithmetic, so the order is changed for it.

use std::marker::PhantomData;

use super::{Operator, Reducer, Total, Whole};
use crate::data::{Clause, Private};
use crate::space::LANES;
use crate::worksharing::Iteration;

/// `f32` or `f64`.
pub trait Float: Copy {}

impl Float for f32 {}
impl Float for f64 {}

/// The clause for a float that is reduced in lanes.
pub struct Laned<T, Op>(T, PhantomData<fn(Op)>);

// The threads of a GPU are its lanes.
#[cfg(not(omp_device))]
impl<T: Float, Op> Reducer<'_, T, Op, Whole, T> {
    /// Spreads the variable over lanes. For any other type, [`Unlaned::in_lanes`] applies.
    #[inline(always)]
    pub fn in_lanes(self) -> Laned<T, Op> {
        Laned(*self.original, PhantomData)
    }
}

/// A variable that gains nothing from lanes.
pub trait Unlaned: Sized {
    /// Leaves it as it is.
    #[inline(always)]
    #[must_use]
    fn in_lanes(self) -> Self {
        self
    }
}

impl<T: ?Sized, Op, Depth, E: ?Sized> Unlaned for Reducer<'_, T, Op, Depth, E> {}

/// A thread's accumulators. The odd iterations have one of their own, so that the rest stay in vector registers.
pub struct Lanes<T> {
    lanes: [T; LANES],
    rest: T,
}

impl<T> Private for Lanes<T> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, iteration: Iteration<'_>) -> &mut T {
        if iteration.lane < LANES { &mut self.lanes[iteration.lane] } else { &mut self.rest }
    }
}

impl<T: Float, Op: Operator<T>> Clause for Laned<T, Op> {
    type State = Lanes<T>;
    type Partial = Total<T, Op, Whole>;

    const LANED: bool = true;

    #[inline(always)]
    fn start(&self) -> Lanes<T> {
        let identity = Op::identity(&self.0);
        Lanes { lanes: [identity; LANES], rest: identity }
    }

    #[inline(always)]
    fn finish(&self, state: Lanes<T>, _: bool) -> Self::Partial {
        let mut total = fold::<T, Op>(state.lanes);
        Op::combine(&mut total, state.rest);
        Total(total, PhantomData)
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        Op::combine(&mut into.0, other.0);
    }
}

/// Kept out of line: the stores that pass the lanes are what LLVM grows full-width vectors from.
#[inline(never)]
fn fold<T: Float, Op: Operator<T>>(mut lanes: [T; LANES]) -> T {
    for half in [LANES / 2, LANES / 4, LANES / 8, LANES / 16] {
        for lane in 0..half {
            let other = lanes[lane + half];
            Op::combine(&mut lanes[lane], other);
        }
    }
    lanes[0]
}
