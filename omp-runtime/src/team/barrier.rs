//! The barrier, with the reductions and broadcasts that ride on it, and the ways out of a region that has stopped.

use std::any::Any;
use std::hash::Hash;
use std::panic::resume_unwind;

use super::member::Member;
use super::seat::{FINISHED, Team};
use super::tree;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::sync::atomic::{Ordering, fence};
use crate::sync::lock;
use crate::trace::{self, Kind};

/// Why a team leaves its region early.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Cancelled = 1,
    Panicked = 2,
}

/// The payload with which a thread unwinds out of a region that has stopped.
pub(super) struct Left;

/// Stands for the panic that took a thread out of the loop at this site, until that reaches the end of the region.
pub(super) struct Stranded(pub(super) &'static Site);

/// See [`Member::attend`].
#[must_use]
pub struct Attendance<'a>(Option<(&'a Member, &'static Site)>);

impl Drop for Attendance<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((member, site)) = self.0.filter(|(member, _)| is_unwinding() && !member.has_stopped()) {
            member.stop_for_panic(Box::new(Stranded(site)));
        }
    }
}

#[inline]
fn is_unwinding() -> bool {
    !cfg!(omp_device) && std::thread::panicking()
}

impl Team {
    #[inline]
    pub(super) fn has_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed) != 0
    }
}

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

    /// Begins a loop whose iterations wait for each other, and so for any thread that is missing. The team meets
    /// first, and it stops if a panic takes this thread out of the loop, even one that is then caught.
    #[inline]
    pub fn attend(&self, site: &'static Site) -> Attendance<'_> {
        self.plain_barrier(site, Kind::Barrier);
        Attendance((!is_unwinding()).then_some((self, site)))
    }

    /// A barrier that the program did not ask for, but needs.
    pub(crate) fn added_barrier(&self, site: &'static Site) {
        self.plain_barrier(site, Kind::AddedBarrier);
    }

    fn plain_barrier(&self, site: &'static Site, kind: Kind) {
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
        others().for_each(|seat| crate::sync::prefetch((&raw const seat.arrival.signal).cast()));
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

    /// Waits for a condition that changes too often to be signalled, so it naps in place of parking. It leaves the
    /// region if that stops.
    pub(crate) fn poll_until(&self, mut ready: impl FnMut() -> bool) {
        #[cfg(omp_device)]
        return crate::inside::lock::wait_until(ready);
        let mut done = || {
            ready() || {
                self.leave_if_stopped();
                false
            }
        };
        if !self.patience.poll(&mut done) {
            while !done() {
                super::wait::nap();
            }
        }
    }

    /// Whether the region has been cancelled, or a thread of it has panicked.
    #[inline]
    pub fn has_stopped(&self) -> bool {
        self.team().is_some_and(Team::has_stopped)
    }

    #[inline]
    pub(crate) fn leave_if_stopped(&self) {
        if self.has_stopped() {
            self.leave();
        }
    }

    #[cold]
    fn leave(&self) -> ! {
        resume_unwind(Box::new(Left))
    }

    /// Stops the team, and wakes all that wait.
    #[cold]
    pub(crate) fn stop(&self, why: Stop) {
        if let Some(team) = self.team() {
            team.stop.fetch_or(why as u8, Ordering::Relaxed);
            fence(Ordering::SeqCst);
            self.seats().iter().for_each(|seat| seat.sleeper.wake_after_fence());
        }
    }

    /// Stops the team, and keeps `payload` for the encountering thread if it is the first panic.
    #[cold]
    pub(crate) fn stop_for_panic(&self, payload: Box<dyn Any + Send>) {
        if let Some(team) = self.team()
            && !payload.is::<Left>()
        {
            let mut first = lock(&team.panic);
            if first.as_ref().is_none_or(|first| first.is::<Stranded>()) {
                *first = Some(payload);
            }
        }
        self.stop(Stop::Panicked);
    }

    /// Raises a fault that leaves the team unable to go on, even if the panic is caught.
    #[cold]
    pub(crate) fn give_up(&self, site: &'static Site, variable: &'static str, fault: Fault) -> ! {
        if !cfg!(omp_device) {
            self.leave_if_stopped();
            self.stop_for_panic(Box::new(crate::fault::describe(site, variable, fault)));
        }
        raise(site, variable, fault)
    }
}
