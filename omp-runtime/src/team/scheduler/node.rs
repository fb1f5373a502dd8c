//! A task in the graph of dependences.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::job::Job;
use crate::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use crate::sync::{Arc, Mutex, lock};

const COMPLETE: u8 = 1;
/// The task, or one that it depends on, did not run to its end.
const DOOMED: u8 = 2;

/// Takes a task that is ready, with its priority.
type Ready<'a> = &'a mut dyn FnMut(Job, usize);

pub(crate) struct Node {
    /// The tasks and events that it waits for, and one more until it is launched.
    waits: AtomicUsize,
    state: AtomicU8,
    priority: usize,
    links: Mutex<Links>,
}

#[derive(Default)]
struct Links {
    job: Option<Job>,
    successors: SmallVec<[Arc<Node>; 2]>,
    /// The turns that the task needs. All tasks take theirs in the order of their addresses, so none can deadlock.
    turns: Vec<Arc<Turn>>,
    turns_taken: usize,
}

/// Lets the tasks of one `mutexinoutset` run one at a time. It holds those that wait, or `None` while it is free.
#[derive(Default)]
pub(crate) struct Turn(Mutex<Option<VecDeque<Arc<Node>>>>);

impl Node {
    pub(crate) fn new(waits: usize, priority: usize) -> Arc<Self> {
        Arc::new(Self { waits: AtomicUsize::new(waits), state: AtomicU8::new(0), priority, links: Mutex::default() })
    }

    /// Makes a node that has no job, and is complete as soon as what `link` makes it follow is.
    pub(crate) fn junction(link: impl FnOnce(&Arc<Self>)) {
        let junction = Self::new(1, 0);
        link(&junction);
        Self::release(junction, false, &mut |_, _| unreachable!("nothing follows it yet"));
    }

    #[inline]
    pub(crate) fn is_complete(&self) -> bool {
        self.state.load(Ordering::Acquire) & COMPLETE != 0
    }

    /// Whether the task has run to its end, so that nothing need remember it.
    #[inline]
    pub(crate) fn has_succeeded(&self) -> bool {
        self.state.load(Ordering::Acquire) == COMPLETE
    }

    pub(crate) fn is_doomed(&self) -> bool {
        self.state.load(Ordering::Relaxed) & DOOMED != 0
    }

    /// Makes `this`, which has not been launched, wait for `earlier`.
    pub(crate) fn follow(this: &Arc<Self>, earlier: &Self) {
        if !earlier.is_complete() {
            let mut links = lock(&earlier.links);
            if !earlier.is_complete() {
                if !links.successors.last().is_some_and(|last| Arc::ptr_eq(last, this)) {
                    this.waits.fetch_add(1, Ordering::Relaxed);
                    links.successors.push(this.clone());
                }
                return;
            }
        }
        if earlier.is_doomed() {
            this.state.fetch_or(DOOMED, Ordering::Relaxed);
        }
    }

    /// Makes the task, which has not been launched, run only while it has `turn`.
    pub(crate) fn need(&self, turn: &Arc<Turn>) {
        let turns = &mut lock(&self.links).turns;
        if let Err(position) = turns.binary_search_by_key(&Arc::as_ptr(turn), Arc::as_ptr) {
            turns.insert(position, turn.clone());
        }
    }

    /// Gives the node its job, once it has all its edges.
    pub(crate) fn launch(this: Arc<Self>, job: Job, ready: Ready<'_>) {
        lock(&this.links).job = Some(job);
        Self::release(this, false, ready);
    }

    /// Ends one of the node's waits.
    pub(crate) fn release(this: Arc<Self>, doomed: bool, ready: Ready<'_>) {
        if doomed {
            this.state.fetch_or(DOOMED, Ordering::Relaxed);
        }
        if this.waits.fetch_sub(1, Ordering::AcqRel) == 1 {
            Self::take_turns(&this, ready);
        }
    }

    /// Goes on taking turns, until one is in use or the task is ready.
    fn take_turns(this: &Arc<Self>, ready: Ready<'_>) {
        let mut links = lock(&this.links);
        while let Some(turn) = links.turns.get(links.turns_taken).cloned() {
            links.turns_taken += 1;
            match &mut *lock(&turn.0) {
                Some(waiting) => return waiting.push_back(this.clone()),
                free => *free = Some(VecDeque::new()),
            }
        }
        let job = links.job.take();
        drop(links);
        match job {
            Some(job) => ready(job, this.priority),
            None => this.complete(this.is_doomed(), ready),
        }
    }

    /// Releases the tasks that wait for this one.
    pub(crate) fn complete(&self, failed: bool, ready: Ready<'_>) {
        let Links { successors, turns, .. } = {
            let mut links = lock(&self.links);
            self.state.store(if failed { COMPLETE | DOOMED } else { COMPLETE }, Ordering::Release);
            std::mem::take(&mut *links)
        };
        for turn in turns {
            let next = {
                let mut waiting = lock(&turn.0);
                waiting.as_mut().and_then(VecDeque::pop_front).or_else(|| waiting.take().and(None))
            };
            if let Some(next) = next {
                Self::take_turns(&next, ready);
            }
        }
        successors.into_iter().for_each(|successor| Self::release(successor, failed, ready));
    }
}
