//! The queues of a team.

use std::collections::{BTreeMap, VecDeque};

use crossbeam_utils::CachePadded;

use super::deque::Deque;
use super::gate::Gate;
use super::job::{Header, Job};
use super::local::Frame;
use crate::sync::atomic::{AtomicUsize, Ordering, fence};
use crate::sync::{Arc, Mutex, lock};
use crate::team::{Seat, Sleeper};

/// One thread's part of a pool.
pub(crate) struct Lane {
    pub(crate) deque: Deque<Header>,
    seat: Arc<Seat>,
}

impl Lane {
    pub(crate) fn sleeper(&self) -> &Sleeper {
        &self.seat.sleeper
    }

    pub(crate) fn wake(&self) {
        self.sleeper().wake();
    }
}

/// The tasks of a team that are ready to run.
pub(crate) struct Pool {
    pub(crate) lanes: Box<[Lane]>,
    /// Odd while a thread sleeps for want of a task.
    alarm: AtomicUsize,
    /// The number of events in `gates`.
    events: AtomicUsize,
    /// The number of jobs in `shared`.
    waiting: CachePadded<AtomicUsize>,
    /// Jobs by priority, oldest first.
    shared: Mutex<BTreeMap<usize, VecDeque<Job>>>,
    /// The events that have not been fulfilled, by address.
    gates: Mutex<BTreeMap<usize, Arc<Gate>>>,
}

impl Pool {
    pub(crate) fn new(seats: &[Arc<Seat>]) -> Self {
        Self {
            lanes: seats.iter().map(|seat| Lane { deque: Deque::new(), seat: seat.clone() }).collect(),
            alarm: AtomicUsize::new(0),
            events: AtomicUsize::new(0),
            waiting: CachePadded::default(),
            shared: Mutex::default(),
            gates: Mutex::default(),
        }
    }

    /// The number of threads.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.lanes.len()
    }

    /// Queues `job` for the whole team. Any thread may call this.
    pub(crate) fn share(&self, job: Job, priority: usize) {
        let mut shared = lock(&self.shared);
        shared.entry(priority).or_default().push_back(job);
        self.waiting.fetch_add(1, Ordering::Relaxed);
        drop(shared);
        self.announce();
    }

    #[inline]
    pub(crate) fn has_shared(&self) -> bool {
        self.waiting.load(Ordering::Relaxed) != 0
    }

    /// Takes the most urgent shared job that is `wanted`.
    pub(crate) fn take_shared(&self, wanted: impl Fn(&Job) -> bool) -> Option<Job> {
        if !self.has_shared() {
            return None;
        }
        let mut shared = lock(&self.shared);
        let (&priority, jobs, position) = shared.iter_mut().rev().find_map(|(priority, jobs)| {
            let position = jobs.iter().position(&wanted)?;
            Some((priority, jobs, position))
        })?;
        let job = jobs.remove(position);
        if jobs.is_empty() {
            shared.remove(&priority);
        }
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        job
    }

    /// Wakes the threads that sleep for want of a task, after one has been queued.
    #[inline]
    pub(crate) fn announce(&self) {
        fence(Ordering::SeqCst);
        self.announce_after_fence();
    }

    #[inline]
    pub(crate) fn announce_after_fence(&self) {
        let alarm = self.alarm.load(Ordering::Relaxed);
        if alarm % 2 == 1 {
            self.ring(alarm);
        }
    }

    /// Wakes all, since a thread that waits inside a task might not be allowed to run the new one.
    #[cold]
    fn ring(&self, alarm: usize) {
        if self.alarm.compare_exchange(alarm, alarm.wrapping_add(1), Ordering::Release, Ordering::Relaxed).is_ok() {
            fence(Ordering::SeqCst);
            self.lanes.iter().for_each(|lane| lane.sleeper().wake_after_fence());
        }
    }

    /// Asks to be woken by the next task. The result says whether that has come.
    pub(crate) fn set_alarm(&self) -> impl Fn() -> bool {
        let set = self.alarm.fetch_or(1, Ordering::Acquire) | 1;
        fence(Ordering::SeqCst);
        move || self.alarm.load(Ordering::Acquire) != set
    }

    #[inline]
    pub(crate) fn has_events(&self) -> bool {
        self.events.load(Ordering::Relaxed) != 0
    }

    pub(crate) fn add_event(&self, gate: &Arc<Gate>) {
        lock(&self.gates).insert(Arc::as_ptr(gate).addr(), gate.clone());
        self.events.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn remove_event(&self, gate: &Gate) {
        lock(&self.gates).remove(&std::ptr::from_ref(gate).addr());
        self.events.fetch_sub(1, Ordering::Relaxed);
    }

    /// Gives up on the events of the children of `parent`.
    #[cold]
    pub(crate) fn abandon_events(&self, parent: *const Frame) {
        let gates: Vec<_> = lock(&self.gates).values().filter(|gate| gate.parent == parent.addr()).cloned().collect();
        gates.iter().for_each(|gate| gate.abandon(self));
    }
}
