//! The rights that are checked element by element, and the one that is trusted.

use super::awaited::AfterWriter;
use super::grid::{Grid, Locate, Span};
use super::inferred::outside_window;
use super::loan::Loan;
use super::shadow::{ByIteration, Shadow, Table, Word};
use super::view::{Check, View};
use super::wavefront::Posting;
use crate::fault::{Blame, Fault};
use crate::space::Course;
use crate::space::Iteration;

/// An array with its shadow.
pub struct Shadowed<G, W, const D: usize> {
    grid: G,
    shadow: Table<Shadow<W, D>>,
}

/// `disjoint(a[..])`, with the windows stated.
pub type Stated<G, const D: usize> = Shadowed<G, ByIteration, D>;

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

impl<G: Grid<D, Cell: Send + Sync>, W: Word, const D: usize> Shadowed<G, W, D> {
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

/// The elements that an iteration has stated and claimed.
#[derive(Clone, Copy)]
pub struct Window<const D: usize>(Span<D>);

/// The check of stated windows.
#[derive(Clone, Copy)]
pub struct InWindows<'s, const D: usize, const N: usize> {
    windows: [Window<D>; N],
    shadow: &'s Shadow<ByIteration, D>,
    owner: u64,
}

impl<const D: usize, const N: usize> InWindows<'_, D, N> {
    #[inline(always)]
    fn holds(&self, span: Span<D>) -> bool {
        self.windows.iter().any(|Window(window)| {
            let offset = span.start().wrapping_sub(window.start());
            window.index[..D - 1] == span.index[..D - 1] && offset <= window.len && span.len <= window.len - offset
        })
    }

    #[cold]
    fn check_each(self, first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        Span::of_run(first, course).flat_map(Span::elements).for_each(|span| self.check((), span, writes, blame));
    }
}

// SAFETY: rule 4. The windows were claimed in the shadow.
unsafe impl<const D: usize, const N: usize> Check<(), D> for InWindows<'_, D, N> {
    #[inline(always)]
    fn check(&self, (): (), span: Span<D>, writes: bool, blame: &Blame) {
        if span.len == 0 || self.holds(span) {
        } else if writes {
            outside_window(blame, span.start());
        } else {
            note_stated(self.shadow, self.owner, span, false, blame);
        }
    }

    const TAKES_RUNS: bool = true;

    #[inline(always)]
    fn check_run(&self, (): (), first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        if !self.holds(Span::hull(first, course)) {
            self.check_each(first, course, writes, blame);
        }
    }
}

#[inline]
fn note_stated<const D: usize>(
    shadow: &Shadow<ByIteration, D>,
    owner: u64,
    span: Span<D>,
    writes: bool,
    blame: &Blame,
) {
    if let Err(clash) = shadow.note(owner, span, writes) {
        blame.raise(Fault::StatedOverlap { index: clash.index });
    }
}

impl<'s, G: Grid<D, Cell: Send>, const D: usize> Borrowed<'s, G, ByIteration, D> {
    /// Claims the elements that `key` names for `iteration`.
    ///
    /// # Safety
    /// The loan of the grid lasts.
    #[inline(always)]
    pub unsafe fn claim<K>(self, iteration: &Iteration<'_>, key: K, blame: &'static Blame) -> Window<D>
    where
        G: Locate<K, D>,
    {
        // SAFETY: the caller's promise.
        let span = unsafe { self.0.locate(key, true, blame) }.1;
        note_stated(self.1, iteration.index, span, true, blame);
        Window(span)
    }

    /// # Safety
    /// The iteration claimed `windows`, and has one view. The loan of the grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view_of<'a, const N: usize>(
        self,
        iteration: &'a Iteration<'_>,
        windows: [Window<D>; N],
        blame: &'static Blame,
    ) -> View<'a, G::Cell, G, InWindows<'s, D, N>, D> {
        // SAFETY: the caller's promise.
        unsafe { View::new(self.0, InWindows { windows, shadow: self.1, owner: iteration.index }, blame) }
    }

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
