//! A `reduction` of floats that an inner loop updates. Each iteration of a block has a slot of its own, so the loop vectorises.

use std::marker::PhantomData;

use super::lanes::{Float, fold};
use super::{Operator, Reducer, Total, Whole};
use crate::data::{Clause, Plain, Private};
use crate::space::{BLOCK, Iteration};

/// What stands beside a thread's copy of a variable.
///
/// An iteration updates a copy of its slot. Under an `if`, LLVM would otherwise store under a mask, which is slow.
pub trait Slots<T: ?Sized> {
    /// The copy of a slot.
    type Held;

    /// Starts the iteration at `slot` of its block.
    fn hold(&self, slot: usize, copy: &T) -> Self::Held;

    /// What the iteration updates in place of `copy`.
    fn pick<'a>(&self, held: &'a mut Self::Held, copy: &'a mut T) -> &'a mut T;

    /// Ends the iteration.
    fn put_back(&mut self, slot: usize, held: Self::Held, copy: &T);
}

/// A store that lies across two pages costs as much as a whole row.
#[repr(align(64))]
pub struct Aligned<T>([T; BLOCK]);

impl<T: Float> Slots<T> for Aligned<T> {
    type Held = T;

    #[inline(always)]
    fn hold(&self, slot: usize, _: &T) -> T {
        self.0[slot]
    }

    #[inline(always)]
    fn pick<'a>(&self, held: &'a mut T, _: &'a mut T) -> &'a mut T {
        held
    }

    #[inline(always)]
    fn put_back(&mut self, slot: usize, held: T, _: &T) {
        self.0[slot] = held;
    }
}

impl<T: ?Sized> Slots<T> for () {
    type Held = ();

    #[inline(always)]
    fn hold(&self, _: usize, _: &T) {}

    #[inline(always)]
    fn pick<'a>(&self, (): &'a mut (), copy: &'a mut T) -> &'a mut T {
        copy
    }

    #[inline(always)]
    fn put_back(&mut self, _: usize, (): (), _: &T) {}
}

/// Whether a loop must run in blocks to use `_slots`.
#[inline(always)]
pub fn has_slots<S>(_slots: &S) -> bool {
    size_of::<S>() != 0
}

/// The clause for a float whose copy has slots beside it.
pub struct Slotted<T, Op>(T, PhantomData<fn(Op)>);

#[cfg(not(omp_device))]
impl<T: Float, Op> Reducer<'_, T, Op, Whole, T> {
    /// Gives the variable slots. For any other type, [`super::Unlaned::with_slots`] applies.
    #[inline(always)]
    pub fn with_slots(self) -> Slotted<T, Op> {
        Slotted(*self.original, PhantomData)
    }

    /// Gives the iterations of the directive's own loop slots. For any other type, [`super::Unlaned::in_slots`] applies.
    #[inline(always)]
    pub fn in_slots(self) -> OwnSlots<T, Op> {
        OwnSlots(self.with_slots())
    }
}

impl<T: Float, Op: Operator<T>> Clause for Slotted<T, Op> {
    type State = (Plain<T>, Aligned<T>);
    type Partial = Total<T, Op, Whole>;

    const WIDEST: bool = true;

    #[inline(always)]
    fn start(&self) -> Self::State {
        let identity = Op::identity(&self.0);
        (Plain(identity), Aligned([identity; BLOCK]))
    }

    #[inline(always)]
    fn finish(&self, (Plain(mut total), Aligned(slots)): Self::State, _: bool) -> Self::Partial {
        Op::combine(&mut total, fold::<T, Op, BLOCK>(slots));
        Total(total, PhantomData)
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        Op::combine(&mut into.0, other.0);
    }
}

/// The clause for a float whose slots are the lanes of the directive's own loop.
pub struct OwnSlots<T, Op>(Slotted<T, Op>);

impl<T> Private for (Plain<T>, Aligned<T>) {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, iteration: Iteration<'_>) -> &mut T {
        &mut self.1.0[iteration.lane % BLOCK]
    }
}

impl<T: Float, Op: Operator<T>> Clause for OwnSlots<T, Op> {
    type State = (Plain<T>, Aligned<T>);
    type Partial = Total<T, Op, Whole>;

    const LANES: usize = BLOCK;
    const WIDEST: bool = true;

    #[inline(always)]
    fn start(&self) -> Self::State {
        self.0.start()
    }

    #[inline(always)]
    fn finish(&self, state: Self::State, ran_last_iteration: bool) -> Self::Partial {
        self.0.finish(state, ran_last_iteration)
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        Slotted::<T, Op>::merge(into, other);
    }
}

/// The clause for anything else, whose state has the same form.
pub struct Unslotted<C>(pub(super) C);

impl<C: Clause> Clause for Unslotted<C> {
    type State = (C::State, ());
    type Partial = C::Partial;

    const MONOTONIC: bool = C::MONOTONIC;

    #[inline(always)]
    fn start(&self) -> Self::State {
        (self.0.start(), ())
    }

    #[inline(always)]
    fn finish(&self, (state, ()): Self::State, ran_last_iteration: bool) -> C::Partial {
        self.0.finish(state, ran_last_iteration)
    }

    #[inline(always)]
    fn merge(into: &mut C::Partial, other: C::Partial) {
        C::merge(into, other);
    }
}
