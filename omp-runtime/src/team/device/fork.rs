//! Fork and join. A team's serial code forks to all its threads, and any other code to a team of one.

use std::mem::MaybeUninit;
use std::ptr;

use crate::env::affinity::Placement;
use crate::env::{Icvs, ProcBind, Schedule, ScheduleKind};
use crate::inside::collective::{self, Partials};
use crate::inside::{fork, gpu};
use crate::memory::Allocator;
use crate::site::Site;
use crate::team::member::{Position, Rank, Setting};
use crate::team::{Member, Patience, Request, context};

/// The default allocator as plain words, which the pass lets a kernel have. Only one with a pool ever changes.
// SAFETY: words that need not be initialised can hold anything.
static ALLOCATOR: [MaybeUninit<usize>; size_of::<Allocator>() / size_of::<usize>()] =
    unsafe { std::mem::transmute(Allocator::new()) };

#[inline(always)]
fn setting(size: usize, league: bool, icvs: Icvs, first: Position) -> Setting {
    Setting { size, league, bind: ProcBind::False, icvs, patience: Patience::NONE, first }
}

/// A thread outside any region.
#[inline(always)]
pub(crate) fn initial_member() -> Member {
    let icvs = Icvs {
        threads: gpu::threads(),
        thread_limit: gpu::threads(),
        max_active_levels: 1,
        dynamic: false,
        schedule: Schedule::new(ScheduleKind::Auto, 0),
        proc_bind: ProcBind::False,
        default_device: 0,
        // SAFETY: the words are those of an allocator.
        default_allocator: unsafe { &*ALLOCATOR.as_ptr().cast() },
    };
    let (thread, league, placement) = (Rank::ALONE, Rank::ALONE, Placement::default());
    let first = Position { thread, league, level: 0, active_level: 0, threads: 1, placement, outer: ptr::null() };
    Member::detached(&setting(1, false, icvs, first), 0)
}

/// The setting of a `parallel` region of `size` threads that `outer` starts.
#[inline(always)]
fn inside(outer: &Member, size: usize) -> Setting {
    let around = outer.position;
    let (level, active_level) = (around.level + 1, around.active_level + usize::from(size > 1));
    let first = Position { level, active_level, threads: size, outer: &raw const outer.position, ..around };
    setting(size, false, outer.icvs.get(), first)
}

/// Runs `body` as a thread of a combined loop. Each pair is a number, and how many there are.
#[inline(always)]
pub(crate) fn as_grid_thread<R>(team: (u32, u32), thread: (u32, u32), body: impl FnOnce(&Member) -> R) -> R {
    let mut setting = context::with(|outer| inside(outer, thread.1 as usize));
    setting.first.league = Rank { number: team.0 as usize, size: team.1 as usize };
    let member = Member::detached(&setting, thread.0 as usize);
    context::enter(&member, || body(&member))
}

/// Who runs a region.
enum Runners {
    /// The calling thread alone.
    Caller,
    Team,
    /// The serial code of all the teams, each of which has made this same fork.
    League,
}

/// A region that has not yet begun.
pub struct Fork {
    site: &'static Site,
    setting: Setting,
    runners: Runners,
}

impl Fork {
    /// # Safety
    /// The fork is run or dropped before the caller returns.
    #[inline(always)]
    pub unsafe fn parallel(site: &'static Site, request: Request) -> Self {
        context::with(|outer| {
            if !gpu::is_serial() {
                return Self { site, setting: inside(outer, 1), runners: Runners::Caller };
            }
            let Icvs { threads, thread_limit, .. } = outer.icvs.get();
            let asked = if request.serial { 1 } else { request.size.unwrap_or(threads as usize) };
            Self { site, setting: inside(outer, asked.min(thread_limit as usize)), runners: Runners::Team }
        })
    }

    /// # Safety
    /// As for [`Self::parallel`].
    #[inline(always)]
    pub unsafe fn independent(site: &'static Site, request: Request) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::parallel(site, request) }
    }

    /// The host has made the grid from the clauses.
    ///
    /// # Safety
    /// As for [`Self::parallel`].
    #[inline(always)]
    pub unsafe fn teams(site: &'static Site, request: Request, _forks: bool) -> Self {
        context::with(|outer| {
            let is_outermost = gpu::is_serial() && !outer.is_league();
            if is_outermost && request.serial && gpu::team() != 0 {
                gpu::exit();
            }
            let (size, runners) =
                if is_outermost && !request.serial { (gpu::teams(), Runners::League) } else { (1, Runners::Caller) };
            let first = Position { thread: Rank::ALONE, outer: &raw const outer.position, ..outer.position };
            Self { site, setting: setting(size as usize, true, outer.icvs.get(), first), runners }
        })
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.setting.size
    }

    /// Runs `body` on every thread, and merges the results in thread order. In a league, only the team that has the
    /// result returns, since all that follows is the writing of it.
    #[inline(always)]
    pub fn run<R: Send>(self, body: impl Fn(&Member) -> R + Sync, merge: impl Fn(&mut R, R) + Sync) -> Option<R> {
        let Self { site, setting, runners } = self;
        match runners {
            Runners::Caller | Runners::League => {
                let is_league = matches!(runners, Runners::League);
                let partials = (is_league && size_of::<R>() != 0).then(Partials::new);
                let member = Member::detached(&setting, if is_league { gpu::team() as usize } else { 0 });
                let value = context::enter(&member, || body(&member));
                let Some(partials) = partials else { return Some(value) };
                // SAFETY: the region is all that the kernel does, unless it has one team.
                unsafe { partials.reduce_league(value, merge) }.or_else(|| gpu::exit())
            }
            Runners::Team => {
                let (size, mut result) = (setting.size as u32, MaybeUninit::<R>::uninit());
                let (place, outer) = (result.as_mut_ptr(), gpu::member());
                let job = move || {
                    let member = Member::detached(&setting, gpu::thread() as usize);
                    gpu::set_member((&raw const member).cast());
                    let value = body(&member);
                    gpu::set_member(outer);
                    member.agree(site, member.trail());
                    // SAFETY: the team is at the end of this region, and reads the result after a barrier.
                    unsafe { collective::reduce_team(size, value, &merge).map(|total| place.write(total)) };
                    if size_of::<R>() != 0 {
                        fork::wait(size);
                    }
                };
                // SAFETY: the size is within the thread limit, and the closures are `Sync`. No thread has failed.
                unsafe {
                    fork::run(size, job);
                    Some(result.assume_init())
                }
            }
        }
    }
}
