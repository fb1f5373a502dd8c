//! Notices when the tasks of a scope are too brief to be worth another thread.
//!
//! Handing a task over moves several cache lines between cores. Where bodies take less than that, the creator alone
//! is faster than the whole team.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::sync::atomic::{AtomicU32, Ordering};

/// One queued task in this many is timed.
const SAMPLE_EVERY: usize = 16;
/// A body that is done this soon on another thread may have spent all that time fetching its data.
const BRIEF_ELSEWHERE: Duration = Duration::from_micros(3);
/// About what it costs the creator to queue a task that another core takes.
const BRIEF_HERE: Duration = Duration::from_nanos(500);
/// How far a run may fall behind that rate, through cache misses and interrupts.
const SLACK: Duration = Duration::from_micros(20);
/// A run of brief tasks that ends before this length did not repay the wait for the queue to empty.
const WORTHWHILE_RUN: u32 = 256;
const FIRST_STREAK: u32 = 4;

/// The number of timed tasks in a row that were brief.
#[derive(Default)]
pub(crate) struct Pace(AtomicU32);

impl Pace {
    /// Whether the task with this serial number is timed.
    pub(crate) fn times(serial: usize) -> bool {
        serial % SAMPLE_EVERY == SAMPLE_EVERY - 1
    }

    /// Runs `body`, and tells `pace` how long it took.
    #[inline]
    pub(crate) fn sample(pace: Option<&Self>, body: impl FnOnce()) {
        let started = pace.map(|pace| (pace, Instant::now()));
        body();
        match started {
            Some((pace, start)) if start.elapsed() < BRIEF_ELSEWHERE => _ = pace.0.fetch_add(1, Ordering::Relaxed),
            Some((pace, _)) => pace.0.store(0, Ordering::Relaxed),
            None => {}
        }
    }
}

/// The creator's side: whether it is in a run of tasks that it keeps for itself.
pub(crate) struct Sprint {
    /// When the next task of the run must have ended.
    deadline: Cell<Option<Instant>>,
    length: Cell<u32>,
    /// The streak that starts a run. It doubles after each false start.
    streak: Cell<u32>,
    /// A long run is more often ended by an interrupt than by a long task, so it is tried again after so many samples.
    retry_in: Cell<u8>,
}

impl Sprint {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            deadline: Cell::new(None),
            length: Cell::new(0),
            streak: Cell::new(FIRST_STREAK),
            retry_in: Cell::new(0),
        }
    }

    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.deadline.get().is_some()
    }

    /// Whether to try a run. The creator asks whenever it queues a task that is timed.
    pub(crate) fn is_due(&self, pace: &Pace) -> bool {
        self.retry_in.replace(self.retry_in.get().saturating_sub(1)) == 1
            || pace.0.load(Ordering::Relaxed) >= self.streak.get()
    }

    /// Starts a run once no task is `unfinished`, as long as they keep finishing briefly. `help` runs one, if it can.
    pub(crate) fn start_when_drained(&self, pace: &Pace, unfinished: impl Fn() -> usize, help: impl Fn() -> bool) {
        let (mut left, mut deadline) = (unfinished(), Instant::now() + 2 * SLACK);
        while left > 0 {
            if !help() {
                (0..32).for_each(|_| std::hint::spin_loop());
            }
            let (finished, now) = (left - unfinished(), Instant::now());
            left -= finished;
            deadline = (deadline + BRIEF_ELSEWHERE * finished.min(64) as u32).min(now + 2 * SLACK);
            if now > deadline {
                return pace.0.store(0, Ordering::Relaxed);
            }
        }
        self.deadline.set(Some(Instant::now() + SLACK));
    }

    /// Notes that the creator has run a task. Each is timed, so that a run keeps at most one long task from the team.
    pub(crate) fn lap(&self, pace: &Pace) {
        let Some(deadline) = self.deadline.get() else { return };
        let now = Instant::now();
        if now < deadline {
            self.deadline.set(Some((deadline + BRIEF_HERE).min(now + SLACK)));
            self.length.update(|length| length.saturating_add(1));
        } else {
            self.stop(pace);
        }
    }

    pub(crate) fn stop(&self, pace: &Pace) {
        let repaid = self.length.take() >= WORTHWHILE_RUN;
        self.streak.update(|streak| if repaid { FIRST_STREAK } else { streak.saturating_mul(2) });
        self.retry_in.set(if repaid { 2 } else { 0 });
        self.deadline.set(None);
        pace.0.store(0, Ordering::Relaxed);
    }
}
