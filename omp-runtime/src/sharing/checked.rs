//! The rights that are checked element by element, and the one that is trusted.

use super::awaited::AfterWriter;
use super::grid::{Grid, Span};
use super::loan::Loan;
use super::shadow::{ByIteration, Shadow, Table, Word};
use super::view::{Check, View};
use super::wavefront::Posting;
use crate::fault::Blame;
use crate::space::{Course, Iteration};

/// An array with its shadow.
pub struct Shadowed<G, W, const D: usize> {
    grid: G,
    shadow: Table<Shadow<W, D>>,
}

/// An array that the iterations of an `ordered(n)` loop hand on.
pub type Awaited<G, const D: usize> = Shadowed<G, ByIteration, D>;

/// A [`Shadowed`] array, as a loop passes it to each iteration.
pub struct Borrowed<'s, G, W, const D: usize>(pub(super) G, pub(super) &'s Shadow<W, D>);

impl<G: Copy, W, const D: usize> Clone for Borrowed<'_, G, W, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Copy, W, const D: usize> Copy for Borrowed<'_, G, W, D> {}

impl<G: Grid<D, Cell: Send + Sync>, W: Word + bytemuck::Zeroable, const D: usize> Shadowed<G, W, D> {
    /// # Safety
    /// The calling thread made `loan`, and `grid` comes from it.
    #[inline]
    pub unsafe fn new<S: ?Sized>(loan: Loan<'_, S>, grid: G) -> Self {
        // SAFETY: the caller's promise.
        Self { grid, shadow: unsafe { loan.table(|| Shadow::new(grid.extents())) } }
    }

    /// What each iteration makes its view from.
    #[inline(always)]
    pub fn borrowed(&self) -> Borrowed<'_, G, W, D> {
        Borrowed(self.grid, &self.shadow)
    }
}

impl<'s, G: Grid<D, Cell: Send>, const D: usize> Borrowed<'s, G, ByIteration, D> {
    /// # Safety
    /// The iteration has one view, whose borrows end before it posts. The shadow outlives the posting. The loan of the
    /// grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view_after(
        self,
        posting: &'s Posting<'s>,
        blame: &'static Blame,
    ) -> View<'s, G::Cell, G, AfterWriter<'s, D>, D> {
        // SAFETY: the caller's promise.
        unsafe { View::new(self.0, AfterWriter(self.1, posting), blame) }
    }
}

/// `unsafe(disjoint(a))`.
#[derive(Clone, Copy)]
pub struct Trusted(());

// SAFETY: the contract of `view`.
unsafe impl<const D: usize> Check<(), D> for Trusted {
    #[inline(always)]
    fn check(&self, (): (), _: Span<D>, _: bool, _: &Blame) {}

    const TAKES_RUNS: bool = true;

    #[inline(always)]
    fn check_run(&self, (): (), _: [usize; D], _: Course, _: bool, _: &Blame) {}

    #[inline(always)]
    fn allows_run(&self, (): (), _: [usize; D], _: Course, _: bool) -> bool {
        true
    }
}

impl Trusted {
    /// # Safety
    /// No two threads reach one element while either writes it.
    #[inline(always)]
    pub unsafe fn promise() -> Self {
        Self(())
    }

    /// # Safety
    /// The loan of the grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view<'a, G: Grid<D, Cell: Send + Sync>, const D: usize>(
        self,
        grid: G,
        _: &'a Iteration<'_>,
        blame: &'static Blame,
    ) -> View<'a, G::Cell, G, Self, D> {
        // SAFETY: the caller's promise, and that of `promise`.
        unsafe { View::new(grid, self, blame) }
    }
}
