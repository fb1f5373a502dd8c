//! The barrier, with the reductions and broadcasts that ride on it.

use std::hash::Hash;

use super::member::Member;
use super::seat::FINISHED;
use super::tree;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::sync::atomic::{Ordering, fence};
use crate::trace::{self, Kind};

impl Member {
    /// Waits for the whole team.
    #[inline]
    pub fn barrier(&self, site: &'static Site) {
        if self.is_league() {
            raise(site, "", Fault::InsideTeams);
        }
        if self.number() == 0 {
            trace::count_call(site);
        }
        self.plain_barrier(site, Kind::Barrier);
    }

    /// Ends a worksharing construct, with a barrier if `wait`.
    #[inline]
    pub fn end(&self, site: &'static Site, wait: bool) {
        if wait { self.plain_barrier(site, Kind::Barrier) } else { self.barrier_dropped.set(true) }
    }

    /// A barrier that the program did not ask for, but needs.
    pub(crate) fn added_barrier(&self, site: &'static Site) {
        self.plain_barrier(site, Kind::AddedBarrier);
    }

    pub(super) fn plain_barrier(&self, site: &'static Site, kind: Kind) {
        if cfg!(omp_device) || !(2..=tree::FAN).contains(&self.seats().len()) {
            return self.synchronise(site, kind, (), |(), ()| (), |()| ());
        }
        self.end_epoch(site, || {
            let _span = trace::span(kind, site);
            self.meet_directly(site);
        });
    }

    /// The barrier of a team so small that each thread can watch all others. It takes one trip of a cache line, where
    /// gathering and releasing take two.
    #[inline]
    fn meet_directly(&self, site: &'static Site) {
        let (seats, me, epoch) = (self.seats(), self.number(), self.epoch.get());
        let fingerprint = self.trail.get().and_site(site).word();
        let others = || seats[..me].iter().chain(&seats[me + 1..]);
        seats[me].arrival.fingerprint(epoch).store(fingerprint, Ordering::Relaxed);
        seats[me].arrival.signal.store(2 * epoch, Ordering::Release);
        // The fence waits for this thread's line to come back, and those of the others can travel meanwhile.
        others().for_each(|seat| crate::cache::prefetch((&raw const seat.arrival.signal).cast()));
        fence(Ordering::SeqCst);
        others().for_each(|seat| seat.sleeper.wake_after_fence());
        for seat in others() {
            self.wait_at_barrier(|| seat.arrival.signal.load(Ordering::Acquire) >= 2 * epoch);
            self.leave_if_stopped();
            if seat.arrival.fingerprint(epoch).load(Ordering::Relaxed) != fingerprint {
                self.give_up(site, "", Fault::ConstructsDiffer);
            }
        }
    }

    /// A barrier that merges a value from each thread in thread order, and gives the total to `finish` on one thread
    /// while the others wait.
    ///
    /// # Safety
    /// What the values borrow outlives the region.
    #[inline]
    pub(crate) unsafe fn reduce<T: Send>(
        &self,
        site: &'static Site,
        value: T,
        merge: impl Fn(&mut T, T),
        finish: impl FnOnce(T),
    ) {
        // One generic function may be called with different types on different threads.
        let mut trail = self.trail.get();
        typeid::of::<T>().hash(&mut trail);
        self.trail.set(trail);
        self.synchronise(site, Kind::Barrier, value, merge, finish);
    }

    /// [`Self::reduce`], after which every thread calls `read` on what `finish` returned.
    ///
    /// # Safety
    /// What the values and the result of `finish` borrow outlives the region.
    pub(crate) unsafe fn all_reduce<T: Send, N: Send + Sync, R>(
        &self,
        site: &'static Site,
        value: T,
        merge: impl Fn(&mut T, T),
        finish: impl FnOnce(T) -> N,
        read: impl FnOnce(&N) -> R,
    ) -> R {
        let mut trail = self.trail.get();
        typeid::of::<N>().hash(&mut trail);
        self.trail.set(trail);
        #[cfg(omp_device)]
        if self.has_peers() {
            let mut notice = None;
            // SAFETY: the caller's promise.
            unsafe { self.reduce(site, value, merge, |total| notice = Some(finish(total))) };
            return self.read_from_first(notice, read);
        }
        let Some(team) = self.team() else {
            self.plain_barrier(site, Kind::Barrier);
            return read(&finish(value));
        };
        let notice = &team.notices[(self.epoch.get() % 2) as usize];
        // SAFETY: the notice was last read two barriers ago. It is written while the team waits and read after the
        // release, and the fingerprints show that all threads mean the same type.
        let result = unsafe {
            self.reduce(site, value, merge, |total| notice.put(finish(total)));
            notice.peek(read)
        };
        if std::mem::needs_drop::<N>() || !super::mailbox::fits::<N>() {
            // SAFETY: at this second barrier every thread has read the notice.
            self.synchronise(site, Kind::Barrier, (), |(), ()| (), |()| unsafe { notice.clear() });
        }
        result
    }

    #[inline]
    fn synchronise<T>(
        &self,
        site: &'static Site,
        kind: Kind,
        mut value: T,
        merge: impl Fn(&mut T, T),
        finish: impl FnOnce(T),
    ) {
        self.end_epoch(site, || {
            if !self.has_peers() {
                return finish(value);
            }
            #[cfg(omp_device)]
            return self.gather(site, value, merge, finish);
            let _span = trace::span(kind, site);
            let (seats, me, epoch) = (self.seats(), self.number(), self.epoch.get());
            let fingerprint = self.trail.get().and_site(site).word();
            for child in tree::children(me, seats.len()) {
                let arrival = &seats[child].arrival;
                let mut signal = 0;
                self.wait_at_barrier(|| {
                    signal = arrival.signal.load(Ordering::Acquire);
                    signal >= 2 * epoch
                });
                self.leave_if_stopped();
                if signal & FINISHED != 0 || arrival.fingerprint(epoch).load(Ordering::Relaxed) != fingerprint {
                    self.give_up(site, "", Fault::ConstructsDiffer);
                }
                // SAFETY: the child put a `T` there before it arrived, and leaves it alone until its release.
                merge(&mut value, unsafe { arrival.result.take() });
            }
            if me == 0 {
                finish(value);
            } else {
                // SAFETY: the parent emptied the mailbox before the last release.
                unsafe { seats[me].arrival.result.put(value) };
                seats[me].arrival.fingerprint(epoch).store(fingerprint, Ordering::Relaxed);
                self.arrive(2 * epoch);
                self.wait_at_barrier(|| seats[me].start.epoch.load(Ordering::Acquire) > epoch);
            }
            self.release_children(epoch + 1);
        });
    }

    /// Does what every barrier must, before and after it lets the threads `meet`.
    #[inline(always)]
    fn end_epoch(&self, site: &'static Site, meet: impl FnOnce()) {
        self.expect_whole_team(site);
        self.wait_for_children();
        self.leave_if_stopped();
        self.carry_tenures_over(site);
        meet();
        self.epoch.update(|epoch| epoch + 1);
        self.barrier_dropped.set(false);
        self.clear_slots();
    }

    #[inline]
    pub(super) fn arrive(&self, signal: u64) {
        // The roster may change as soon as the signal is seen, so both seats are found first.
        let seats = self.seats();
        let (mine, parent) = (&*seats[self.number()], &*seats[tree::parent(self.number())]);
        mine.arrival.signal.store(signal, Ordering::Release);
        parent.sleeper.wake();
    }

    #[inline]
    pub(super) fn release_children(&self, epoch: u64) {
        let (seats, me) = (self.seats(), self.number());
        if tree::children(me, seats.len()).next().is_some() {
            tree::children_far_first(me, seats.len())
                .for_each(|c| seats[c].start.epoch.store(epoch, Ordering::Release));
            fence(Ordering::SeqCst);
            tree::children_far_first(me, seats.len()).for_each(|c| seats[c].sleeper.wake_after_fence());
        }
    }

    /// Runs the team's tasks until `ready` holds, or leaves the region if it stops. Whoever makes it hold must wake
    /// this thread.
    #[inline]
    fn wait_at_barrier(&self, mut ready: impl FnMut() -> bool) {
        let team = self.team().expect("a thread without a team has nobody to wait for");
        let mut arrived = false;
        self.work_or_wait(team, || {
            arrived = ready();
            arrived || team.has_stopped()
        });
        if !arrived {
            self.leave();
        }
    }
}
