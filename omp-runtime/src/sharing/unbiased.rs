//! `disjoint(a)` on a device, where neighbouring elements go to different threads, and each has its shadow word.

use super::checked::{Borrowed, Shadowed};
use super::grid::{Grid, Span};
use super::shadow::{ByWorker, Shadow};
use super::view::{Check, View};
use crate::fault::{Blame, Fault};
use crate::space::Iteration;

/// `disjoint(a)`.
pub type Checked<G, const D: usize> = Shadowed<G, ByWorker, D>;

/// The check of `disjoint(a)`.
#[derive(Clone, Copy)]
pub struct OneWorkerEach<'s, const D: usize>(&'s Shadow<ByWorker, D>, u32);

// SAFETY: rule 4.
unsafe impl<const D: usize> Check<(), D> for OneWorkerEach<'_, D> {
    #[inline(always)]
    fn check(&self, (): (), span: Span<D>, writes: bool, blame: &Blame) {
        if let Err(clash) = self.0.note(self.1.into(), span, writes) {
            blame.raise(Fault::ThreadsOverlap { index: clash.index });
        }
    }
}

impl<'s, G: Grid<D, Cell: Send>, const D: usize> Borrowed<'s, G, ByWorker, D> {
    /// # Safety
    /// Each worker has one view at a time. The loan of the grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view<'a>(
        self,
        iteration: &'a Iteration<'_>,
        blame: &'static Blame,
    ) -> View<'a, G::Cell, G, OneWorkerEach<'s, D>, D> {
        // SAFETY: the caller's promise.
        unsafe { View::new(self.0, OneWorkerEach(self.1, iteration.worker.id), blame) }
    }
}
