//! One thread's share of a loop, and the copies of the loop that are built to run it.

use std::ops::Range;

use super::chunks::run_chunks;
#[cfg(all(target_arch = "x86_64", not(omp_device)))]
use super::width::Appetite;
use super::width::Width;
use super::{Captures, Flow, Iteration, Job, Manner, Outcome, Worker};
use crate::data::Clause;
use crate::space::{NO_LANE, Space};
use crate::team::Progress;

/// A copy of the loop for windows that are proven apart. [`Captures`] says why the arrays are parameters. rustc gives each
/// module a codegen unit, so the copies are optimised in parallel.
macro_rules! proven_copy {
    ($(#[$attribute:meta])* $name:ident) => {
        mod $name {
            use super::{Captures, Clause, Flow, Iteration, Job, Outcome, Progress, Range, Space, Worker, run_chunks};

            $(#[$attribute])*
            #[expect(clippy::too_many_arguments)]
            pub(super) unsafe fn run<E: Captures, C: Clause, const STOPS: bool, S: Space, X>(
                job: &Job<E, C, STOPS>,
                space: &S,
                worker: Worker,
                progress: &Progress,
                mut chunks: impl Iterator<Item = Range<u64>>,
                mut body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
                a: E::A, b: E::B, c: E::C, d: E::D, e: E::E, f: E::F, g: E::G, h: E::H,
            ) -> Outcome<C::Partial, X> {
                let (first, env) = (job.first(worker, progress).proven(), job.env.with((a, b, c, d, e, f, g, h)));
                // SAFETY: the contract of `run_share`.
                unsafe { run_chunks::<STOPS, _, _, _, _>(&job.clauses, space, first, env, &mut chunks, &mut body) }
            }
        }
    };
}

#[cfg(all(target_arch = "x86_64", not(omp_device)))]
proven_copy! {
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
    #[inline(never)]
    wide
}

proven_copy! {
    #[cfg_attr(all(target_arch = "x86_64", not(omp_device)), target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
    #[cfg_attr(omp_device, inline(always))]
    #[cfg_attr(not(omp_device), inline(never))]
    usual
}

impl<E: Captures, C: Clause, const STOPS: bool> Job<E, C, STOPS> {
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
        // After a call they would be loaded again, in pieces that stall the CPU.
        let (a, b, c, d, e, f, g, h) = self.env.arrays();
        let width = if self.is_proven() { Width::best() } else { Width::Narrow };
        if matches!(width, Width::Narrow) {
            // SAFETY: the caller's promise.
            return unsafe { self.run_called(space, worker, progress, chunks, body) };
        }
        let copy = usual::run;
        // Arrays are seldom aligned to 64 bytes, so on most CPUs a loop that only streams through them is faster with AVX2.
        #[cfg(all(target_arch = "x86_64", not(omp_device)))]
        let copy = match width {
            Width::Wide if const { C::WIDEST || E::Appetite::COMPUTES } => wide::run,
            Width::Full if const { C::WIDEST || E::Appetite::COMPUTES || E::Appetite::STREAMS } => wide::run,
            _ => copy,
        };
        // SAFETY: the caller's promise, and the CPU has the features of its copy.
        unsafe { copy(self, space, worker, progress, chunks, body, a, b, c, d, e, f, g, h) }
    }

    /// [`Self::run_share`] with the vector instructions of the caller, and no call.
    ///
    /// # Safety
    /// As for [`Self::run_share`], and the loop [is proven](Self::is_proven).
    #[inline(always)]
    pub(super) unsafe fn run_in_place<S: Space, X>(
        &self,
        space: &S,
        worker: Worker,
        progress: &Progress,
        mut chunks: impl Iterator<Item = Range<u64>>,
        mut body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        let first = self.first(worker, progress).proven();
        // SAFETY: the caller's promise.
        unsafe { run_chunks::<STOPS, _, _, _, _>(&self.clauses, space, first, self.env, &mut chunks, &mut body) }
    }

    #[inline(always)]
    pub(super) fn is_proven(&self) -> bool {
        !self.manner.tracked && self.manner.covered
    }

    #[inline(always)]
    fn first<'a>(&self, worker: Worker, progress: &'a Progress) -> Iteration<'a> {
        let Manner { tracked, covered, .. } = self.manner;
        Iteration {
            index: 0,
            worker,
            tracked,
            covered,
            is_inside: false,
            lane: NO_LANE,
            opened_lanes: 0,
            progress: STOPS.then_some(progress),
        }
    }

    /// [`Self::run_share`] with every check.
    ///
    /// # Safety
    /// As for [`Self::run_share`].
    #[inline(always)]
    pub(super) unsafe fn run_called<S: Space, X>(
        &self,
        space: &S,
        worker: Worker,
        progress: &Progress,
        chunks: impl Iterator<Item = Range<u64>>,
        body: impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    ) -> Outcome<C::Partial, X> {
        let body = &mut (body, &self.env);
        #[cfg(not(omp_device))]
        let body: &mut dyn Body<S::Item, C::State, X> = body;
        let first = Iteration { covered: false, ..self.first(worker, progress) };
        // SAFETY: the contract of `run_share`.
        unsafe { run_general::<STOPS, _, _, _, _, _>(&self.clauses, space, first, chunks, body) }
    }
}

/// Few programs run this copy, so it calls the body, and loops with the same clauses and space share it.
///
/// # Safety
/// As for [`Job::run_share`].
#[cfg_attr(omp_device, inline(always))]
#[cfg_attr(not(omp_device), inline(never))]
pub(super) unsafe fn run_general<const STOPS: bool, C: Clause, S: Space, X, I, B>(
    clauses: &C,
    space: &S,
    first: Iteration<'_>,
    mut chunks: I,
    body: &mut B,
) -> Outcome<C::Partial, X>
where
    I: Iterator<Item = Range<u64>>,
    B: Body<S::Item, C::State, X> + ?Sized,
{
    let mut body = as_body(
        #[inline(always)]
        |iteration, item, (), state| body.run(iteration, item, state),
    );
    // SAFETY: the caller's promise.
    unsafe { run_chunks::<STOPS, _, _, _, _>(clauses, space, first, (), &mut chunks, &mut body) }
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

/// A loop's body and its captures behind a pointer. Unlike `dyn FnMut`, it needs no shim, which would be one more copy of
/// the body.
pub(super) trait Body<Item, S, X> {
    fn run(&mut self, iteration: Iteration<'_>, item: Item, state: &mut S) -> Flow<X>;
}

impl<Item, E: Captures, S, X, B: FnMut(Iteration<'_>, Item, E, &mut S) -> Flow<X>> Body<Item, S, X> for (B, &E) {
    #[cfg_attr(omp_device, inline(always))]
    fn run(&mut self, iteration: Iteration<'_>, item: Item, state: &mut S) -> Flow<X> {
        self.0(iteration, item, *self.1, state)
    }
}
