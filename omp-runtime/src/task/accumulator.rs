//! `in_reduction`: private copies that tasks pass on to the next task of the same thread.

use std::borrow::{Borrow, BorrowMut};
use std::marker::PhantomData;

use crossbeam_utils::CachePadded;
use smallvec::SmallVec;

use super::guarded::Guarded;
use crate::data::reduction::{Reduce, Reducer};
use crate::team::context;

type Shelf<C> = CachePadded<Guarded<Option<C>>>;

/// The private copies of a variable of type `T`.
pub struct Accumulator<T: Reduce<Op, Depth> + ?Sized, Op, Depth> {
    /// The identity, in the shape of the variable.
    pattern: Guarded<T::Copy>,
    /// The copies that no task has now, by thread.
    idle: SmallVec<[Shelf<T::Copy>; 1]>,
    types: PhantomData<fn(Op, Depth)>,
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth> Accumulator<T, Op, Depth> {
    /// Copies for the variable of `reducer`.
    pub fn new<E: ?Sized>(reducer: Reducer<'_, T, Op, Depth, E>) -> Self {
        let threads = if cfg!(omp_device) { 1 } else { context::with(|member| member.task_threads()) };
        let mut idle = SmallVec::from_buf([CachePadded::new(Guarded::new(None))]);
        if !cfg!(omp_device) {
            idle.resize_with(threads, || CachePadded::new(Guarded::new(None)));
        }
        Self { pattern: Guarded::new(reducer.identity()), idle, types: PhantomData }
    }

    /// A copy for the calling task.
    pub fn lease(&self) -> Lease<'_, T, Op, Depth> {
        let shelf = &self.idle[if cfg!(omp_device) { 0 } else { context::thread_num() % self.idle.len() }];
        let copy = shelf.enter().value().take();
        let fresh = || T::identity((*self.pattern.enter().value()).borrow());
        Lease { copy: Some(copy.unwrap_or_else(fresh)), shelf, types: PhantomData }
    }

    /// Has the copies added to `original` when the result is finished or dropped.
    pub fn fold_into<'f>(&'f self, original: &'f mut T) -> Folding<'f, T, Op, Depth> {
        Folding { accumulator: self, original, began_unwinding: !cfg!(omp_device) && std::thread::panicking() }
    }
}

/// See [`Accumulator::lease`].
pub struct Lease<'l, T: Reduce<Op, Depth> + ?Sized, Op, Depth> {
    copy: Option<T::Copy>,
    shelf: &'l Guarded<Option<T::Copy>>,
    types: PhantomData<fn(Op, Depth)>,
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth> Lease<'_, T, Op, Depth> {
    /// The variable, as the task sees it.
    #[inline]
    pub fn get(&mut self) -> &mut T {
        self.copy.as_mut().expect("the copy is taken only by `drop`").borrow_mut()
    }
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth> Drop for Lease<'_, T, Op, Depth> {
    fn drop(&mut self) {
        // A task that ran on this thread meanwhile has left a copy of its own.
        match (self.shelf.enter().value(), self.copy.take()) {
            (Some(other), Some(copy)) => T::combine(other.borrow_mut(), copy),
            (shelf, copy) => *shelf = copy,
        }
    }
}

/// See [`Accumulator::fold_into`].
pub struct Folding<'f, T: Reduce<Op, Depth> + ?Sized, Op, Depth> {
    accumulator: &'f Accumulator<T, Op, Depth>,
    original: &'f mut T,
    began_unwinding: bool,
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth> Folding<'_, T, Op, Depth> {
    /// The variable, without what the tasks have added.
    #[inline]
    pub fn original(&mut self) -> &mut T {
        self.original
    }

    /// Adds the copies.
    pub fn finish(mut self) {
        self.fold();
    }

    fn fold(&mut self) {
        let copies = self.accumulator.idle.iter().filter_map(|shelf| shelf.enter().value().take());
        copies.for_each(|copy| self.original.combine(copy));
    }
}

impl<T: Reduce<Op, Depth> + ?Sized, Op, Depth> Drop for Folding<'_, T, Op, Depth> {
    /// After a panic the variable keeps the value that it had, as in a loop.
    fn drop(&mut self) {
        if cfg!(omp_device) || self.began_unwinding || !std::thread::panicking() {
            self.fold();
        }
    }
}
