//! Settles, before a loop starts, whether its windows on one array are proven apart or must be tracked.
//!
//! Every program builds this for each shape of subscript, so it has plain loops in place of iterators.

use super::grid::{Grid, Span};
use super::layout::{self, Layout};
use super::loan::Loan;
use super::plain::tell_iterations_apart;
use super::proof::Part;
use super::reach::{Fit, Line, Reach, Value};
use super::shadow::{ByIteration, Shadow, Table};
use crate::fault::{Blame, Fault};
use crate::space::{Axis, Course};

/// The `N` subscripts of one array, each with `D` axes of `P` loop variables and `T` terms.
pub struct Plan<const D: usize, const P: usize, const T: usize, const N: usize> {
    reaches: [Reach<D, P, T>; N],
    domain: [Axis; P],
    pub(super) fits: [[Fit<P, T>; D]; N],
    /// The length at which tiles are cut, if the proof needs that.
    row_len: Option<i64>,
    shadow: Option<Table<Shadow<ByIteration, D>>>,
}

impl<const D: usize, const P: usize, const T: usize, const N: usize> Plan<D, P, T, N> {
    /// # Safety
    /// The calling thread made `loan`, and `grid` comes from it.
    #[inline(always)]
    pub unsafe fn new<S: ?Sized>(
        loan: Loan<'_, S>,
        grid: impl Grid<D>,
        domain: [Axis; P],
        reaches: [Reach<D, P, T>; N],
    ) -> Self {
        // SAFETY: the caller's promise.
        let extents = &move || unsafe { grid.extents() };
        #[cfg(not(omp_device))]
        let extents: &dyn Fn() -> _ = extents;
        // SAFETY: the caller's promise.
        unsafe { Self::settle(loan.untyped(), extents, domain, reaches) }
    }

    /// [`Self::new`] for all types of array at once.
    #[cfg_attr(omp_device, inline(always))]
    #[cfg_attr(not(omp_device), inline(never))]
    unsafe fn settle<F: Fn() -> [usize; D] + ?Sized>(
        loan: Loan<'_, ()>,
        extents: &F,
        domain: [Axis; P],
        reaches: [Reach<D, P, T>; N],
    ) -> Self {
        let mut plan = Self { reaches, domain, fits: [[Fit::PLAIN; D]; N], row_len: None, shadow: None };
        let (mut writes, mut part) = (false, 0);
        while part < N * D * T {
            let (site, axis, term) = (part / T / D, part / T % D, part % T);
            plan.fits[site][axis].counts[term] = reaches[site].lines[axis].terms[term].count;
            (writes, part) = (writes | reaches[site].writes, part + 1);
        }
        let is_plain = !writes | tell_iterations_apart(&reaches, &domain);
        #[cfg(omp_device)]
        let is_plain = !crate::team::device::needs_checks(is_plain);
        if may_track() && !is_plain && !plan.prove() {
            // SAFETY: the caller's promise.
            plan.shadow = Some(unsafe { shadow_of(loan, extents) });
        }
        plan
    }

    /// The functions that a loop with this plan calls and never inlines.
    #[cfg(not(omp_device))]
    pub(crate) fn cold_functions() -> [*const (); 4] {
        [Self::settle::<dyn Fn() -> _> as _, Self::track as _, Self::claim_windows as _, Self::check_stray_read as _]
    }

    /// Whether the elements must be checked one by one.
    #[inline(always)]
    pub fn is_tracked(&self) -> bool {
        may_track() && self.shadow.is_some()
    }

    fn parts(&self) -> [[Part<'_>; D]; N] {
        let (mut parts, mut part) = ([[Part::NONE; D]; N], 0);
        while part < N * D {
            let (site, axis) = (part / D, part % D);
            let (Reach { lines, writes, is_tile, .. }, fit) = (&self.reaches[site], &self.fits[site][axis]);
            let (base, along, terms) = (lines[axis].base, &lines[axis].along, &lines[axis].terms);
            parts[site][axis] = Part { base, along, terms, counts: &fit.counts, writes: *writes, is_tile: *is_tile };
            part += 1;
        }
        parts
    }

    #[inline(always)]
    fn layout<'a>(&'a self, parts: &'a [[Part<'a>; D]; N]) -> Layout<'a> {
        Layout { parts: parts.as_flattened(), axes: D, domain: &self.domain, row_len: self.row_len }
    }

    #[inline(never)]
    fn prove(&mut self) -> bool {
        let mut part = 0;
        while part < N * D * T {
            let (site, axis, term) = (part / T / D, part / T % D, part % T);
            let Line { along, terms, .. } = &self.reaches[site].lines[axis];
            if terms[term].is_open {
                self.fits[site][axis].counts[term] = layout::room_for(terms[term].stride, along, terms, &self.domain);
            }
            part += 1;
        }
        let parts = self.parts();
        if self.layout(&parts).are_apart() {
            return true;
        }
        self.row_len = self.layout(&parts).row_len_that_parts_tiles();
        let (Some(row_len), mut site) = (self.row_len, 0) else { return false };
        while site < N {
            if let Some(row) = self.layout(&self.parts()).row_start(site) {
                self.fits[site][0].cut(row_len, &row, &self.reaches[site].lines[0], &self.domain);
            }
            site += 1;
        }
        true
    }

    /// Checks a read that no subscript foretold against the windows of the other iterations.
    #[cold]
    #[inline(never)]
    pub(super) fn check_stray_read(&self, point: [i64; P], span: Span<D>, blame: &Blame) {
        if let Some(index) = self.first_in_other_window(point, span) {
            blame.raise(Fault::IterationsOverlap { index });
        }
    }

    /// [`Self::check_stray_read`] for a run.
    #[cold]
    #[inline(never)]
    pub(super) fn check_stray_run(&self, point: [i64; P], first: [usize; D], course: Course, blame: &Blame) {
        if self.first_in_other_window(point, Span::hull(first, course)).is_some() {
            Span::of_run(first, course).for_each(|span| self.check_stray_read(point, span, blame));
        }
    }

    /// The subscript with which a run leaves the reach `site`.
    #[cold]
    #[cfg_attr(omp_device, inline(always))]
    #[cfg_attr(not(omp_device), inline(never))]
    pub(super) fn first_outside(
        &self,
        site: usize,
        point: [i64; P],
        values: [[Value; T]; D],
        first: [usize; D],
        course: Course,
    ) -> usize {
        // On a device the search would keep the plan in memory, for the sake of a message.
        let mut part = Course { moves: if cfg!(omp_device) { course.moves } else { 0 }, ..course };
        while part.moves < course.moves && self.reaches[site].holds_run(&self.fits[site], &point, &values, first, part)
        {
            part.moves += 1;
        }
        course.at(first[D - 1], part.moves)
    }

    /// The first subscript of `span` that may lie in the window of another iteration than that at `point`.
    pub(super) fn first_in_other_window(&self, point: [i64; P], span: Span<D>) -> Option<usize> {
        self.layout(&self.parts()).first_in_other_window(&point, &span.index, span.len)
    }

    /// Notes an access of iteration `owner` in the shadow.
    #[inline(never)]
    pub(super) fn track(&self, owner: u64, span: Span<D>, writes: bool, blame: &Blame) {
        if let Some(shadow) = &self.shadow
            && let Err(clash) = shadow.note(owner, span, writes)
        {
            blame.raise(Fault::IterationsOverlap { index: clash.index });
        }
    }

    /// [`Self::track`] for a run.
    #[inline(never)]
    pub(super) fn track_run(&self, owner: u64, first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        Span::of_run(first, course).for_each(|span| self.track(owner, span, writes, blame));
    }

    /// Claims all that the iteration at `point` is known to be able to write, whatever `if` guards the write.
    #[inline(never)]
    pub(super) fn claim_windows(&self, owner: u64, point: [i64; P], blame: &Blame) {
        let Some(shadow) = &self.shadow else { return };
        let mut site = 0;
        while site < N {
            let (reach, mut number) = (&self.reaches[site], 0);
            while let Some(index) =
                reach.nth(&point, number).filter(|_| reach.writes && reach.is_exact && !reach.is_tile)
            {
                if shadow.has(index) {
                    self.track(owner, Span { index, len: 1 }, true, blame);
                }
                number += 1;
            }
            site += 1;
        }
    }
}

/// # Safety
/// The calling thread made `loan`.
#[cfg_attr(omp_device, inline(always))]
#[cfg_attr(not(omp_device), inline(never))]
unsafe fn shadow_of<const D: usize>(
    loan: Loan<'_, ()>,
    extents: &(impl Fn() -> [usize; D] + ?Sized),
) -> Table<Shadow<ByIteration, D>> {
    // SAFETY: the caller's promise.
    unsafe { loan.table(|| Shadow::new(extents())) }
}

/// A constant, which lets the pass drop the code of the shadow before it optimises a kernel.
#[inline(always)]
pub(super) fn may_track() -> bool {
    #[cfg(omp_device)]
    return !crate::inside::gpu::is_lean();
    true
}

impl<const P: usize, const T: usize> Fit<P, T> {
    /// Cuts `line` into rows, each of which starts at `row`.
    fn cut(&mut self, row_len: i64, row: &super::proof::Row, line: &Line<P, T>, domain: &[Axis; P]) {
        let (mut variable, mut term) = (0, 0);
        (self.row_len, self.row_base) = (row_len as u64, row.base);
        while variable < P {
            self.row_along[variable] = if row.along[variable] == 0 { 0 } else { line.along[variable] };
            self.row_base = self.row_base.wrapping_sub(self.row_along[variable].wrapping_mul(domain[variable].first));
            variable += 1;
        }
        while term < T {
            self.row_strides[term] = row.terms[term];
            term += 1;
        }
    }
}
