//! One thread's view of the region that it is in.

use std::cell::Cell;
use std::ptr::{self, NonNull};

use super::fingerprint::Fingerprint;
use super::scheduler::local::Local;
use super::seat::{Seat, Team};
use super::tenure::Tenure;
use super::wait::Patience;
use crate::env::affinity::Placement;
use crate::env::{self, Icvs, ProcBind};
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::sync::Arc;

/// A number among so many.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rank {
    pub(super) number: usize,
    pub(super) size: usize,
}

impl Rank {
    pub(super) const ALONE: Self = Self { number: 0, size: 1 };
}

/// Where a thread stands among the regions around it. It never changes, so inner teams may read it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Position {
    pub(super) thread: Rank,
    pub(super) league: Rank,
    pub(super) level: usize,
    pub(super) active_level: usize,
    /// The product of the sizes of the teams around the thread, within its league.
    pub(super) threads: usize,
    pub(super) placement: Placement,
    pub(super) outer: *const Position,
}

// SAFETY: it points only to other positions, and none of them changes.
unsafe impl Sync for Position {}

/// All that the threads of a region start from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Setting {
    pub(super) size: usize,
    /// Whether the threads are the teams of a league.
    pub(super) league: bool,
    pub(super) bind: ProcBind,
    pub(super) icvs: Icvs,
    pub(super) patience: Patience,
    /// The position of thread 0.
    pub(super) first: Position,
}

impl Setting {
    /// The setting of a thread outside any region.
    pub(super) fn initial() -> Self {
        let first = Position {
            thread: Rank::ALONE,
            league: Rank::ALONE,
            level: 0,
            active_level: 0,
            threads: 1,
            placement: Placement::default(),
            outer: ptr::null(),
        };
        let (icvs, patience) = (env::settings().initial, Patience::among(1));
        Self { size: 1, league: false, bind: ProcBind::False, icvs, patience, first }
    }
}

/// A thread in a region, or outside all of them as a team of one. It lives on that thread's stack.
pub struct Member {
    pub(super) position: Position,
    /// The thread's number among those that share its work: the team's, or in `teams` the league's.
    rank: Rank,
    league: bool,
    team: Option<NonNull<Team>>,
    seats: NonNull<[Arc<Seat>]>,
    pub(crate) patience: Patience,
    pub(crate) icvs: Cell<Icvs>,
    pub(crate) tasks: Local,
    pub(super) epoch: Cell<u64>,
    /// The constructs that the thread has met, which the whole team must agree on.
    pub(super) trail: Cell<Fingerprint>,
    /// The construct that the thread is in without the rest of its team.
    enclosure: Cell<Option<&'static Site>>,
    pub(super) slots_used: Cell<usize>,
    pub(super) singles_met: Cell<u64>,
    /// Whether a worksharing construct ended with no barrier, so that one may still be added after it.
    pub(super) barrier_dropped: Cell<bool>,
    pub(super) tenures: Cell<NonNull<[Tenure]>>,
    /// The state of the innermost loop, where `ordered` and `cancel!` in called functions find it.
    pub(crate) innermost_loop: Cell<*const ()>,
}

impl Member {
    /// Thread `number` of a region whose threads never wait for each other.
    #[inline]
    pub(super) fn detached(setting: &Setting, number: usize) -> Self {
        let rank = Rank { number, size: setting.size };
        let mut position = setting.first;
        *if setting.league { &mut position.league } else { &mut position.thread } = rank;
        position.placement = position.placement.child(setting.bind, number, setting.size);
        Self {
            position,
            rank,
            league: setting.league,
            team: None,
            seats: NonNull::from(&[][..]),
            patience: setting.patience,
            icvs: Cell::new(setting.icvs),
            tasks: Local::new(),
            epoch: Cell::new(1),
            trail: Cell::default(),
            enclosure: Cell::new(None),
            slots_used: Cell::new(0),
            singles_met: Cell::new(0),
            barrier_dropped: Cell::new(false),
            tenures: Cell::new(NonNull::from(&[][..])),
            innermost_loop: Cell::new(ptr::null()),
        }
    }

    /// # Safety
    /// The thread has been started on a region of `team`, and drops the member before the region's join.
    #[inline]
    pub(super) unsafe fn seated(team: &Team, number: usize, epoch: u64) -> Self {
        // SAFETY: the caller's promise.
        let roster = unsafe { team.roster() };
        Self {
            team: Some(team.into()),
            seats: roster.seats[..roster.setting.size].into(),
            epoch: Cell::new(epoch),
            trail: Cell::new(team.key),
            ..Self::detached(&roster.setting, number)
        }
    }

    /// The thread's number among those that share its work.
    #[inline]
    pub fn number(&self) -> usize {
        self.rank.number
    }

    /// How many threads share the work.
    #[inline]
    pub fn size(&self) -> usize {
        self.rank.size
    }

    /// Whether the region is `teams`, and the threads are the teams of its league.
    #[inline]
    pub fn is_league(&self) -> bool {
        self.league
    }

    #[inline]
    pub(super) fn team(&self) -> Option<&Team> {
        // SAFETY: the team outlives its region, by the contract of `seated`.
        self.team.filter(|_| !cfg!(omp_device)).map(|team| unsafe { team.as_ref() })
    }

    /// Whether the thread can wait for others, and so shares places with them.
    #[inline]
    pub(crate) fn has_peers(&self) -> bool {
        if cfg!(omp_device) { self.size() > 1 } else { self.team.is_some() }
    }

    #[inline]
    pub(super) fn seats(&self) -> &[Arc<Seat>] {
        // SAFETY: the roster does not change during the region.
        unsafe { self.seats.as_ref() }
    }

    /// The history of this thread, which the rest of the team shares if it is at the same construct.
    #[inline]
    pub fn trail(&self) -> Fingerprint {
        self.trail.get()
    }

    /// The start of every history in this team.
    #[inline]
    pub(crate) fn key(&self) -> Fingerprint {
        self.team().map_or_else(Fingerprint::default, |team| team.key)
    }

    /// Notes something that the whole team must agree on by its next barrier.
    #[inline]
    pub(crate) fn record(&self, word: u64) {
        self.trail.set(self.trail.get().and(word));
    }

    /// Begins a worksharing construct. With `across_teams`, it is `distribute`.
    #[inline]
    pub fn begin(&self, site: &'static Site, across_teams: bool) {
        if self.league && !across_teams {
            raise(site, "", Fault::InsideTeams);
        }
        self.expect_whole_team(site);
        self.make_room(site);
        // The choice of a `single`'s thread depends on whether a barrier was dropped.
        self.trail.set(self.trail.get().and_site(site).flipped(self.barrier_dropped.get()));
    }

    #[inline]
    pub(super) fn expect_whole_team(&self, site: &'static Site) {
        if let Some(task) = self.tasks.explicit_task() {
            raise(site, "", Fault::Enclosed(task));
        }
        if let Some(outer) = self.enclosure.get()
            && (self.position.level > 0 || self.league)
        {
            raise(site, "", Fault::Enclosed(outer));
        }
    }

    /// The innermost construct that the thread is in without the rest of its team.
    #[inline]
    pub(crate) fn enclosure(&self) -> Option<*const Site> {
        self.enclosure.get().map(ptr::from_ref)
    }

    /// Marks the thread as apart from its team, inside the construct at `site`, until the result is dropped.
    #[inline]
    pub fn enclose(&self, site: &'static Site) -> Enclosure<'_> {
        Enclosure { member: self, outer: self.enclosure.replace(Some(site)) }
    }
}

/// See [`Member::enclose`].
#[must_use]
pub struct Enclosure<'a> {
    member: &'a Member,
    outer: Option<&'static Site>,
}

impl Drop for Enclosure<'_> {
    #[inline]
    fn drop(&mut self) {
        self.member.enclosure.set(self.outer);
    }
}
