//! `disjoint(a)` on the host, where most accesses need no atomic read-modify-write.

mod membarrier;
#[cfg(all(test, loom))]
mod models;
mod records;
#[cfg(all(test, not(loom)))]
mod tests;

use super::grid::{Grid, Span};
use super::loan::Loan;
use super::shadow::Table;
use super::view::{Check, View};
use crate::fault::{Blame, Fault};
use crate::space::{Course, Iteration};
use records::{Owned, Records, WORKERS};

/// `disjoint(a)`.
pub struct Checked<G, const D: usize> {
    grid: G,
    /// With the extents that they cover.
    records: Table<([usize; D], Records)>,
}

impl<G: Grid<D, Cell: Send + Sync>, const D: usize> Checked<G, D> {
    /// # Safety
    /// The calling thread made `loan`, and `grid` comes from it.
    #[inline]
    pub unsafe fn new<S: ?Sized>(loan: Loan<'_, S>, grid: G) -> Self {
        let records = |extents: [usize; D]| (extents, Records::new(super::shadow::len_of(&extents)));
        // SAFETY: the caller's promise.
        Self { grid, records: unsafe { loan.table(|| records(grid.extents())) } }
    }

    /// What each iteration makes its view from.
    #[inline(always)]
    pub fn borrowed(&self) -> Borrowed<'_, G, D> {
        let (extents, records) = &*self.records;
        Borrowed(self.grid, OneWorkerEach { records, owned: records.owned(), extents: *extents, worker: 0 })
    }
}

/// A [`Checked`] array, as a loop passes it to each iteration.
#[derive(Clone, Copy)]
pub struct Borrowed<'s, G, const D: usize>(G, OneWorkerEach<'s, D>);

impl<'s, G: Grid<D, Cell: Send>, const D: usize> Borrowed<'s, G, D> {
    /// # Safety
    /// Each worker has one view at a time. The loan of the grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view<'a>(
        self,
        iteration: &'a Iteration<'_>,
        blame: &'static Blame,
    ) -> View<'a, G::Cell, G, OneWorkerEach<'s, D>, D> {
        let worker = iteration.worker.id;
        assert!(worker < WORKERS, "the loop has too many tasks for its elements to be checked");
        // SAFETY: the caller's promise.
        unsafe { View::new(self.0, OneWorkerEach { worker, ..self.1 }, blame) }
    }
}

/// The check of `disjoint(a)`.
#[derive(Clone, Copy)]
pub struct OneWorkerEach<'s, const D: usize> {
    records: &'s Records,
    owned: Owned<'s>,
    extents: [usize; D],
    worker: u32,
}

// SAFETY: rule 4.
unsafe impl<const D: usize> Check<(), D> for OneWorkerEach<'_, D> {
    #[inline(always)]
    fn check(&self, (): (), span: Span<D>, writes: bool, blame: &Blame) {
        let first = span.offset_in(&self.extents);
        for offset in 0..span.len {
            // SAFETY: the grid has checked the bounds of the span, and the records cover its extents.
            let is_marked = unsafe { self.owned.mark(self.worker, first + offset, writes) };
            if !is_marked {
                std::hint::cold_path();
                if !self.records.allows(self.worker, first + offset, writes) {
                    blame.raise(Fault::ThreadsOverlap { index: span.start() + offset });
                }
            }
        }
    }

    const TAKES_RUNS: bool = true;

    #[inline(always)]
    fn check_run(&self, (): (), first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        let hull = Span::hull(first, course);
        let (lowest, pace) = (hull.offset_in(&self.extents), course.stride.unsigned_abs().max(1) as usize);
        if let Err(element) = self.records.allow_all(self.worker, lowest..lowest + hull.len, pace, writes) {
            blame.raise(Fault::ThreadsOverlap { index: hull.start() + (element - lowest) });
        }
    }
}
