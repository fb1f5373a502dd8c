//! Loops that the threads of an existing team, or the teams of a league, share.

use std::ops::Range;

#[cfg(omp_device)]
pub(super) use super::device::Chunks;
#[cfg(not(omp_device))]
pub(super) use super::dispatch::Dispatcher as Chunks;
use super::ordered::Turns;
use super::{Captures, Driver, Flow, Iteration, Job, Manner, Outcome, Outlived, Policy, Worker};
use crate::data::Clause;
use crate::site::Site;
use crate::space::{Source, Space};
use crate::team::{Fingerprint, Member, Progress};
use crate::trace;

/// `for_loop`, `sections` or `distribute`, as one thread meets it.
#[derive(Clone, Copy)]
pub struct TeamLoop<'a> {
    pub(super) member: &'a Member,
    pub(super) policy: Policy,
    fingerprint: Fingerprint,
}

impl<'a> TeamLoop<'a> {
    /// Follows `Member::begin`.
    #[inline]
    pub fn new(member: &'a Member, source: &impl Source, policy: Policy) -> Self {
        let fingerprint = policy.describe(source.fingerprint(member.trail()));
        member.record(fingerprint.word());
        Self { member, policy, fingerprint }
    }

    /// Threads that agree on this, and on the code, run each iteration once between them.
    #[inline]
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The team's one copy of a table for this loop.
    pub fn table<T: Send + Sync + 'static>(&self, site: &'static Site, build: impl FnOnce() -> T) -> std::sync::Arc<T> {
        #[cfg(omp_device)]
        return self.member.build_once(site, self.fingerprint, || build().into());
        match self.member.workshare(site, self.fingerprint) {
            Some((workshare, _)) => workshare.table(build),
            None => build().into(),
        }
    }
}

impl<Item, E: Captures, C: Clause, B, X> Driver<Item, E, C, B, X> for TeamLoop<'_>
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
        let Self { member, policy, fingerprint } = self;
        let policy = policy.in_order_if(job.is_monotonic());
        let shares_state = STOPS || policy.is_dynamic() || policy.may_balance() || job.manner.ordered;
        let workshare = if shares_state { member.workshare(job.manner.site, fingerprint) } else { None };
        if member.number() == 0 {
            trace::count_call(job.manner.site);
        }
        let own = Progress::default();
        let progress = workshare.map_or(&own, |(workshare, _)| &workshare.progress);
        let share = Share { member, iterations: 0..space.count(), policy, progress, slot: workshare.map(|w| w.1) };
        let worker = Worker::thread(member.number());
        // SAFETY: each thread has a space of its own. Where they cut up one place, their claims show that they agree.
        share.run(&job.manner, |chunks| unsafe { job.run_share(&space, worker, progress, chunks, body) })
    }
}

/// What one thread needs to take its chunks of `iterations`.
pub(super) struct Share<'a> {
    pub(super) member: &'a Member,
    pub(super) iterations: Range<u64>,
    pub(super) policy: Policy,
    pub(super) progress: &'a Progress,
    pub(super) slot: Option<usize>,
}

impl Share<'_> {
    /// Calls `work` with the chunks, as code that is apart from the team.
    #[inline(always)]
    pub(super) fn run<R>(self, manner: &Manner, work: impl FnOnce(&mut Chunks<'_>) -> R) -> R {
        let Self { member, iterations, policy, progress, slot } = self;
        let _enclosure = member.enclose(manner.site);
        let turns = Turns::new(member, progress, iterations.start);
        let turns = manner.ordered.then_some(&turns);
        let _published = Turns::publish(member, turns);
        #[cfg(omp_device)]
        return work(&mut Chunks::new(member, manner, iterations, policy, turns));
        #[cfg(not(omp_device))]
        work(&mut Chunks::new(member, manner, iterations, policy, progress, slot, turns))
    }
}

/// The barrier that ends a construct with results.
pub struct Conclusion<'a, 'env>(&'a Member, &'static Site, Outlived<'env>);

impl<'a, 'env> Conclusion<'a, 'env> {
    /// # Safety
    /// The parts of the results that `commit` does not return outlive the region.
    #[inline]
    pub unsafe fn new(member: &'a Member, site: &'static Site, outlived: Outlived<'env>) -> Self {
        Self(member, site, outlived)
    }

    /// While the team waits, one thread gives the total to `commit`, which writes the shared variables. Every thread
    /// then gets a clone of what that returns, for the private ones.
    #[inline]
    pub fn reach<P: Send, N: Clone + Send + Sync + 'env>(
        self,
        partial: P,
        merge: fn(&mut P, P),
        commit: impl FnOnce(P) -> N,
    ) -> N {
        // SAFETY: the contract of `new`, and the bound on `N`.
        unsafe { self.0.all_reduce(self.1, partial, merge, commit, N::clone) }
    }

    /// [`Self::reach`] where every variable is shared.
    #[inline]
    pub fn reach_shared<P: Send>(self, partial: P, merge: fn(&mut P, P), commit: impl FnOnce(P)) {
        // SAFETY: the contract of `new`.
        unsafe { self.0.reduce(self.1, partial, merge, commit) }
    }
}
