//! Float reductions in vector lanes. LLVM may not reorder float arithmetic, so the order is changed for it.

use std::hint::black_box;
use std::marker::PhantomData;

use super::slots::Unslotted;
use super::{Operator, Reducer, Total, Whole};
use crate::data::{Clause, Private};
use crate::space::{FEW_LANES, FIRST_OF_FEW, Iteration};

/// `f32` or `f64`.
pub trait Float: Copy {}

impl Float for f32 {}
impl Float for f64 {}

/// The clause for a float that is reduced in lanes. Their number is the same on every CPU, and so are the bits.
/// An `f64` has `LANES`, and an `f32` has `F32_LANES`, which are no fewer. `VECTORISES` says whether the body is expected to.
pub struct Laned<T, Op, const LANES: usize, const F32_LANES: usize, const VECTORISES: bool>(T, PhantomData<fn(Op)>);

// The threads of a GPU are its lanes.
#[cfg(not(omp_device))]
impl<T: Float, Op> Reducer<'_, T, Op, Whole, T> {
    /// Spreads the variable over lanes. For any other type, [`Unlaned::in_lanes`] applies.
    #[inline(always)]
    pub fn in_lanes<const LANES: usize, const F32_LANES: usize, const VECTORISES: bool>(
        self,
    ) -> Laned<T, Op, LANES, F32_LANES, VECTORISES> {
        Laned(*self.original, PhantomData)
    }
}

/// A variable that gains nothing from lanes.
pub trait Unlaned: Sized {
    /// Leaves it as it is.
    #[inline(always)]
    #[must_use]
    fn in_lanes<const LANES: usize, const F32_LANES: usize, const VECTORISES: bool>(self) -> Self {
        self
    }

    /// Leaves it as it is.
    #[inline(always)]
    #[must_use]
    fn in_slots(self) -> Self {
        self
    }

    /// Gives it no slots.
    #[inline(always)]
    fn with_slots(self) -> Unslotted<Self> {
        Unslotted(self)
    }
}

impl<T: ?Sized, Op, Depth, E: ?Sized> Unlaned for Reducer<'_, T, Op, Depth, E> {}

/// A thread's accumulators. Each of the loops in [`Space::each`](crate::space::Space::each) has its own, so that they stay
/// in vector registers, and a short loop never combines those that it has not used.
pub struct Lanes<T, const LANES: usize, const F32_LANES: usize> {
    many: [T; F32_LANES],
    few: [T; FEW_LANES],
    rest: T,
    has_many: bool,
    has_few: bool,
}

impl<T: Float, const LANES: usize, const F32_LANES: usize> Private for Lanes<T, LANES, F32_LANES> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, Iteration { lane, .. }: Iteration<'_>) -> &mut T {
        if lane < FIRST_OF_FEW {
            self.has_many = true;
            // The loop has as many lanes as any of its variables.
            &mut self.many[lane % const { if is_f32::<T>() { F32_LANES } else { LANES } }]
        } else if lane - FIRST_OF_FEW < FEW_LANES {
            self.has_few = true;
            &mut self.few[lane - FIRST_OF_FEW]
        } else {
            &mut self.rest
        }
    }
}

impl<T: Float, Op: Operator<T>, const LANES: usize, const F32_LANES: usize, const VECTORISES: bool> Clause
    for Laned<T, Op, LANES, F32_LANES, VECTORISES>
{
    type State = Lanes<T, LANES, F32_LANES>;
    type Partial = Total<T, Op, Whole>;

    const LANES: usize = if is_f32::<T>() { F32_LANES } else { LANES };
    const WIDEST: bool = LANES > 4;

    // Here and in `finish`, as in `fold`, `always` would cost build time.
    #[inline]
    fn start(&self) -> Self::State {
        let identity = Op::identity(&self.0);
        Lanes {
            many: [identity; F32_LANES],
            few: [identity; FEW_LANES],
            rest: identity,
            has_many: false,
            has_few: false,
        }
    }

    #[inline]
    fn finish(&self, state: Self::State, _: bool) -> Self::Partial {
        let mut total = state.rest;
        if state.has_many {
            let many = match const { is_f32::<T>() } {
                true => fold_vectors::<T, Op, F32_LANES, VECTORISES>(state.many),
                false => fold_vectors::<T, Op, LANES, VECTORISES>(first(state.many)),
            };
            Op::combine(&mut total, many);
        }
        if state.has_few {
            Op::combine(&mut total, fold_vectors::<T, Op, FEW_LANES, VECTORISES>(state.few));
        }
        Total(total, PhantomData)
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        Op::combine(&mut into.0, other.0);
    }
}

/// [`fold`] by way of memory. The stores are what LLVM grows full-width vectors from, but if it leaves the lanes scalar,
/// loading them again stalls the CPU.
#[inline]
pub(super) fn fold_vectors<T: Float, Op: Operator<T>, const LANES: usize, const VECTORISES: bool>(
    lanes: [T; LANES],
) -> T {
    if const { !VECTORISES } {
        fold::<T, Op, LANES>(lanes)
    } else if const { is_f32::<T>() && LANES > 16 } {
        fold_stored::<T, Op, LANES, 16>(lanes)
    } else if const { !is_f32::<T>() && LANES > 8 } {
        fold_stored::<T, Op, LANES, 8>(lanes)
    } else {
        fold_stored::<T, Op, LANES, LANES>(lanes)
    }
}

/// `STORED` lanes fill at most the widest vector.
#[inline(always)]
fn fold_stored<T: Float, Op: Operator<T>, const LANES: usize, const STORED: usize>(mut lanes: [T; LANES]) -> T {
    /// A store that lies across two cache lines is slow to reach the loads after it.
    #[repr(align(64))]
    struct InOneLine<A>(A);
    for lane in STORED..LANES {
        let other = lanes[lane];
        Op::combine(&mut lanes[lane % STORED], other);
    }
    fold::<T, Op, STORED>(black_box(InOneLine(first(lanes))).0)
}

#[inline(always)]
fn first<T: Float, const LANES: usize, const COUNT: usize>(lanes: [T; LANES]) -> [T; COUNT] {
    *lanes.first_chunk().expect("there are so many lanes")
}

const fn is_f32<T: Float>() -> bool {
    size_of::<T>() == size_of::<f32>()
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
