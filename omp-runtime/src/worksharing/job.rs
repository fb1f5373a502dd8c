//! A loop as the runtime sees it, and the drivers that run one.

use super::Captures;
use super::{Flow, Iteration};
use crate::data::Clause;
use crate::site::Site;
use crate::space::{Source, Space, SpaceUser};

/// How a loop must be run.
#[derive(Clone, Copy)]
pub struct Manner {
    /// The directive.
    pub site: &'static Site,
    /// Whether some windows could not be proven apart, so that their elements are checked one by one.
    pub tracked: bool,
    /// Whether the subscripts that the body may assume to be in bounds are so.
    pub covered: bool,
    /// Whether the loop has `ordered` blocks.
    pub ordered: bool,
    /// Whether its iterations wait for each other in any way.
    pub waits: bool,
    /// If not zero, the schedule deals in blocks of so many iterations, and each is a chunk of its own.
    pub grain: u64,
}

impl Manner {
    /// The grain of `order(reproducible)`, which depends on the loop alone. There are blocks for up to 256 threads.
    #[inline]
    pub fn reproducible_grain(iterations: u64) -> u64 {
        iterations.div_ceil(256).max(1)
    }
}

/// What some of a loop's iterations came to.
pub struct Outcome<P, X> {
    /// What the data clauses hand back.
    pub partial: P,
    /// The lowest iteration that left the function, and its value.
    pub exit: Option<(u64, X)>,
}

impl<P, X> Outcome<P, X> {
    /// Adds that of later threads.
    #[inline(always)]
    pub fn merge<C: Clause<Partial = P>>(&mut self, other: Self) {
        C::merge(&mut self.partial, other.partial);
        if let Some(exit) = other.exit {
            self.leave(exit);
        }
    }

    #[inline(always)]
    pub(super) fn leave(&mut self, exit: (u64, X)) {
        if self.exit.as_ref().is_none_or(|known| exit.0 < known.0) {
            self.exit = Some(exit);
        }
    }
}

/// A loop apart from its body and its iterations. With `STOPS`, the body may cancel or leave it.
pub struct Job<E, C, const STOPS: bool> {
    /// How it must be run.
    pub manner: Manner,
    /// See [`Captures`].
    pub env: E,
    /// The data clauses.
    pub clauses: C,
}

/// Decides who runs which chunk of a loop.
pub trait Driver<Item, E, C: Clause, B, X> {
    /// Runs the chunks that are the caller's, or those of the threads that it starts.
    fn drive<S: Space<Item = Item> + Sync, const STOPS: bool>(
        self,
        job: Job<E, C, STOPS>,
        space: S,
        body: B,
    ) -> Outcome<C::Partial, X>;
}

impl<E: Captures, C: Clause, const STOPS: bool> Job<E, C, STOPS> {
    /// Whether each thread must take its chunks in increasing order.
    #[inline(always)]
    pub fn is_monotonic(&self) -> bool {
        STOPS || C::MONOTONIC || self.manner.waits
    }

    /// Runs the loop, with a body that several threads call.
    #[inline(always)]
    pub fn run_shared<S: Source, X, B, D>(self, source: S, driver: D, body: B) -> Outcome<C::Partial, X>
    where
        B: Fn(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
        D: Driver<S::Item, E, C, B, X>,
    {
        source.open(Drive { job: self, driver, body, exit: std::marker::PhantomData })
    }

    /// Runs the loop, with a body that only the calling thread calls.
    #[inline(always)]
    pub fn run_own<S: Source, X, B, D>(self, source: S, driver: D, body: B) -> Outcome<C::Partial, X>
    where
        B: FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
        D: Driver<S::Item, E, C, B, X>,
    {
        source.open(Drive { job: self, driver, body, exit: std::marker::PhantomData })
    }
}

struct Drive<E, C, B, D, X, const STOPS: bool> {
    job: Job<E, C, STOPS>,
    driver: D,
    body: B,
    exit: std::marker::PhantomData<X>,
}

impl<Item, E, C: Clause, B, X, D: Driver<Item, E, C, B, X>, const STOPS: bool> SpaceUser<Item>
    for Drive<E, C, B, D, X, STOPS>
{
    type Output = Outcome<C::Partial, X>;

    #[inline(always)]
    fn use_space<S: Space<Item = Item> + Sync>(self, space: S) -> Self::Output {
        self.driver.drive(self.job, space, self.body)
    }
}
