//! One thread's part in a region: starting its children, running its share, and joining them.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::job::Job;
use super::mailbox::Mailbox;
use super::member::{Member, Setting};
use super::seat::{FINISHED, Team};
use super::stop::Left;
use super::{context, crew, tree};
use crate::fault::{Fault, describe};
use crate::site::Site;
use crate::sync::atomic::Ordering;
use crate::trace::{self, Kind};

/// How far a subtree got.
#[derive(Clone, Copy)]
pub(super) struct Joined {
    /// Later than every epoch that a thread was in or released into.
    pub(super) epoch: u64,
    pub(super) slots_used: usize,
    pub(super) has_result: bool,
}

impl Job {
    /// # Safety
    /// As for [`Job::call`].
    #[inline]
    unsafe fn run_share(&self, member: &Member, result: &Mailbox) {
        let _span = trace::span(Kind::Region, self.site);
        context::enter(member, || {
            context::display_affinity_if_asked();
            // SAFETY: the caller's promise.
            unsafe { self.call(member, result) }
        });
    }

    /// Runs a region that has no crew, and tells whether it has left a result.
    ///
    /// # Safety
    /// The body is alive, and `result` is empty.
    pub(super) unsafe fn run_detached(&self, setting: &Setting, result: &Mailbox) -> bool {
        // SAFETY: the caller's promise.
        let run = || unsafe { self.run_on_rayon(setting, 0..setting.size, &Lent(result)) };
        let Err(payload) = catch_unwind(AssertUnwindSafe(run)) else { return true };
        // SAFETY: all jobs have ended.
        unsafe { result.clear() };
        if payload.is::<Left>() { false } else { resume_unwind(payload) }
    }

    /// # Safety
    /// As for [`Self::run_detached`].
    unsafe fn run_on_rayon(&self, setting: &Setting, threads: Range<usize>, result: &Lent<'_>) {
        if threads.len() == 1 {
            // SAFETY: the caller's promise.
            return unsafe { self.run_share(&Member::detached(setting, threads.start), result.0) };
        }
        let (middle, later) = (threads.start.midpoint(threads.end), Mailbox::default());
        // SAFETY: the half has its mailbox to itself.
        let half = |threads, result| unsafe { self.run_on_rayon(setting, threads, result) };
        let lent = Lent(&later);
        let both = || rayon::join(|| half(threads.start..middle, result), || half(middle..threads.end, &lent));
        // SAFETY: both halves have ended, and unless one has panicked, both have left a result.
        unsafe {
            if let Err(payload) = catch_unwind(AssertUnwindSafe(both)) {
                later.clear();
                resume_unwind(payload);
            }
            self.merge(result.0, &later);
        }
    }

    /// Starts the thread's children, runs its share, and joins them. Unless the team has stopped, `result` then holds
    /// that of them all. Either way, the thread's parent must empty it.
    ///
    /// # Safety
    /// The thread has been started on this region of `team`, and `result` is its own.
    pub(super) unsafe fn take_part(&self, team: &Team, number: usize, epoch: u64, result: &Mailbox) -> Joined {
        // SAFETY: the caller's promise. The member is not used after its arrival.
        let member = unsafe { Member::seated(team, number, epoch) };
        member.start_children(*self);
        // SAFETY: the body lasts until the join.
        member.guarded(|| unsafe { self.run_share(&member, result) });

        let mut joined =
            Joined { epoch: member.epoch.get() + 1, slots_used: member.slots_used.get(), has_result: false };
        for child in tree::children(number, member.size()) {
            joined.epoch = joined.epoch.max(member.join(team, self.site, child, epoch));
            let other = &member.seats()[child].arrival.result;
            // SAFETY: the child has finished, and what it left outlives the region.
            member.guarded(|| unsafe { if team.has_stopped() { other.clear() } else { self.merge(result, other) } });
        }
        joined.has_result = !team.has_stopped();
        if number == 0 && !joined.has_result {
            // SAFETY: the whole team has finished.
            member.guarded(|| unsafe { result.clear() });
        } else if number != 0 {
            let arrival = &member.seats()[number].arrival;
            arrival.fingerprint(member.epoch.get()).store(member.trail().word(), Ordering::Relaxed);
            crew::idle_with(member.patience);
            member.arrive(2 * joined.epoch + FINISHED);
        }
        joined
    }
}

/// A mailbox that one job of rayon's has to itself.
struct Lent<'a>(&'a Mailbox);

// SAFETY: only that job uses it, and results are `Send`.
unsafe impl Sync for Lent<'_> {}

impl Member {
    #[inline]
    fn guarded(&self, step: impl FnOnce()) {
        catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|payload| self.stop_for_panic(payload));
    }

    #[inline]
    fn start_children(&self, job: Job) {
        for child in tree::children(self.number(), self.size()) {
            // SAFETY: the child is idle, and reads the job only after the signal.
            self.seats()[child].start.job.with_mut(|slot| unsafe { *slot = Some(job) });
        }
        self.release_children(self.epoch.get());
        self.position.placement.bind();
    }

    /// Waits until `child` has finished the region that began with `first_epoch`, and returns the epoch that it gives.
    fn join(&self, team: &Team, site: &'static Site, child: usize, first_epoch: u64) -> u64 {
        let arrival = &self.seats()[child].arrival;
        let mut signal = 0;
        loop {
            self.work_or_wait(team, || {
                signal = arrival.signal.load(Ordering::Acquire);
                match signal & FINISHED {
                    0 => signal >= 2 * self.epoch.get() && !self.has_stopped(),
                    _ => signal >= 2 * first_epoch,
                }
            });
            let finished = signal & FINISHED != 0;
            let agrees = || arrival.fingerprint(self.epoch.get()).load(Ordering::Relaxed) == self.trail().word();
            if !(self.has_stopped() || finished && agrees()) {
                let message = describe(site, "", Fault::ConstructsDiffer);
                self.stop_for_panic(catch_unwind(|| panic!("{message}")).unwrap_err());
            }
            if finished {
                return signal / 2;
            }
        }
    }
}
