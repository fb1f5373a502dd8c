//! One thread's part in a region: starting its children, running its share, and joining them.

use std::mem::transmute;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::barrier::Left;
use super::member::{Member, Setting};
use super::seat::{FINISHED, Job, Team, Warm};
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
}

/// A region's body with its type erased, so that a program holds one copy of this module for each type of result.
pub(super) struct Region<R> {
    body: *const (),
    body_size: usize,
    call: unsafe fn(*const (), &Member) -> R,
    merge: fn(&mut R, R),
}

// SAFETY: `new` takes only a body that is `Sync`.
unsafe impl<R> Sync for Region<R> {}

impl<R: Send> Region<R> {
    #[inline(always)]
    pub(super) fn new<B: Fn(&Member) -> R + Sync>(body: &B, merge: fn(&mut R, R)) -> Self {
        unsafe fn call<R, B: Fn(&Member) -> R>(body: *const (), member: &Member) -> R {
            // SAFETY: the pointer came from a `B`, which is alive.
            unsafe { (*body.cast::<B>())(member) }
        }
        Self { body: std::ptr::from_ref(body).cast(), body_size: size_of::<B>(), call: call::<R, B>, merge }
    }

    #[inline]
    pub(super) fn job(&self, site: &'static Site, warm: Warm) -> Job {
        let (call, merge) = (self.call as *const (), self.merge as *const ());
        let sizes = [self.body_size, warm.size].map(|size| size.min(Warm::MOST) as u32);
        Job { run: Self::run_worker, body: self.body, call, merge, site, warm: warm.start, sizes }
    }

    /// # Safety
    /// The body is alive.
    #[inline]
    unsafe fn run_share(&self, site: &'static Site, member: &Member) -> R {
        let _span = trace::span(Kind::Region, site);
        context::enter(member, || {
            context::display_affinity_if_asked();
            // SAFETY: the caller's promise.
            unsafe { (self.call)(self.body, member) }
        })
    }

    /// # Safety
    /// The body is alive.
    pub(super) unsafe fn run_detached(&self, site: &'static Site, setting: &Setting) -> Option<R> {
        // SAFETY: the caller's promise.
        let share = |number| unsafe { self.run_share(site, &Member::detached(setting, number)) };
        let run = || on_rayon(setting.size, share, self.merge);
        catch_unwind(AssertUnwindSafe(run)).map_err(|payload| payload.is::<Left>() || resume_unwind(payload)).ok()
    }

    unsafe fn run_worker(job: &Job, team: &Team, number: usize, epoch: u64) -> u64 {
        Warm { start: job.body.cast(), size: job.sizes[0] as usize }.fetch();
        Warm { start: job.warm, size: job.sizes[1] as usize }.fetch();
        // SAFETY: the job was made from a `Self`, whose body lasts until the join.
        unsafe {
            let call = transmute::<*const (), unsafe fn(*const (), &Member) -> R>(job.call);
            let merge = transmute::<*const (), fn(&mut R, R)>(job.merge);
            Self { body: job.body, body_size: 0, call, merge }.take_part(job, team, number, epoch).1.epoch
        }
    }

    /// Starts the thread's children, runs its share, and joins them. Thread 0 gets the result.
    ///
    /// # Safety
    /// The thread has been started on this region of `team`.
    pub(super) unsafe fn take_part(&self, job: &Job, team: &Team, number: usize, epoch: u64) -> (Option<R>, Joined) {
        // SAFETY: the caller's promise. The member is not used after its arrival.
        let member = unsafe { Member::seated(team, number, epoch) };
        member.start_children(*job);
        let guarded = |step: &mut dyn FnMut()| {
            catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|payload| member.stop_for_panic(payload));
        };
        let mut result = None;
        // SAFETY: the body lasts until the join.
        guarded(&mut || result = Some(unsafe { self.run_share(job.site, &member) }));

        let mut joined = Joined { epoch: member.epoch.get() + 1, slots_used: member.slots_used.get() };
        for child in tree::children(number, member.size()) {
            joined.epoch = joined.epoch.max(member.join(team, job.site, child, epoch));
            let mailbox = &member.seats()[child].arrival.result;
            match &mut result {
                // SAFETY: the child has finished, and since the team has not stopped, it left its result.
                Some(total) if !team.has_stopped() => guarded(&mut || (self.merge)(total, unsafe { mailbox.take() })),
                // SAFETY: the child has finished, and what it left outlives the region.
                _ => guarded(&mut || unsafe { mailbox.clear() }),
            }
        }
        if team.has_stopped() {
            guarded(&mut || result = None);
        }
        if number != 0 {
            let arrival = &member.seats()[number].arrival;
            if let Some(result) = result.take() {
                // SAFETY: a team that has not stopped has emptied the mailbox at each barrier.
                unsafe { arrival.result.put(result) };
            }
            arrival.fingerprint(member.epoch.get()).store(member.trail().word(), Ordering::Relaxed);
            crew::idle_with(member.patience);
            member.arrive(2 * joined.epoch + FINISHED);
        }
        (result, joined)
    }
}

/// Runs each thread's share as a job of rayon's, and merges the results in order.
fn on_rayon<R: Send>(threads: usize, share: impl Fn(usize) -> R + Sync, merge: fn(&mut R, R)) -> R {
    /// Not generic, so that no program builds rayon's jobs again.
    #[inline(never)]
    fn join(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
        rayon::join(first, second);
    }

    fn halves<R: Send>(start: usize, end: usize, share: &(impl Fn(usize) -> R + Sync), merge: fn(&mut R, R)) -> R {
        if end - start == 1 {
            return share(start);
        }
        let (middle, mut low, mut high) = (start.midpoint(end), None, None);
        join(&mut || low = Some(halves(start, middle, share, merge)), &mut || {
            high = Some(halves(middle, end, share, merge))
        });
        let (Some(mut low), Some(high)) = (low, high) else { unreachable!("both jobs have run") };
        merge(&mut low, high);
        low
    }

    halves(0, threads, &share, merge)
}

impl Member {
    #[inline(never)]
    fn start_children(&self, job: Job) {
        for child in tree::children(self.number(), self.size()) {
            // SAFETY: the child is idle, and reads the job only after the signal.
            self.seats()[child].start.job.with_mut(|slot| unsafe { *slot = Some(job) });
        }
        self.release_children(self.epoch.get());
        self.position.placement.bind();
    }

    /// Waits until `child` has finished the region that began with `first_epoch`, and returns the epoch that it gives.
    #[inline(never)]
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
