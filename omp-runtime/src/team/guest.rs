//! How a team comes to run tasks: its pool, the workers that come back for it, and the team with no region.

use crossbeam_utils::CachePadded;

use super::context;
use super::crew::{self, Crew};
use super::fork::{Fork, Request};
use super::member::{Member, Setting};
use super::scheduler::help::{Reach, Worker};
use super::scheduler::pool::Pool;
use super::seat::{Seat, Team};
use crate::site::Site;
use crate::sync::atomic::{AtomicUsize, Ordering, fence};
use crate::sync::{Arc, Mutex, UnsafeCell, lock};

/// The way in to a team's pool.
#[derive(Default)]
pub(super) struct Door {
    /// The size of the team while the pool is open, and otherwise zero.
    open: AtomicUsize,
    /// Kept from region to region, and written only under `opening` while the door is closed.
    pool: UnsafeCell<Option<Arc<Pool>>>,
    opening: Mutex<()>,
    guests: CachePadded<AtomicUsize>,
}

impl Door {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.admits(0)
    }

    #[inline]
    pub(super) fn admits(&self, thread: usize) -> bool {
        self.open.load(Ordering::Acquire) > thread
    }
}

impl Team {
    /// Runs tasks on idle worker `number` until the pool closes, or the worker is `called` to a region.
    #[cold]
    pub(super) fn visit(&self, number: usize, called: &dyn Fn() -> bool) {
        self.door.guests.fetch_add(1, Ordering::Relaxed);
        // Either the thread that closes the door sees this guest, or this guest sees the door closed.
        fence(Ordering::SeqCst);
        if self.door.admits(number) {
            // SAFETY: the region is not concluded until its guests have left.
            let member = unsafe { Member::seated(self, number, 0) };
            member.position.placement.bind();
            crew::idle_with(member.patience);
            Worker::seated(&member).help(Reach::ANY, &mut || called() || !self.door.is_open());
        }
        if self.door.guests.fetch_sub(1, Ordering::Release) == 1 {
            self.host.sleeper.wake();
        }
    }

    /// Closes the pool, whose tasks have all finished, and waits until the guests have left.
    #[cold]
    pub(super) fn close_pool(&self, seats: &[Arc<Seat>], setting: &Setting) {
        self.door.open.store(0, Ordering::Relaxed);
        wake_all(seats);
        self.host.sleeper.wait(setting.patience, || self.door.guests.load(Ordering::Acquire) == 0);
    }
}

fn wake_all(seats: &[Arc<Seat>]) {
    fence(Ordering::SeqCst);
    seats.iter().for_each(|seat| seat.sleeper.wake_after_fence());
}

impl Member {
    /// Whether the thread's tasks go to the team of its region.
    #[inline]
    pub(crate) fn shares_tasks(&self) -> bool {
        self.team().is_some() && !self.is_league()
    }

    /// Whether the thread is outside any region, and free to use the default team. On a rayon worker it is not: a crew
    /// for each of them would crowd the machine.
    fn has_default_team(&self) -> bool {
        let outside = self.position.level == 0 && self.position.league.size == 1 && !self.is_league();
        outside
            && self.icvs.get().threads.min(self.icvs.get().thread_limit) > 1
            && !cfg!(feature = "simd-only")
            && rayon::current_thread_index().is_none()
    }

    /// Whether no other thread could run this one's tasks.
    pub(crate) fn works_alone(&self) -> bool {
        !self.shares_tasks() && !self.has_default_team()
    }

    /// The pool of the thread's team, which from now on runs tasks whenever it waits.
    pub(crate) fn open_pool(&self) -> &Arc<Pool> {
        let (door, seats) = (&self.team().expect("only a team has a pool").door, self.seats());
        // A guest may find the door closed again behind it.
        if !door.is_open() && !self.is_guest() {
            let _opening = lock(&door.opening);
            if !door.is_open() {
                // SAFETY: no thread reads the pool until it has seen the door open.
                door.pool.with_mut(|pool| unsafe {
                    if (*pool).as_ref().is_none_or(|pool| pool.size() != seats.len()) {
                        *pool = Some(Arc::new(Pool::new(seats)));
                    }
                });
                door.open.store(seats.len(), Ordering::Release);
                wake_all(seats);
            }
        }
        // SAFETY: the door has been open, so the pool stays as it is until the region is concluded.
        door.pool.with(|pool| unsafe { (*pool).as_ref() }).expect("an open door has a pool")
    }

    /// No region has epoch zero.
    fn is_guest(&self) -> bool {
        self.epoch.get() == 0
    }

    /// Waits until `ready` holds, and runs tasks meanwhile if the team has any.
    #[inline]
    pub(super) fn work_or_wait(&self, team: &Team, mut ready: impl FnMut() -> bool) {
        let mut has_tasks = false;
        self.seats()[self.number()].sleeper.wait(self.patience, || {
            ready() || {
                has_tasks = team.door.is_open();
                has_tasks
            }
        });
        if has_tasks {
            self.work(&mut ready);
        }
    }

    #[cold]
    fn work(&self, ready: &mut dyn FnMut() -> bool) {
        Worker::seated(self).help(Reach::ANY, ready);
    }
}

/// A team for the tasks of a thread that has none: the default team outside any region, and otherwise a team of one.
/// Its workers come as guests, and the thread itself stays where it is except while it runs a task.
pub(crate) struct Session {
    member: Member,
    crew: Option<Box<Crew>>,
}

impl Session {
    /// # Safety
    /// `host` is the calling thread's member, and outlives the session. All tasks have finished when it is dropped.
    pub(crate) unsafe fn begin(host: &Member, site: &'static Site) -> Box<Self> {
        debug_assert!(context::with(|current| std::ptr::eq(current, host)));
        // SAFETY: the caller's promise.
        let default_team = host.has_default_team().then(|| unsafe { Fork::parallel(site, Request::default()) });
        let (setting, mut crew) = default_team.and_then(Fork::into_crew).unwrap_or_else(|| {
            let alone = Setting { icvs: host.icvs.get(), patience: host.patience, ..Setting::initial() };
            (Setting { first: host.position, ..alone }, Crew::take())
        });
        crew.prepare(&setting);
        // SAFETY: the crew is idle, and is put back only after the member's last use.
        let member = unsafe { Member::seated(&crew.team, 0, crew.epoch) };
        Box::new(Self { member, crew: Some(crew) })
    }

    #[inline]
    pub(crate) fn member(&self) -> &Member {
        &self.member
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(crew) = self.crew.take() {
            // SAFETY: this thread owns the crew.
            crew.team.close_pool(self.member.seats(), &unsafe { crew.team.roster() }.setting);
            crew.put_back();
        }
    }
}
