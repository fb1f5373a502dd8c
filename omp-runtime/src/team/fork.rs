//! Getting the threads of a region, and giving them back.

use std::mem::ManuallyDrop;
use std::panic::resume_unwind;

use super::context;
use super::crew::Crew;
use super::job::{Job, Warm};
use super::mailbox::Mailbox;
use super::member::{Member, Position, Rank, Setting};
use super::region::Joined;
use super::stop::Stranded;
use super::wait::Patience;
use crate::env::{self, MAX_THREADS, ProcBind};
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::sync::atomic::Ordering;
use crate::sync::lock;
use crate::trace;

/// What the clauses of `parallel` or `teams` ask for.
#[derive(Clone, Copy, Default)]
pub struct Request {
    /// `num_threads`, or `num_teams`.
    pub size: Option<usize>,
    /// Whether `if` is false.
    pub serial: bool,
    /// `proc_bind`.
    pub bind: Option<ProcBind>,
    /// `thread_limit`.
    pub thread_limit: Option<usize>,
}

/// A region that has its threads, and has not yet begun.
pub struct Fork {
    site: &'static Site,
    setting: Setting,
    /// `None` when the region runs on this thread alone, or on rayon's. `drop` takes it, so that no program has to build
    /// the code that drops a crew.
    crew: ManuallyDrop<Option<Box<Crew>>>,
    warm: Warm,
}

impl Fork {
    /// Gets the threads of a `parallel` region.
    ///
    /// # Safety
    /// The fork is run or dropped before the caller returns.
    #[inline]
    pub unsafe fn parallel(site: &'static Site, request: Request) -> Self {
        Self::team(site, request, false)
    }

    /// [`Self::parallel`] for a body whose threads never wait for each other. On a rayon worker they are jobs of its
    /// pool, where a crew for each worker would crowd the machine.
    ///
    /// # Safety
    /// As for [`Self::parallel`].
    pub unsafe fn independent(site: &'static Site, request: Request) -> Self {
        Self::team(site, request, rayon::current_thread_index().is_some())
    }

    fn team(site: &'static Site, request: Request, on_rayon: bool) -> Self {
        let (outer, icvs) = context::with(|member| (&raw const member.position, member.icvs.get()));
        // SAFETY: the member outlives the fork, by the callers' contracts.
        let around = unsafe { *outer };
        let mut size = checked_size(site, "num_threads", request.size.unwrap_or(icvs.threads as usize));
        if request.serial || around.active_level >= usize::from(icvs.max_active_levels) {
            size = 1;
        }
        let room = if icvs.dynamic { env::settings().num_procs } else { MAX_THREADS }.min(icvs.thread_limit as usize);
        if size * around.threads > room {
            size = (room / around.threads).max(1);
        }
        let (size, crew) = if on_rayon && !cfg!(feature = "simd-only") { (size, None) } else { muster(site, size) };
        let first = Position {
            thread: Rank { number: 0, size },
            level: around.level + 1,
            active_level: around.active_level + usize::from(size > 1),
            threads: around.threads * size,
            outer,
            ..around
        };
        let bind = if crew.is_some() { request.bind.unwrap_or(icvs.proc_bind) } else { ProcBind::False };
        let (icvs, patience) = (icvs.nested(first.level), Patience::among(first.threads * first.league.size));
        let setting = Setting { size, league: false, bind, icvs, patience, first };
        Self { site, setting, crew: ManuallyDrop::new(crew), warm: Warm::NOTHING }
    }

    /// Gets the threads that lead the teams of a `teams` region. Unless told otherwise, the CPUs go to one team if it
    /// `forks` threads of its own, and to a team each if not.
    ///
    /// # Safety
    /// As for [`Self::parallel`].
    pub unsafe fn teams(site: &'static Site, request: Request, forks: bool) -> Self {
        let (outer, mut icvs) = context::with(|member| (&raw const member.position, member.icvs.get()));
        let threads = icvs.threads as usize;
        let asked = request.size.or_else(env::num_teams).unwrap_or(if forks { 1 } else { threads });
        let (size, crew) = muster(site, if request.serial { 1 } else { checked_size(site, "num_teams", asked) });
        if let Some(limit) = request.thread_limit.or_else(env::teams_thread_limit) {
            icvs.thread_limit = limit.min(MAX_THREADS) as u32;
        }
        icvs.threads = (threads / size).max(1) as u32;
        // SAFETY: the member outlives the fork, by the caller's promise.
        let first = Position { thread: Rank::ALONE, threads: 1, outer, ..unsafe { *outer } };
        let bind = if icvs.proc_bind == ProcBind::False { ProcBind::False } else { ProcBind::Spread };
        Self {
            site,
            setting: Setting { size, league: true, bind, icvs, patience: Patience::among(size), first },
            crew: ManuallyDrop::new(crew),
            warm: Warm::NOTHING,
        }
    }

    /// Has the workers fetch `warm` as they start.
    #[inline]
    pub(crate) fn warming(mut self, warm: Warm) -> Self {
        self.warm = warm;
        self
    }

    /// The number of threads.
    #[inline]
    pub fn size(&self) -> usize {
        self.setting.size
    }

    /// The threads, if there are others, for a team that runs no region.
    pub(super) fn into_crew(mut self) -> Option<(Setting, Box<Crew>)> {
        Some((self.setting, self.crew.take()?))
    }

    /// Runs `body` on every thread, and merges the results in thread order. A cancelled region has no result.
    #[inline(always)]
    pub fn run<R: Send>(self, body: impl Fn(&Member) -> R + Sync, merge: fn(&mut R, R)) -> Option<R> {
        let (job, result) = (Job::new(self.site, &body, merge, self.warm), Mailbox::default());
        // SAFETY: the body outlives the call, and the job's results are of type `R`.
        unsafe { if self.run_job(&job, &result) { Some(result.take()) } else { None } }
    }

    /// Tells whether the region has left a result.
    ///
    /// # Safety
    /// The job's body is alive, and `result` is empty.
    unsafe fn run_job(mut self, job: &Job, result: &Mailbox) -> bool {
        trace::count_call(self.site);
        // SAFETY: the caller's promise.
        let Some(crew) = &mut *self.crew else { return unsafe { job.run_detached(&self.setting, result) } };
        crew.prepare(&self.setting);
        // SAFETY: the crew is idle, and `take_part` returns only when every thread has finished with the body.
        let joined = unsafe { job.take_part(&crew.team, 0, crew.epoch, result) };
        let has_result = joined.has_result;
        crew.conclude(joined, self.setting.first);
        has_result
    }
}

impl Drop for Fork {
    fn drop(&mut self) {
        if let Some(crew) = self.crew.take() {
            crew.put_back();
        }
    }
}

#[inline]
fn checked_size(site: &'static Site, clause: &'static str, asked: usize) -> usize {
    if asked > MAX_THREADS {
        raise(site, clause, Fault::TooManyThreads { asked, limit: MAX_THREADS });
    }
    asked
}

/// A crew of `size` threads, or of as many as can be started.
#[inline]
fn muster(site: &'static Site, size: usize) -> (usize, Option<Box<Crew>>) {
    if size == 1 || cfg!(feature = "simd-only") {
        return (1, None);
    }
    let mut crew = Crew::take();
    if let Err(error) = crew.muster(size) {
        static WARN: std::sync::Once = std::sync::Once::new();
        let got = crew.size();
        WARN.call_once(|| env::warn(format_args!("{site} has {got} of {size} threads: cannot start another: {error}")));
    }
    (size.min(crew.size()), Some(crew))
}

impl Crew {
    #[inline]
    pub(super) fn prepare(&mut self, setting: &Setting) {
        // SAFETY: this thread owns the crew.
        if self.slots_left > 0 && unsafe { self.team.roster() }.setting.size != setting.size {
            self.clear_all_slots(self.epoch + 1, self.slots_left);
        }
        // SAFETY: no region is running, so no worker reads the roster.
        self.team.roster.with_mut(|roster| unsafe {
            if (*roster).setting != *setting {
                (*roster).setting = *setting;
            }
        });
    }

    #[cold]
    fn clear_all_slots(&self, epoch: u64, used: usize) {
        // SAFETY: this thread owns the crew.
        let roster = unsafe { self.team.roster() };
        let seats = roster.seats[..roster.setting.size].iter().enumerate();
        seats.for_each(|(thread, seat)| self.team.clear_slots(seat, thread, epoch, used));
    }

    /// Readies the team for its next region, and resumes a panic of this one.
    fn conclude(&mut self, joined: Joined, first: Position) {
        // The next region starts in the other bank of slots.
        (self.epoch, self.slots_left) = (joined.epoch + 2, joined.slots_used);
        let team = &*self.team;
        first.placement.bind();
        // SAFETY: this thread owns the crew.
        let roster = unsafe { team.roster() };
        if team.door.is_open() {
            team.close_pool(&roster.seats[..roster.setting.size], &roster.setting);
        }
        if team.singles.load(Ordering::Relaxed) != 0 {
            team.singles.store(0, Ordering::Relaxed);
        }
        if team.has_stopped() {
            (0..2).for_each(|epoch| self.clear_all_slots(epoch, usize::MAX));
            team.stop.store(0, Ordering::Relaxed);
            let panic = lock(&team.panic).take();
            // SAFETY: the region is over, and what a notice borrows outlives it.
            team.notices.iter().for_each(|notice| unsafe { notice.clear() });
            if let Some(payload) = panic {
                if let Some(&Stranded(site)) = payload.downcast_ref() {
                    raise(site, "", Fault::PanicCaught);
                }
                resume_unwind(payload);
            }
        } else {
            team.clear_slots(&team.host, 0, self.epoch + 1, joined.slots_used);
        }
    }
}
