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
    /// The priority, within the limit of `OMP_MAX_TASK_PRIORITY`.
    #[inline]
    pub(super) fn rank(self) -> usize {
        if self.priority == 0 { 0 } else { self.priority.min(env::settings().max_task_priority) }
    }
}
