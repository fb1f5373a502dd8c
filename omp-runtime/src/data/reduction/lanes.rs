//! Float reductions in vector lanes. LLVM may not reorder float arithmetic, so the order is changed for it.

use std::marker::PhantomData;

use super::slots::Unslotted;
use super::{Operator, Reducer, Total, Whole};
use crate::data::{Clause, Private};
use crate::space::Iteration;

/// `f32` or `f64`.
pub trait Float: Copy {}

impl Float for f32 {}
impl Float for f64 {}

/// The clause for a float that is reduced in lanes. Their number is the same on every CPU, and so are the bits.
pub struct Laned<T, Op, const LANES: usize>(T, PhantomData<fn(Op)>);

// The threads of a GPU are its lanes.
#[cfg(not(omp_device))]
impl<T: Float, Op> Reducer<'_, T, Op, Whole, T> {
    /// Spreads the variable over lanes. For any other type, [`Unlaned::in_lanes`] applies.
    #[inline(always)]
    pub fn in_lanes<const LANES: usize>(self) -> Laned<T, Op, LANES> {
        Laned(*self.original, PhantomData)
    }
}

/// A variable that gains nothing from lanes.
pub trait Unlaned: Sized {
    /// Leaves it as it is.
    #[inline(always)]
    #[must_use]
    fn in_lanes<const LANES: usize>(self) -> Self {
        self
    }

    /// Gives it no slots.
    #[inline(always)]
    fn with_slots(self) -> Unslotted<Self> {
        Unslotted(self)
    }
}

impl<T: ?Sized, Op, Depth, E: ?Sized> Unlaned for Reducer<'_, T, Op, Depth, E> {}

/// A thread's accumulators. The odd iterations have one of their own, so that the rest stay in vector registers.
pub struct Lanes<T, const LANES: usize> {
    lanes: [T; LANES],
    rest: T,
}

impl<T, const LANES: usize> Private for Lanes<T, LANES> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, iteration: Iteration<'_>) -> &mut T {
        if iteration.lane < LANES { &mut self.lanes[iteration.lane] } else { &mut self.rest }
    }
}

impl<T: Float, Op: Operator<T>, const LANES: usize> Clause for Laned<T, Op, LANES> {
    type State = Lanes<T, LANES>;
    type Partial = Total<T, Op, Whole>;

    const LANES: usize = LANES;
    const WIDEST: bool = LANES > 4;

    #[inline(always)]
    fn start(&self) -> Self::State {
        let identity = Op::identity(&self.0);
        Lanes { lanes: [identity; LANES], rest: identity }
    }

    #[inline(always)]
    fn finish(&self, state: Self::State, _: bool) -> Self::Partial {
        // The stores that this forces are what LLVM grows full-width vectors from.
        let mut total = fold::<T, Op, LANES>(if LANES <= 4 { state.lanes } else { std::hint::black_box(state.lanes) });
        Op::combine(&mut total, state.rest);
        Total(total, PhantomData)
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        Op::combine(&mut into.0, other.0);
    }
}

/// Without `always`, LLVM unrolls it once, before it inlines it into each copy of each loop.
#[inline]
pub(super) fn fold<T: Float, Op: Operator<T>, const LANES: usize>(mut lanes: [T; LANES]) -> T {
    let mut half = LANES / 2;
    while half != 0 {
        for lane in 0..half {
            let other = lanes[lane + half];
            Op::combine(&mut lanes[lane], other);
        }
        half /= 2;
    }
    lanes[0]
}
