//! The memory that the threads of a team share.

use std::any::Any;

use crossbeam_utils::CachePadded;

use super::claim::Claim;
use super::fingerprint::Fingerprint;
use super::guest::Door;
use super::job::Job;
use super::mailbox::Mailbox;
use super::member::Setting;
use super::wait::Sleeper;
use super::workshare::{Banks, Workshare};
use crate::sync::atomic::{AtomicU8, AtomicU64};
use crate::sync::{Arc, Mutex, UnsafeCell};

#[cfg(not(loom))]
const _: () = assert!(size_of::<Start>() <= 64, "a fork sends one cache line");

/// What a parent sends down.
#[derive(Default)]
pub(super) struct Start {
    /// The epoch that the thread may enter.
    pub(super) epoch: AtomicU64,
    /// The region that begins with that epoch. `None` tells the worker to end.
    pub(super) job: UnsafeCell<Option<Job>>,
}

/// What a child sends up. A small result shares the cache line of the signal.
#[derive(Default)]
#[repr(C)]
pub(super) struct Arrival {
    /// Twice the epoch that the thread has completed, plus [`FINISHED`] at the end of the region.
    pub(super) signal: AtomicU64,
    fingerprints: [AtomicU64; 2],
    pub(super) result: Mailbox,
}

impl Arrival {
    /// The history with which the thread ends `epoch`. It may be at the end of the next before another has looked.
    #[inline]
    pub(super) fn fingerprint(&self, epoch: u64) -> &AtomicU64 {
        &self.fingerprints[(epoch % 2) as usize]
    }
}

pub(super) const FINISHED: u64 = 1;

/// One thread's part of a team. Each field has a cache line of its own, since each has its own writer.
#[derive(Default)]
pub(crate) struct Seat {
    pub(super) start: CachePadded<Start>,
    pub(super) arrival: CachePadded<Arrival>,
    pub(crate) sleeper: CachePadded<Sleeper>,
    /// The chunks that the thread has left in each dynamic loop, for others to steal.
    pub(super) backlog: Banks<AtomicU64>,
    /// The claims of the subtree that the thread is the deputy of, on the first places that the region writes.
    pub(super) claims: CachePadded<[Claim; if cfg!(loom) { 0 } else { 16 }]>,
}

// SAFETY: the cells are handed over by the signals beside them, as the module's documentation lays out, and what
// travels through them is `Send` by the bounds of `Fork::run` and `Member::reduce`.
unsafe impl Sync for Seat {}
// SAFETY: as above.
unsafe impl Send for Seat {}

/// What changes only between regions.
pub(super) struct Roster {
    pub(super) seats: Vec<Arc<Seat>>,
    pub(super) setting: Setting,
}

pub(super) struct Team {
    /// Written only where it differs from the last region's, so that it stays in the workers' caches.
    pub(super) roster: UnsafeCell<Roster>,
    pub(super) key: Fingerprint,
    pub(super) stop: AtomicU8,
    pub(super) door: Door,
    /// The seat of thread 0, for a worker that may no longer read the roster.
    pub(super) host: Arc<Seat>,
    pub(super) panic: Mutex<Option<Box<dyn Any + Send>>>,
    /// The number of `single` constructs of this region that have found their thread.
    pub(super) singles: CachePadded<AtomicU64>,
    /// What thread 0 shows the team after a barrier, by the parity of the epoch that follows it.
    pub(super) notices: [CachePadded<Mailbox>; 2],
    pub(super) workshares: Banks<CachePadded<Workshare>>,
}

// SAFETY: the roster is written only while every worker waits for a fork, and a notice only while the team waits for
// a release. What a notice holds is `Send + Sync` by the bounds of `Member::all_reduce`.
unsafe impl Sync for Team {}
// SAFETY: as above.
unsafe impl Send for Team {}

impl Team {
    pub(super) fn new(setting: Setting) -> Self {
        let host = Arc::<Seat>::default();
        Self {
            roster: UnsafeCell::new(Roster { seats: vec![host.clone()], setting }),
            host,
            door: Door::default(),
            key: Fingerprint::random(),
            stop: AtomicU8::new(0),
            panic: Mutex::new(None),
            singles: CachePadded::default(),
            notices: Default::default(),
            workshares: Banks::default(),
        }
    }

    /// # Safety
    /// The caller is in a region of this team, or owns its crew, and the borrow ends before that does.
    #[inline]
    pub(super) unsafe fn roster(&self) -> &Roster {
        // SAFETY: only the crew's owner writes the roster, between regions.
        self.roster.with(|roster| unsafe { &*roster })
    }
}
