//! One thread's share of a loop.

use std::ops::{ControlFlow, Range};

use super::Flow;
use super::width::Width;
use crate::data::Clause;
use crate::site::Site;
use crate::space::{NO_LANE, Source, Space, SpaceUser};
use crate::team::Progress;

/// One of those that run the chunks of a loop.
#[derive(Clone, Copy)]
pub struct Worker {
    /// A number that no other has, among those that run the loop at the same time.
    pub id: u32,
    /// The thread's number in its team.
    pub thread: u32,
}

impl Worker {
    /// Thread `number` of a team.
    #[inline(always)]
    pub fn thread(number: usize) -> Self {
        Self { id: number as u32, thread: number as u32 }
    }
}

/// What a loop's body is told about the iteration. In the fast copy of the loop the two flags are constants.
#[derive(Clone, Copy)]
pub struct Iteration<'a> {
    /// The iteration's number, from zero.
    pub index: u64,
    /// Who runs it.
    pub worker: Worker,
    /// See [`Manner::tracked`].
    pub tracked: bool,
    /// See [`Manner::covered`].
    pub covered: bool,
    pub(crate) lane: usize,
    progress: Option<&'a Progress>,
}

impl Iteration<'_> {
    /// Stands for an iteration in the block that thread `number` runs.
    #[inline(always)]
    pub fn of_thread(number: usize) -> Self {
        let worker = Worker::thread(number);
        Self { index: number as u64, worker, tracked: true, covered: false, lane: NO_LANE, progress: None }
    }

    #[inline(always)]
    fn proven(self) -> Self {
        Self { tracked: false, covered: true, ..self }
    }

    /// Whether the loop was cancelled, or an earlier iteration has left it.
    #[inline(always)]
    pub fn is_cut_off(self) -> bool {
        self.progress.is_some_and(|progress| progress.is_cut_off(self.index))
    }
}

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
    fn leave(&mut self, exit: (u64, X)) {
        if self.exit.as_ref().is_none_or(|known| exit.0 < known.0) {
            self.exit = Some(exit);
        }
    }
}

/// A loop apart from its body and its iterations. With `STOPS`, the body may cancel or leave it.
pub struct Job<E, C, const STOPS: bool> {
    /// How it must be run.
    pub manner: Manner,
    /// What the body uses most. It is passed by value, so that LLVM sees that no store changes it.
    pub env: E,
    /// The data clauses.
    pub clauses: C,
}

/// Decides who runs which chunk of a loop.
pub trait Driver<Item, E, C: Clause, B, X> {
    /// Runs the chunks that are the caller's, or those of the threads that it starts.
    fn drive<S: Space<Item = Item> + Sync, const STOPS: bool>(
        self,
        job: &Job<E, C, STOPS>,
        space: &S,
        body: B,
    ) -> Outcome<C::Partial, X>;
}

impl<E: Copy, C: Clause, const STOPS: bool> Job<E, C, STOPS> {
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
        source.open(Drive { job: &self, driver, body, exit: std::marker::PhantomData })
    }

    /// Runs the loop, with a body that only the calling thread calls.
    #[inline(always)]
    pub fn run_own<S: Source, X, B, D>(self, source: S, driver: D, body: B) -> Outcome<C::Partial, X>
    where
        B: FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
        D: Driver<S::Item, E, C, B, X>,
    {
        source.open(Drive { job: &self, driver, body, exit: std::marker::PhantomData })
    }

    /// Runs `chunks` on the calling thread, with private copies of their own, in the best copy of the loop.
    ///
    /// # Safety
    /// The chunks lie in `space` and overlap no others, and no other thread runs the loop as the same `worker`.
    #[inline(always)]
    pub unsafe fn run_share<S: Space, X>(
        &self,
        space: &S,
        worker: Worker,
        progress: &Progress,
        chunks: impl Iterator<Item = Range<u64>>,
        body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        let first = self.first(worker, progress);
        // SAFETY: the caller's promise, and the CPU has the features of its copy.
        unsafe {
            // Arrays are seldom aligned to 64 bytes, so a loop that mostly moves data is faster with AVX2.
            #[cfg(all(target_arch = "x86_64", not(omp_device)))]
            if C::WIDEST && self.is_proven() && Width::best() == Width::Wide {
                return self.run_wide(space, first, chunks, body);
            }
            if self.is_proven() && Width::best() != Width::Narrow {
                self.run_fast(space, first, chunks, body)
            } else {
                self.run_called(space, first, chunks, body)
            }
        }
    }

    /// [`Self::run_share`] with the vector instructions of the caller, and no call.
    ///
    /// # Safety
    /// As for [`Self::run_share`].
    #[inline(always)]
    pub(super) unsafe fn run_in_place<S: Space, X>(
        &self,
        space: &S,
        worker: Worker,
        progress: &Progress,
        chunks: impl Iterator<Item = Range<u64>>,
        body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        let first = self.first(worker, progress);
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_proven() {
                self.run_chunks(space, first.proven(), chunks, body)
            } else {
                self.run_called(space, first, chunks, body)
            }
        }
    }

    #[inline(always)]
    fn is_proven(&self) -> bool {
        !self.manner.tracked && self.manner.covered
    }

    #[inline(always)]
    fn first<'a>(&self, worker: Worker, progress: &'a Progress) -> Iteration<'a> {
        let Manner { tracked, covered, .. } = self.manner;
        Iteration { index: 0, worker, tracked, covered, lane: NO_LANE, progress: STOPS.then_some(progress) }
    }

    #[inline(always)]
    unsafe fn run_called<S: Space, X>(
        &self,
        space: &S,
        first: Iteration<'_>,
        chunks: impl Iterator<Item = Range<u64>>,
        body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        let body = &mut { body };
        #[cfg(not(omp_device))]
        let body: &mut dyn Body<S::Item, E, C::State, X> = body;
        // SAFETY: the contract of `run_share`.
        unsafe { self.run_general(space, first, chunks, body) }
    }

    #[cfg(all(target_arch = "x86_64", not(omp_device)))]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
    #[inline(never)]
    unsafe fn run_wide<S: Space, X>(
        &self,
        space: &S,
        first: Iteration<'_>,
        chunks: impl Iterator<Item = Range<u64>>,
        body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        // SAFETY: the contract of `run_share`.
        unsafe { self.run_chunks(space, first.proven(), chunks, body) }
    }

    #[cfg_attr(
        all(target_arch = "x86_64", not(omp_device)),
        target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")
    )]
    #[cfg_attr(omp_device, inline(always))]
    #[cfg_attr(not(omp_device), inline(never))]
    unsafe fn run_fast<S: Space, X>(
        &self,
        space: &S,
        first: Iteration<'_>,
        chunks: impl Iterator<Item = Range<u64>>,
        body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        // SAFETY: the contract of `run_share`.
        unsafe { self.run_chunks(space, first.proven(), chunks, body) }
    }

    /// Few programs run this copy, so it calls the body, and loops of the same types share it. That halves a build.
    #[cfg_attr(omp_device, inline(always))]
    #[cfg_attr(not(omp_device), inline(never))]
    unsafe fn run_general<S: Space, X>(
        &self,
        space: &S,
        first: Iteration<'_>,
        chunks: impl Iterator<Item = Range<u64>>,
        body: &mut (impl Body<S::Item, E, C::State, X> + ?Sized),
    ) -> Outcome<C::Partial, X> {
        let body = as_body(
            #[inline(always)]
            |iteration, item, _, state| body.run(iteration, item, &self.env, state),
        );
        // SAFETY: the contract of `run_share`.
        unsafe { self.run_chunks(space, Iteration { covered: false, ..first }, chunks, body) }
    }

    #[inline(always)]
    unsafe fn run_chunks<S: Space, X>(
        &self,
        space: &S,
        first: Iteration<'_>,
        chunks: impl Iterator<Item = Range<u64>>,
        mut body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        let (env, mut state) = (self.env, self.clauses.start());
        let (mut stop, mut ran_last) = (Outcome { partial: (), exit: None }, false);
        for chunk in chunks {
            self.clauses.begin_chunk(&mut state, &chunk);
            let end = chunk.end;
            // SAFETY: the contract of `run_share`.
            let flow = unsafe {
                space.each::<C>(
                    chunk,
                    #[inline(always)]
                    |index, lane, item| {
                        let iteration = Iteration { index, lane, ..first };
                        if STOPS && iteration.is_cut_off() {
                            return ControlFlow::Break(());
                        }
                        let spared = match body(iteration, item, env, &mut state) {
                            Flow::Cancel if STOPS => 0,
                            Flow::Exit(value) if STOPS => {
                                stop.leave((index, value));
                                index
                            }
                            _ => return ControlFlow::Continue(()),
                        };
                        first.progress.inspect(|progress| progress.cut_off(spared));
                        ControlFlow::Break(())
                    },
                )
            };
            ran_last |= flow.is_continue() && end == space.count();
        }
        Outcome { partial: self.clauses.finish(state, ran_last), exit: stop.exit }
    }
}

/// `body` as a closure of its own. The standard `FnMut` for `&F` is not always inlined, and a body that is called stays
/// scalar.
#[inline(always)]
pub(crate) fn inlined<Item, E, S, X>(
    body: &impl Fn(Iteration<'_>, Item, E, &mut S) -> Flow<X>,
) -> impl Fn(Iteration<'_>, Item, E, &mut S) -> Flow<X> {
    #[inline(always)]
    move |iteration, item, env, state| (*body)(iteration, item, env, state)
}

/// Tells rustc that `body` takes any lifetimes.
#[inline(always)]
fn as_body<Item, E, S, X, B: FnMut(Iteration<'_>, Item, E, &mut S) -> Flow<X>>(body: B) -> B {
    body
}

/// A loop's body behind a pointer. Unlike `dyn FnMut`, it needs no shim, which would be one more copy of the body.
trait Body<Item, E, S, X> {
    fn run(&mut self, iteration: Iteration<'_>, item: Item, env: &E, state: &mut S) -> Flow<X>;
}

impl<Item, E: Copy, S, X, B: FnMut(Iteration<'_>, Item, E, &mut S) -> Flow<X>> Body<Item, E, S, X> for B {
    #[cfg_attr(omp_device, inline(always))]
    fn run(&mut self, iteration: Iteration<'_>, item: Item, env: &E, state: &mut S) -> Flow<X> {
        self(iteration, item, *env, state)
    }
}

struct Drive<'a, E, C, B, D, X, const STOPS: bool> {
    job: &'a Job<E, C, STOPS>,
    driver: D,
    body: B,
    exit: std::marker::PhantomData<X>,
}

impl<Item, E, C: Clause, B, X, D: Driver<Item, E, C, B, X>, const STOPS: bool> SpaceUser<Item>
    for Drive<'_, E, C, B, D, X, STOPS>
{
    type Output = Outcome<C::Partial, X>;

    #[inline(always)]
    fn use_space<S: Space<Item = Item> + Sync>(self, space: S) -> Self::Output {
        self.driver.drive(self.job, &space, self.body)
    }
}
