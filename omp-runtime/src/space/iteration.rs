//! What a loop's body is told about the iteration that it runs.

use super::NO_LANE;
use crate::team::Progress;

/// One of those that run the chunks of a loop.
#[derive(Clone, Copy)]
pub struct Worker {
    /// A number that no other has, among those that run the loop at the same time.
    pub id: u32,
    /// The thread's number in its team.
    pub thread: u32,
}

impl Worker {
    /// Thread `number` of a team.
    #[inline(always)]
    pub fn thread(number: usize) -> Self {
        Self { id: number as u32, thread: number as u32 }
    }
}

/// What a loop's body is told about the iteration. In the fast copy of the loop the flags are constants.
#[derive(Clone, Copy)]
pub struct Iteration<'a> {
    /// The iteration's number, from zero.
    pub index: u64,
    /// Who runs it.
    pub worker: Worker,
    /// See [`crate::worksharing::Manner::tracked`].
    pub tracked: bool,
    /// See [`crate::worksharing::Manner::covered`].
    pub covered: bool,
    /// Whether it lies in the loop's [`interior`](super::interior()).
    pub(crate) is_inside: bool,
    pub(crate) lane: usize,
    /// See [`opened_by`](super::opened_by).
    pub(crate) opened_lanes: u8,
    pub(crate) progress: Option<&'a Progress>,
}

impl Iteration<'_> {
    /// Stands for an iteration in the block that thread `number` runs.
    #[inline(always)]
    pub fn of_thread(number: usize) -> Self {
        let worker = Worker::thread(number);
        Self {
            index: number as u64,
            worker,
            tracked: true,
            covered: false,
            is_inside: false,
            lane: NO_LANE,
            opened_lanes: 0,
            progress: None,
        }
    }

    #[inline(always)]
    pub(crate) fn proven(self) -> Self {
        Self { tracked: false, covered: true, ..self }
    }

    /// The iteration as the subscripts under an `if` see it, which are covered only in the loop's interior.
    #[inline(always)]
    #[must_use]
    pub fn guarded(self) -> Self {
        Self { covered: self.covered & self.is_inside, ..self }
    }

    /// Whether the loop was cancelled, or an earlier iteration has left it.
    #[inline(always)]
    pub fn is_cut_off(self) -> bool {
        self.progress.is_some_and(|progress| progress.is_cut_off(self.index))
    }
}
