//! Loops that start their own threads, and `simd`, which starts none.

use std::iter::once;
use std::ops::Range;

use crossbeam_utils::CachePadded;

use super::league::{self, Distributed};
use super::team_loop::{Chunks, Share};
use super::{Captures, Driver, Flow, Iteration, Job, Manner, Outcome, ParallelFor, TeamLoop, TeamsLoop, Worker};
use crate::data::Clause;
use crate::env::{MAX_THREADS, ScheduleKind};
use crate::space::Space;
use crate::team::{Fork, Member, Progress};

/// `distribute_parallel_for`, as the leader of one team meets it.
pub struct DistributeParallelFor<'a>(pub TeamLoop<'a>, pub ParallelFor);

/// `simd`. With `NESTED` it lies in another loop, whose copies have chosen the vector instructions.
pub struct Simd<const NESTED: bool>;

/// Whether no length of a `simd` loop is worth a call to a copy with wider vectors.
const fn stays_in_place<C: Clause>(is_nested: bool) -> bool {
    is_nested || cfg!(omp_device) || C::SHORT == u64::MAX
}

/// A loop that several threads can run.
struct Shared<E, C, S, B, const STOPS: bool> {
    job: Job<E, C, STOPS>,
    space: S,
    body: B,
}

/// What one thread does with its chunks.
pub(super) trait Work<R>: Sync {
    /// # Safety
    /// As for [`Job::run_share`].
    unsafe fn run(&self, worker: Worker, progress: &Progress, chunks: &mut Chunks<'_>) -> R;
}

impl<E, C, S, B, X, const STOPS: bool> Work<Outcome<C::Partial, X>> for Shared<E, C, S, B, STOPS>
where
    E: Captures + Sync,
    C: Clause + Sync,
    S: Space + Sync,
    B: Fn(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X> + Sync,
{
    #[cfg_attr(omp_device, inline(always))]
    unsafe fn run(&self, worker: Worker, progress: &Progress, chunks: &mut Chunks<'_>) -> Outcome<C::Partial, X> {
        // SAFETY: the caller's promise.
        unsafe { self.job.run_share(&self.space, worker, progress, chunks, super::inlined(&self.body)) }
    }
}

/// A loop that cannot be left. On a device, even an exit that cannot exist would be shuffled from thread to thread.
#[cfg(omp_device)]
struct Unbroken<'a, W, X>(&'a W, std::marker::PhantomData<fn(X)>);

#[cfg(omp_device)]
impl<P, X, W: Work<Outcome<P, X>>> Work<P> for Unbroken<'_, W, X> {
    #[inline(always)]
    unsafe fn run(&self, worker: Worker, progress: &Progress, chunks: &mut Chunks<'_>) -> P {
        // SAFETY: the caller's promise.
        unsafe { self.0.run(worker, progress, chunks) }.partial
    }
}

impl<E, C, S, B, X, const STOPS: bool> Shared<E, C, S, B, STOPS>
where
    E: Captures + Sync,
    C: Clause<Partial: Send> + Sync,
    S: Space + Sync,
    B: Fn(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X> + Sync,
    X: Send,
{
    /// Runs `iterations` on a new team, which is number `team` of its league.
    ///
    /// # Safety
    /// No one else runs those iterations, or has that number.
    #[inline(always)]
    unsafe fn fork(&self, how: ParallelFor, iterations: Range<u64>, team: usize) -> Outcome<C::Partial, X> {
        let (manner, part) = (&self.job.manner, (iterations, team));
        #[cfg(omp_device)]
        if !STOPS {
            // SAFETY: the caller's promise.
            let partial = unsafe { fork_team(manner, how, part, &Unbroken(self, Default::default()), C::merge) };
            return Outcome { partial, exit: None };
        }
        let work = self;
        #[cfg(not(omp_device))]
        let work: &dyn Work<_> = work;
        let how = ParallelFor { policy: how.policy.in_order_if(self.job.is_monotonic()), ..how };
        // SAFETY: the caller's promise.
        unsafe { fork_team(manner, how, part, work, Outcome::merge::<C>) }
    }
}

impl<E, C, S, B, X, const STOPS: bool> Distributed<Outcome<C::Partial, X>> for Shared<E, C, S, B, STOPS>
where
    E: Captures + Sync,
    C: Clause<Partial: Send> + Sync,
    S: Space + Sync,
    B: Fn(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X> + Sync,
    X: Send,
{
    #[inline(always)]
    fn manner(&self) -> &Manner {
        &self.job.manner
    }

    #[inline(always)]
    fn count(&self) -> u64 {
        self.space.count()
    }

    #[inline(always)]
    fn nothing(&self) -> Outcome<C::Partial, X> {
        Outcome { partial: self.job.clauses.finish(self.job.clauses.start(), false), exit: None }
    }

    #[inline(always)]
    fn merge(&self) -> fn(&mut Outcome<C::Partial, X>, Outcome<C::Partial, X>) {
        Outcome::merge::<C>
    }

    #[inline(always)]
    unsafe fn fork_for(&self, how: ParallelFor, iterations: Range<u64>, team: usize) -> Outcome<C::Partial, X> {
        // SAFETY: the caller's promise.
        unsafe { self.fork(how, iterations, team) }
    }
}

/// Calls `work` on each thread of a new team, with its chunks of `iterations`.
///
/// All loops with one type of result share a copy of this, which halves the time that a loop takes to build.
///
/// # Safety
/// As for [`Shared::fork`].
#[cfg_attr(omp_device, inline(always))]
#[cfg_attr(not(omp_device), inline(never))]
pub(super) unsafe fn fork_team<R: Send, W: Work<R> + ?Sized>(
    manner: &Manner,
    ParallelFor { request, policy }: ParallelFor,
    (iterations, team): (Range<u64>, usize),
    work: &W,
    merge: fn(&mut R, R),
) -> R {
    let (site, progress) = (manner.site, &*CachePadded::<Progress>::default());
    // SAFETY: the fork is run below.
    let fork = unsafe { if manner.waits { Fork::parallel(site, request) } else { Fork::independent(site, request) } };
    let steals = policy.is_dynamic() && policy.kind == ScheduleKind::Dynamic && !policy.monotonic;
    #[cfg(not(omp_device))]
    let (fork, trial) = {
        let may_balance = policy.may_balance() && fork.size() > 1;
        let trial = may_balance.then(|| super::balance::Trial::begin(site, iterations.end - iterations.start));
        (fork.warming(crate::team::Warm::of(work)), trial)
    };
    #[cfg(not(omp_device))]
    let steals = steals || trial.as_ref().is_some_and(|trial| trial.was_long);
    let share = move |member: &Member| {
        let slot = if steals { member.only_slot() } else { None };
        let id = (team * MAX_THREADS + member.number()) as u32;
        let worker = Worker { id, ..Worker::thread(member.number()) };
        let share = Share { member, iterations: iterations.clone(), policy, progress, slot };
        // SAFETY: the dispatchers of a team give each iteration to one thread.
        share.run(manner, |chunks| unsafe { work.run(worker, progress, chunks) })
    };
    let result = fork.run(share, merge).expect("a loop's body cannot cancel its region");
    #[cfg(not(omp_device))]
    trial.into_iter().for_each(super::balance::Trial::end);
    result
}

macro_rules! forking_drivers {
    ($($driver:ty => |$this:ident, $shared:ident| $drive:expr;)*) => {$(
        impl<Item, E, C, B, X> Driver<Item, E, C, B, X> for $driver
        where
            E: Captures + Sync,
            C: Clause<Partial: Send> + Sync,
            B: Fn(Iteration<'_>, Item, E, &mut C::State) -> Flow<X> + Sync,
            X: Send,
        {
            #[inline(always)]
            fn drive<S: Space<Item = Item> + Sync, const STOPS: bool>(
                self,
                job: Job<E, C, STOPS>,
                space: S,
                body: B,
            ) -> Outcome<C::Partial, X> {
                let ($this, $shared) = (self, Shared { job, space, body });
                $drive
            }
        }
    )*};
}
forking_drivers! {
    // SAFETY: this is the only team.
    ParallelFor => |how, shared| unsafe { shared.fork(how, 0..shared.space.count(), 0) };
    // SAFETY: each leader has a space of its own. Where they cut up one place, their claims show that they agree.
    DistributeParallelFor<'_> => |how, shared| unsafe { league::distribute(&shared, how.0.member, how.0.policy, how.1) };
    TeamsLoop => |how, shared| {
        #[cfg(omp_device)]
        return super::device::run_grid(&how, &shared.job, &shared.space, &shared.body);
        #[cfg(not(omp_device))]
        league::run_league(&shared, &how)
    };
}

impl<Item, E: Captures, C: Clause, B, X, const NESTED: bool> Driver<Item, E, C, B, X> for Simd<NESTED>
where
    B: FnMut(Iteration<'_>, Item, E, &mut C::State) -> Flow<X>,
{
    #[inline(always)]
    fn drive<S: Space<Item = Item> + Sync, const STOPS: bool>(
        self,
        job: Job<E, C, STOPS>,
        space: S,
        body: B,
    ) -> Outcome<C::Partial, X> {
        let chunk = once(0..space.count()).filter(|chunk| !chunk.is_empty());
        let (worker, progress) = (Worker::thread(0), &Progress::default());
        if job.is_proven() && (const { stays_in_place::<C>(NESTED) } || space.count() < C::SHORT) {
            // SAFETY: there is one chunk.
            return unsafe { job.run_in_place(&space, worker, progress, chunk, body) };
        }
        // A call needs these in memory, and the move keeps the stores for that off the path above.
        let moved = (job, space);
        // SAFETY: there is one chunk.
        unsafe {
            if const { stays_in_place::<C>(NESTED) } {
                moved.0.run_called(&moved.1, worker, progress, chunk, body)
            } else {
                moved.0.run_share(&moved.1, worker, progress, chunk, body)
            }
        }
    }
}
