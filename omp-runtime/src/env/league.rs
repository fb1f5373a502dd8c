//! The two control variables of `teams`, which the whole process shares.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::settings;

/// A count that a routine may set in place of the environment's. Zero stands for "not set".
pub(crate) struct Override(AtomicUsize);

pub(crate) static NUM_TEAMS: Override = Override(AtomicUsize::new(0));
pub(crate) static TEAMS_THREAD_LIMIT: Override = Override(AtomicUsize::new(0));

impl Override {
    pub(crate) fn set(&self, count: usize) {
        self.0.store(count, Relaxed);
    }

    fn get(&self) -> Option<usize> {
        Some(self.0.load(Relaxed)).filter(|&count| count > 0)
    }
}

/// The size of a league with no `num_teams` clause, if the user has chosen one.
pub fn num_teams() -> Option<usize> {
    NUM_TEAMS.get().or(settings().num_teams)
}

/// The most threads in each team of a league with no `thread_limit` clause, if the user has chosen that.
pub fn teams_thread_limit() -> Option<usize> {
    TEAMS_THREAD_LIMIT.get().or(settings().teams_thread_limit)
}
