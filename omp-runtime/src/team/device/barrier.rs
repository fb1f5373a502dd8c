//! The barrier, and what rides on it.

use std::mem::{ManuallyDrop, needs_drop};
use std::ops::Range;

use crate::control::LEDGERS;
use crate::fault::{Fault, raise};
use crate::inside::gpu::{self, PerTeam};
use crate::inside::{collective, fork};
use crate::site::Site;
use crate::team::workshare::Workshare;
use crate::team::{Claim, Fingerprint, Member, SharedTable, Tenure};

/// What thread 0 has met, in alternate epochs.
#[unsafe(link_section = ".omp_team")]
static TRAILS: PerTeam<[u64; 2]> = PerTeam::new();

#[unsafe(link_section = ".omp_team")]
static WORKSHARE: PerTeam<Workshare> = PerTeam::new();

impl Member {
    #[inline(always)]
    fn threads(&self) -> u32 {
        self.size() as u32
    }

    /// Whether all who share the work are proven to make the same calls of [`Self::expect_alike`].
    #[inline(always)]
    pub(in crate::team) fn is_proven_alike(&self) -> bool {
        if self.is_league() { gpu::teams_agree() } else { gpu::threads_agree() }
    }

    /// Gives the pass a step of this thread's record of a place. If all take the same steps, their records are equal,
    /// so that each shows any conflict and no claim is needed.
    #[inline(always)]
    pub(in crate::team) fn expect_alike(&self, claim: &Claim, [flags, guard]: [u64; 2]) {
        if self.has_peers() && self.is_proven_alike() {
            let place = std::ptr::from_ref(claim).cast();
            if self.is_league() {
                gpu::alike_in_teams(place, flags, guard);
            } else {
                gpu::alike_in_threads(place, flags, guard);
            }
        }
    }

    /// Waits for the team, and fails unless this thread has the same `history` as thread 0. Another barrier, or a new
    /// epoch, must come before the next call.
    #[inline(always)]
    pub(super) fn agree(&self, site: &'static Site, history: Fingerprint) {
        if gpu::threads_agree() {
            gpu::alike_in_threads(std::ptr::null(), history.word(), 0);
            return fork::wait(self.threads());
        }
        let word = TRAILS.get().cast::<u64>().wrapping_add(self.epoch.get() as usize % 2);
        // SAFETY: barriers part the write from the reads on both sides.
        unsafe {
            if self.number() == 0 {
                word.write(history.word());
            }
            if !fork::barrier(self.threads()) || word.read() != history.word() {
                raise(site, "", Fault::ConstructsDiffer);
            }
        }
    }

    /// The wait at a barrier of several threads. See [`Self::reduce`].
    #[inline(always)]
    pub(in crate::team) fn gather<T, F: FnOnce(T)>(
        &self,
        site: &'static Site,
        value: T,
        merge: impl Fn(&mut T, T),
        finish: F,
    ) {
        if self.is_league() {
            raise(site, "", Fault::TeamsCannotWait);
        }
        self.agree(site, self.trail().and_site(site));
        if size_of::<T>() + size_of::<F>() != 0 {
            // SAFETY: the threads that go on have agreed on the construct and on the type.
            unsafe { collective::reduce_team(self.threads(), value, merge) }.map(finish);
            fork::wait(self.threads());
        }
    }

    /// Calls `read` on every thread with the `value` of thread 0, just after a barrier at which they agreed on its type.
    #[inline(always)]
    pub(in crate::team) fn read_from_first<T: Sync, R>(&self, value: Option<T>, read: impl FnOnce(&T) -> R) -> R {
        // SAFETY: the threads have agreed, and only thread 0 drops its copy of the bits, after all have read theirs.
        unsafe {
            let mut copy = collective::broadcast(self.threads(), value);
            let result = read(&copy);
            if needs_drop::<T>() {
                fork::wait(self.threads());
                if self.number() == 0 {
                    ManuallyDrop::drop(&mut copy);
                }
            }
            result
        }
    }

    /// A clone for every thread of what thread 0 builds, at the start of the construct that `construct` describes.
    #[inline]
    pub(crate) fn build_once<T: Clone + Sync>(
        &self,
        site: &'static Site,
        construct: Fingerprint,
        build: impl FnOnce() -> T,
    ) -> T {
        if !self.has_peers() {
            return build();
        }
        self.agree(site, construct);
        self.read_from_first((self.number() == 0).then(build), T::clone)
    }

    /// A team has one slot, which it clears between two barriers at the start of the construct. A league has none.
    #[inline]
    pub(in crate::team) fn only_workshare(&self, site: &'static Site, construct: Fingerprint) -> Option<&Workshare> {
        (self.has_peers() && !self.is_league()).then(|| {
            self.agree(site, construct);
            // SAFETY: every thread has left the last construct, and waits until the slot is ready.
            unsafe {
                if self.number() == 0 {
                    WORKSHARE.get().write(Workshare::default());
                }
                fork::wait(self.threads());
                &*WORKSHARE.get()
            }
        })
    }

    /// A team's record of place `number`. The ledger is in the control block, since no team can see another's.
    #[inline(always)]
    pub(crate) fn league_tenure(name: &'static str, home: Range<usize>, number: usize) -> Tenure {
        const { assert!(size_of::<(Claim, SharedTable)>() <= size_of::<[u64; 6]>()) };
        assert!(number < LEDGERS, "the body of `teams` writes more than 16 places; gather some in a struct");
        if !gpu::teams_agree() || gpu::has_heap() {
            gpu::note_claims();
        }
        // SAFETY: the control block is valid throughout a launch, and zeros are a valid start for both parts.
        unsafe {
            let (claim, table) = &*(&raw const (*gpu::control()).ledgers[number]).cast::<(Claim, SharedTable)>();
            let mut tenure = Tenure::new(name, claim, table);
            tenure.home = home;
            tenure
        }
    }
}
