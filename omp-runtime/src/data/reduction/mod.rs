//! `reduction`: private copies that are combined, whole or element by element.

mod in_order;
mod lanes;
pub mod operators;
mod scan;
mod section;
mod shape;
mod slots;
mod terms;

use std::borrow::BorrowMut;
use std::marker::PhantomData;

pub use in_order::{InOrder, Kept};
#[cfg(not(omp_device))]
pub(crate) use lanes::Laned;
pub use lanes::Unlaned;
pub use operators::{Operator, Reduction};
pub use scan::{Prefixes, ScanInput};
pub use section::Section;
pub use shape::{Each, Peeled, Reduce, Whole};
pub use slots::{Slots, has_slots};
pub use terms::Terms;

use super::{Clause, Commit, Private};
use crate::space::Iteration;

/// The clause for one variable of type `T`, whose elements of type `E` lie as deep as `Depth` says.
pub struct Reducer<'a, T: ?Sized, Op, Depth, E: ?Sized> {
    original: &'a T,
    types: PhantomData<fn(Op, Depth, &E)>,
}

impl<'a, T: ?Sized, Op> Reducer<'a, T, Op, Whole, T> {
    /// Reduces the variable as a whole. Each call of `peel` then goes one level into its arrays.
    #[inline(always)]
    pub fn new(original: &'a T, _: Op) -> Self {
        Self { original, types: PhantomData }
    }
}

impl<'a, T: Reduce<Op, Depth> + ?Sized, Op, Depth> Reducer<'a, T, Op, Depth, ()> {
    /// Reduces the variable at the one depth where `Op` applies.
    #[inline(always)]
    pub fn inferred(original: &'a T, _: Op) -> Self {
        Self { original, types: PhantomData }
    }
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth, E: ?Sized> Reducer<'_, T, Op, Depth, E> {
    /// A copy that holds the identity.
    #[inline(always)]
    pub(crate) fn identity(&self) -> T::Copy {
        self.original.identity()
    }
}

/// A private copy of a `T`, or the combination of several.
pub struct Total<T: Reduce<Op, Depth> + ?Sized, Op, Depth>(T::Copy, PhantomData<fn(Op, Depth)>);

impl<T: Reduce<Op, Depth, Copy: Clone> + ?Sized, Op, Depth> Clone for Total<T, Op, Depth> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth> Private for Total<T, Op, Depth> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, _: Iteration<'_>) -> &mut T {
        self.0.borrow_mut()
    }
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth> Commit<T> for Total<T, Op, Depth> {
    #[inline(always)]
    fn commit(self, original: &mut T) {
        original.combine(self.0);
    }
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth, E: ?Sized> Clause for Reducer<'_, T, Op, Depth, E> {
    type State = Total<T, Op, Depth>;
    type Partial = Total<T, Op, Depth>;

    const MONOTONIC: bool = T::MONOTONIC;

    #[inline(always)]
    fn start(&self) -> Self::State {
        Total(self.original.identity(), PhantomData)
    }

    #[inline(always)]
    fn finish(&self, state: Self::State, _: bool) -> Self::Partial {
        state
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, mut other: Self::Partial) {
        T::fetch(&mut other.0);
        other.commit(into.0.borrow_mut());
    }
}
