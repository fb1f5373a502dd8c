//! Fork and join.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::barrier::{Left, Stranded};
use super::crew::{self, Crew};
use super::member::{Member, Position, Rank, Setting};
use super::seat::{FINISHED, Job, Team, Warm};
use super::wait::Patience;
use super::{context, tree};
use crate::env::{self, MAX_THREADS, ProcBind};
use crate::fault::{Fault, describe, raise};
use crate::site::Site;
use crate::sync::atomic::Ordering;
use crate::sync::lock;
use crate::trace::{self, Kind};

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
    /// `None` when the region runs on this thread alone, or on rayon's.
    crew: Option<Box<Crew>>,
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
    #[inline]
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
        Self { site, setting: Setting { size, league: false, bind, icvs, patience, first }, crew, warm: NOTHING }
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
            crew,
            warm: NOTHING,
        }
    }

    /// Has the workers fetch `addresses` as they start.
    #[inline]
    pub(crate) fn warming(mut self, addresses: Warm) -> Self {
        self.warm = addresses;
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
    #[inline]
    pub fn run<R: Send>(mut self, body: impl Fn(&Member) -> R + Sync, merge: impl Fn(&mut R, R) + Sync) -> Option<R> {
        trace::count_call(self.site);
        let region = Region { body, merge };
        let Some(crew) = &mut self.crew else { return region.run_detached(self.site, &self.setting) };
        crew.prepare(&self.setting);
        let job = region.job(self.site, self.warm);
        // SAFETY: the crew is idle, and `take_part` returns only when every thread has finished with `region`.
        let (result, joined) = unsafe { region.take_part(&job, &crew.team, 0, crew.epoch) };
        crew.conclude(joined, self.setting.first);
        result
    }
}

impl Drop for Fork {
    #[inline]
    fn drop(&mut self) {
        if let Some(crew) = self.crew.take() {
            crew.put_back();
        }
    }
}

const NOTHING: Warm = [std::ptr::null(); 4];

#[inline(always)]
fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

#[inline]
fn checked_size(site: &'static Site, clause: &'static str, asked: usize) -> usize {
    if asked > MAX_THREADS {
        raise(site, clause, Fault::TooManyThreads { asked });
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

/// How far a subtree got.
#[derive(Clone, Copy)]
pub(super) struct Joined {
    /// Later than every epoch that a thread was in or released into.
    epoch: u64,
    slots_used: usize,
}

struct Region<B, M> {
    body: B,
    merge: M,
}

impl<R: Send, B: Fn(&Member) -> R + Sync, M: Fn(&mut R, R) + Sync> Region<B, M> {
    #[inline]
    fn job(&self, site: &'static Site, warm: Warm) -> Job {
        Job { run: Self::run_worker, body: std::ptr::from_ref(self).cast(), site, warm }
    }

    #[inline]
    fn run_share(&self, site: &'static Site, member: &Member) -> R {
        let _span = trace::span(Kind::Region, site);
        context::enter(member, || {
            context::display_affinity_if_asked();
            (self.body)(member)
        })
    }

    fn run_detached(&self, site: &'static Site, setting: &Setting) -> Option<R> {
        let share = |number| self.run_share(site, &Member::detached(setting, number));
        let merge = |into: &mut R, other| (self.merge)(into, other);
        let run = || if setting.size == 1 { share(0) } else { on_rayon(0..setting.size, &share, &merge) };
        catch_unwind(AssertUnwindSafe(run)).map_err(|payload| payload.is::<Left>() || resume_unwind(payload)).ok()
    }

    unsafe fn run_worker(job: &Job, team: &Team, number: usize, epoch: u64) -> u64 {
        (0..size_of::<Self>().div_ceil(64).min(4))
            .for_each(|line| prefetch(job.body.cast::<u8>().wrapping_add(64 * line)));
        job.warm.into_iter().filter(|address| !address.is_null()).for_each(prefetch);
        // SAFETY: the job was made from a `Self`, which lasts until the join.
        unsafe { (*job.body.cast::<Self>()).take_part(job, team, number, epoch) }.1.epoch
    }

    /// Starts the thread's children, runs its share, and joins them. Thread 0 gets the result.
    ///
    /// # Safety
    /// The thread has been started on this region of `team`.
    unsafe fn take_part(&self, job: &Job, team: &Team, number: usize, epoch: u64) -> (Option<R>, Joined) {
        // SAFETY: the caller's promise. The member is not used after its arrival.
        let member = unsafe { Member::seated(team, number, epoch) };
        member.start_children(*job);
        let guarded = |step: &mut dyn FnMut()| {
            catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|payload| member.stop_for_panic(payload));
        };
        let mut result = None;
        guarded(&mut || result = Some(self.run_share(job.site, &member)));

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

fn on_rayon<R: Send>(
    threads: std::ops::Range<usize>,
    share: &(dyn Fn(usize) -> R + Sync),
    merge: &(dyn Fn(&mut R, R) + Sync),
) -> R {
    if threads.len() == 1 {
        return share(threads.start);
    }
    let middle = threads.start.midpoint(threads.end);
    let (low, high) = (threads.start..middle, middle..threads.end);
    let (mut low, high) = rayon::join(|| on_rayon(low, share, merge), || on_rayon(high, share, merge));
    merge(&mut low, high);
    low
}

impl Member {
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

impl Crew {
    #[inline]
    pub(super) fn prepare(&mut self, setting: &Setting) {
        // SAFETY: no region is running, so no worker reads the roster.
        self.team.roster.with_mut(|roster| unsafe {
            if (*roster).setting != *setting {
                (*roster).setting = *setting;
            }
        });
    }

    /// Readies the team for its next region, and resumes a panic of this one.
    fn conclude(&mut self, joined: Joined, first: Position) {
        let team = &*self.team;
        self.epoch = joined.epoch + 1;
        first.placement.bind();
        // SAFETY: this thread owns the crew.
        let roster = unsafe { team.roster() };
        if team.door.is_open() {
            team.close_pool(&roster.seats[..roster.setting.size], &roster.setting);
        }
        if team.singles.load(Ordering::Relaxed) != 0 {
            team.singles.store(0, Ordering::Relaxed);
        }
        let clear = |epoch, used| {
            let seats = roster.seats[..roster.setting.size].iter().enumerate();
            seats.for_each(|(thread, seat)| team.clear_slots(seat, thread, epoch, used));
        };
        if team.has_stopped() {
            (0..2).for_each(|epoch| clear(epoch, usize::MAX));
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
        } else if joined.slots_used > 0 {
            clear(joined.epoch - 1, joined.slots_used);
        }
    }
}
