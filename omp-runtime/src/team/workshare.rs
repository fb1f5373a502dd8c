//! The state that a team shares for one worksharing construct.
//!
//! There are two banks of slots, used in alternate epochs. A bank is cleared in the epoch after its use, so a barrier
//! stands between its use and the clearing, and another between that and its next use. Each thread clears its own
//! part, after a region's last epoch at the start of the next region. Only a change of size leaves it all to thread 0.

use std::any::Any;

use crossbeam_utils::CachePadded;

use super::fingerprint::Fingerprint;
use super::member::Member;
use crate::fault::Fault;
use crate::site::Site;
use crate::sync::atomic::{AtomicU64, Ordering};
use crate::sync::{Mutex, lock};

/// How many constructs with shared state may follow each other under `nowait` before a barrier is added.
const SLOTS: usize = 16;

#[derive(Default)]
pub(super) struct Banks<T>([CachePadded<[T; SLOTS]>; 2]);

impl<T> Banks<T> {
    #[inline]
    pub(super) fn of(&self, epoch: u64) -> &[T; SLOTS] {
        &self.0[(epoch % 2) as usize]
    }
}

/// How far the threads have got with one loop. All counters start from zero.
#[derive(Default)]
pub struct Progress {
    /// How much of the loop has been handed out.
    pub(crate) taken: AtomicU64,
    /// The iteration whose `ordered` block is next.
    pub(crate) turn: AtomicU64,
    /// The complement of the first iteration that need not start.
    cutoff: AtomicU64,
}

impl Progress {
    /// Spares the iterations from `index` on.
    #[inline]
    pub(crate) fn cut_off(&self, index: u64) {
        self.cutoff.fetch_max(!index, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn is_cut_off(&self, index: u64) -> bool {
        let cutoff = self.cutoff.load(Ordering::Relaxed);
        if cutoff != 0 {
            std::hint::cold_path();
            return index >= !cutoff;
        }
        false
    }
}

/// The slot of one construct.
#[derive(Default)]
pub(crate) struct Workshare {
    construct: AtomicU64,
    pub(crate) progress: Progress,
    table: Mutex<Option<std::sync::Arc<dyn Any + Send + Sync>>>,
}

impl Workshare {
    /// The construct's table, which the first thread to ask builds.
    pub(crate) fn table<T: Any + Send + Sync>(&self, build: impl FnOnce() -> T) -> std::sync::Arc<T> {
        let table = lock(&self.table).get_or_insert_with(|| std::sync::Arc::new(build())).clone();
        table.downcast().expect("the team agreed on the construct")
    }

    fn clear(&self) {
        for word in [&self.construct, &self.progress.taken, &self.progress.turn, &self.progress.cutoff] {
            word.store(0, Ordering::Relaxed);
        }
        *lock(&self.table) = None;
    }
}

impl Member {
    /// Adds a barrier if this epoch lacks the two slots that a construct may need. It comes before a construct claims any place.
    #[inline]
    pub(super) fn make_room(&self, site: &'static Site) {
        if !cfg!(omp_device) && self.slots_used.get() + 2 > SLOTS {
            self.added_barrier(site);
        }
    }

    /// The slot of the construct that `construct` describes, and its number. `None` if the thread works alone.
    pub(crate) fn workshare(&self, site: &'static Site, construct: Fingerprint) -> Option<(&Workshare, usize)> {
        #[cfg(omp_device)]
        return self.only_workshare(site, construct).map(|workshare| (workshare, 0));
        let slot = self.slots_used.get();
        let workshare = &self.team()?.workshares.of(self.epoch.get())[slot];
        self.slots_used.set(slot + 1);
        let (mine, agreed) = (construct.word(), &workshare.construct);
        if agreed.load(Ordering::Relaxed) != mine
            && agreed.compare_exchange(0, mine, Ordering::Relaxed, Ordering::Relaxed).is_err_and(|other| other != mine)
        {
            self.give_up(site, "", Fault::ConstructsDiffer);
        }
        Some((workshare, slot))
    }

    /// The slot of a loop that is all of its region, so that the threads need not compare their constructs.
    #[inline]
    pub(crate) fn only_slot(&self) -> Option<usize> {
        self.team().map(|_| self.slots_used.replace(self.slots_used.get() + 1))
    }

    /// The word in which `thread` keeps its remaining chunks of the loop in `slot`.
    #[inline]
    pub(crate) fn backlog(&self, thread: usize, slot: usize) -> &AtomicU64 {
        &self.seats()[thread].backlog.of(self.epoch.get())[slot]
    }

    /// Whether this thread runs its next `single`. Around a `nowait` that is the first to arrive. Elsewhere the threads
    /// come together, and it is thread 0, which needs no word with the others and has the block's data in its cache.
    #[inline]
    pub(crate) fn elect(&self, is_nowait: bool) -> bool {
        let Some(team) = self.team().filter(|_| is_nowait || self.barrier_dropped.get()) else {
            return !self.has_peers() || self.number() == 0;
        };
        let met = self.singles_met.replace(self.singles_met.get() + 1);
        // A thread that unwound before an election must not share a guard with those that held it.
        self.record(met);
        team.singles.load(Ordering::Relaxed) == met
            && team.singles.compare_exchange(met, met + 1, Ordering::Relaxed, Ordering::Relaxed).is_ok()
    }

    /// Clears this thread's part of the slots that the previous epoch used.
    #[inline]
    pub(super) fn clear_slots(&self) {
        if let Some(team) = self.team() {
            team.clear_slots(&self.seats()[self.number()], self.number(), self.epoch.get() - 1, self.slots_used.take());
        }
    }
}

impl super::seat::Team {
    #[inline]
    pub(super) fn clear_slots(&self, seat: &super::seat::Seat, thread: usize, epoch: u64, used: usize) {
        for slot in 0..used.min(SLOTS) {
            seat.backlog.of(epoch)[slot].store(0, Ordering::Relaxed);
            if thread == 0 {
                self.workshares.of(epoch)[slot].clear();
            }
        }
    }
}
