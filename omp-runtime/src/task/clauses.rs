//! The clauses that say when a task runs.

use crate::env;

/// What `if`, `final` and `priority` ask for.
#[derive(Clone, Copy, Default)]
pub struct Clauses {
    /// Whether `if` is false, so that the creator goes on only when the body has run.
    pub undeferred: bool,
    /// Whether `final` is true, so that all descendants run where they are created.
    pub is_final: bool,
    /// `priority`.
    pub priority: usize,
}

impl Clauses {
    /// The values of the three clauses. A priority is a hint, and one below zero counts as none.
    #[inline]
    pub fn new(deferred: bool, is_final: bool, priority: impl TryInto<usize>) -> Self {
        Self { undeferred: !deferred, is_final, priority: priority.try_into().unwrap_or(0) }
    }

    /// The priority, within the limit of `OMP_MAX_TASK_PRIORITY`.
    #[inline]
    pub(super) fn rank(self) -> usize {
        if self.priority == 0 { 0 } else { self.priority.min(env::settings().max_task_priority) }
    }
}
