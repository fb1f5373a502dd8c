//! The right to one's own part, inferred from the subscripts.

use std::marker::PhantomData;

use super::grid::{Grid, Span};
use super::plan::{Plan, may_track};
use super::reach::{Fit, Reach, Value};
use super::unrolled::unrolled;
use super::view::{Check, View};
use crate::fault::{Blame, Fault};
use crate::space::{Course, Iteration};

/// The plan of an array. A loop passes it to each iteration by value.
#[derive(Clone, Copy)]
pub struct Windows<'p, G, const D: usize, const P: usize, const T: usize, const N: usize> {
    grid: PhantomData<G>,
    fits: [[Fit<P, T>; D]; N],
    plan: &'p Plan<D, P, T, N>,
    /// Whether its elements need not be `Sync`, so that every access counts as a write.
    is_sole: bool,
}

impl<const D: usize, const P: usize, const T: usize, const N: usize> Plan<D, P, T, N> {
    /// The windows on `grid`.
    #[inline(always)]
    pub fn windows<G: Grid<D, Cell: Sync>>(&self, _grid: G) -> Windows<'_, G, D, P, T, N> {
        Windows { grid: PhantomData, fits: self.fits, plan: self, is_sole: false }
    }
}

impl<const D: usize, const P: usize, const T: usize> Plan<D, P, T, 1> {
    /// The windows on `grid`, where there is one subscript and it is written.
    #[inline(always)]
    pub fn sole_windows<G: Grid<D>>(&self, _grid: G) -> Windows<'_, G, D, P, T, 1> {
        Windows { grid: PhantomData, fits: self.fits, plan: self, is_sole: true }
    }
}

/// The check of one iteration.
#[derive(Clone, Copy)]
pub struct Inferred<'p, const D: usize, const P: usize, const T: usize, const N: usize> {
    /// The plan's reaches, built again where LLVM can see them.
    reaches: [Reach<D, P, T>; N],
    fits: [[Fit<P, T>; D]; N],
    plan: &'p Plan<D, P, T, N>,
    point: [i64; P],
    owner: u64,
    is_tracked: bool,
    is_sole: bool,
}

impl<'p, G: Grid<D, Cell: Send>, const D: usize, const P: usize, const T: usize, const N: usize>
    Windows<'p, G, D, P, T, N>
{
    /// The view of `owner`, which is the iteration or the thread at `point`.
    ///
    /// # Safety
    /// `grid` and `reaches` equal the plan's, `point` lies in its domain, and the loop is tracked if the plan is. Each owner has
    /// its own point, and one view at a time. The loan of the grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view<'a>(
        self,
        grid: G,
        iteration: &'a Iteration<'_>,
        (owner, point): (u64, [i64; P]),
        reaches: [Reach<D, P, T>; N],
        blame: &'static Blame,
    ) -> View<'a, G::Cell, G, Inferred<'p, D, P, T, N>, D> {
        let Self { fits, plan, is_sole, .. } = self;
        let is_tracked = iteration.tracked && plan.is_tracked();
        if is_tracked {
            plan.claim_windows(owner, point, blame);
        }
        // SAFETY: the caller's promise.
        unsafe { View::new(grid, Inferred { reaches, fits, plan, point, owner, is_tracked, is_sole }, blame) }
    }
}

/// The witness of a read whose subscript has no known reach.
pub struct Anywhere;

impl<const D: usize, const P: usize, const T: usize, const N: usize> Inferred<'_, D, P, T, N> {
    #[inline(always)]
    fn writes_anything(&self) -> bool {
        let mut writes = false;
        unrolled!(site < N => { writes |= self.reaches[site].writes });
        writes
    }
}

// SAFETY: rule 4. The witness is the number of a reach, whether that is a guess, and the value of each of its terms.
unsafe impl<const D: usize, const P: usize, const T: usize, const N: usize> Check<(usize, bool, [[Value; T]; D]), D>
    for Inferred<'_, D, P, T, N>
{
    #[inline(always)]
    fn check(
        &self,
        (site, is_guess, values): (usize, bool, [[Value; T]; D]),
        span: Span<D>,
        writes: bool,
        blame: &Blame,
    ) {
        let reach = &self.reaches[site];
        if !writes && !self.writes_anything() {
        } else if may_track() && self.is_tracked {
            self.plan.track(self.owner, span, writes || self.is_sole, blame);
        } else if (writes && !reach.writes) || !reach.holds(&self.fits[site], &self.point, &values, span) {
            if writes || !is_guess || self.is_sole {
                outside_window(blame, span.start());
            }
            self.plan.check_stray_read(self.point, span, blame);
        }
    }

    const TAKES_RUNS: bool = true;

    #[inline(always)]
    fn check_run(
        &self,
        (site, is_guess, values): (usize, bool, [[Value; T]; D]),
        first: [usize; D],
        course: Course,
        writes: bool,
        blame: &Blame,
    ) {
        let reach = &self.reaches[site];
        if !writes && !self.writes_anything() {
        } else if may_track() && self.is_tracked {
            self.plan.track_run(self.owner, first, course, writes || self.is_sole, blame);
        } else if (writes && !reach.writes) || !reach.holds_run(&self.fits[site], &self.point, &values, first, course) {
            if writes || !is_guess || self.is_sole {
                outside_window(blame, self.plan.first_outside(site, self.point, values, first, course));
            }
            self.plan.check_stray_run(self.point, first, course, blame);
        }
    }

    #[inline(always)]
    fn allows_run(
        &self,
        (site, _, values): (usize, bool, [[Value; T]; D]),
        first: [usize; D],
        course: Course,
        writes: bool,
    ) -> bool {
        let (reach, is_tracked) = (&self.reaches[site], may_track() && self.is_tracked);
        !is_tracked
            && (reach.writes || !writes)
            && reach.holds_run(&self.fits[site], &self.point, &values, first, course)
    }
}

// SAFETY: rule 4.
unsafe impl<const D: usize, const P: usize, const T: usize, const N: usize> Check<Anywhere, D>
    for Inferred<'_, D, P, T, N>
{
    #[inline(always)]
    fn check(&self, _: Anywhere, span: Span<D>, writes: bool, blame: &Blame) {
        if writes || self.is_sole {
            outside_window(blame, span.start());
        } else if may_track() && self.is_tracked {
            self.plan.track(self.owner, span, false, blame);
        } else if self.writes_anything() {
            self.plan.check_stray_read(self.point, span, blame);
        }
    }

    const TAKES_RUNS: bool = true;

    #[inline(always)]
    fn check_run(&self, _: Anywhere, first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        if writes || self.is_sole {
            outside_window(blame, first[D - 1]);
        } else if may_track() && self.is_tracked {
            self.plan.track_run(self.owner, first, course, false, blame);
        } else if self.writes_anything() {
            self.plan.check_stray_run(self.point, first, course, blame);
        }
    }
}

#[cold]
#[inline(never)]
pub(super) fn outside_window(blame: &Blame, index: usize) -> ! {
    blame.raise(Fault::OutsideWindow { index })
}
