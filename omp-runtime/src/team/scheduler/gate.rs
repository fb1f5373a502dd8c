//! The scheduler's side of the event of a detached task.

use super::local::Frame;
use super::node::Node;
use super::pool::Pool;
use crate::sync::Arc;
use crate::sync::atomic::{AtomicU8, Ordering};

const OPEN: u8 = 0;
pub(crate) const FULFILLED: u8 = 1;
/// The task was cancelled, or its creator has failed.
pub(crate) const WAIVED: u8 = 2;
/// Every handle was dropped.
pub(crate) const LOST: u8 = 3;

/// What stands between a detached task and its completion.
pub(crate) struct Gate {
    state: AtomicU8,
    completion: Arc<Node>,
    /// The address of the frame of the task's creator.
    pub(crate) parent: usize,
}

impl Gate {
    /// Holds back `completion`, a child of the task `parent`.
    pub(crate) fn new(completion: Arc<Node>, parent: &Frame) -> Self {
        Self { state: AtomicU8::new(OPEN), completion, parent: std::ptr::from_ref(parent).addr() }
    }

    pub(crate) fn state(&self) -> u8 {
        self.state.load(Ordering::Relaxed)
    }

    /// Leaves the state `OPEN` for `state`, or gives the state that came first.
    pub(crate) fn settle(&self, pool: &Pool, state: u8, doomed: bool) -> Result<(), u8> {
        self.state.compare_exchange(OPEN, state, Ordering::Relaxed, Ordering::Relaxed)?;
        pool.remove_event(self);
        Node::release(self.completion.clone(), doomed, &mut |job, priority| pool.share(job, priority));
        Ok(())
    }

    pub(crate) fn abandon(&self, pool: &Pool) {
        _ = self.settle(pool, WAIVED, true);
    }
}
