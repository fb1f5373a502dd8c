//! Settles, before a loop starts, whether its windows on one array are proven apart or must be tracked.

use super::grid::{Grid, Span};
use super::loan::Loan;
use super::proof::{self, Form, Forms};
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
    #[cfg_attr(omp_device, inline(always))]
    #[cfg_attr(not(omp_device), inline(never))]
    pub unsafe fn new<S: ?Sized>(
        loan: Loan<'_, S>,
        grid: impl Grid<D>,
        domain: [Axis; P],
        reaches: [Reach<D, P, T>; N],
    ) -> Self {
        let fits = reaches.map(|reach| reach.lines.map(|line| Fit::plain(&line)));
        let mut plan = Self { reaches, domain, fits, row_len: None, shadow: None };
        let is_plain =
            !reaches.iter().any(|reach| reach.writes) || (N == 1 && tells_iterations_apart(&reaches[0], &domain));
        #[cfg(omp_device)]
        if !is_plain {
            crate::team::device::leave_if_lean();
        }
        if !is_plain && !plan.prove() {
            // SAFETY: the caller's promise.
            plan.shadow = Some(unsafe { loan.table(|| Shadow::new(grid.extents())) });
        }
        plan
    }

    /// Whether the elements must be checked one by one.
    #[inline(always)]
    pub fn is_tracked(&self) -> bool {
        self.shadow.is_some()
    }

    fn form(&self, line: &Line<P, T>, counts: [u64; T]) -> Form {
        let along =
            line.along.iter().zip(&self.domain).map(|(factor, axis)| (factor.wrapping_mul(axis.step), axis.count));
        let terms = line.terms.iter().zip(counts).map(|(term, count)| (term.stride, count));
        Form { base: line.origin(&self.domain.map(|axis| axis.first)), along: along.collect(), terms: terms.collect() }
    }

    /// The forms of subscript `site`, unless they are too large to reason about or do not fit the rows.
    fn forms(&self, site: usize) -> Option<Forms> {
        let reach = &self.reaches[site];
        let forms: Forms =
            reach.lines.iter().zip(&self.fits[site]).map(|(line, fit)| self.form(line, fit.counts)).collect();
        self.in_rows(forms, reach.is_tile)
    }

    fn in_rows(&self, forms: Forms, is_cut: bool) -> Option<Forms> {
        match self.row_len {
            _ if !forms.iter().all(Form::is_small) => None,
            None => Some(forms),
            Some(row_len) => forms[0].split(row_len, is_cut).map(Forms::from_iter),
        }
    }

    fn are_apart(&self) -> bool {
        let matters = |&(a, b): &(usize, usize)| self.reaches[a].writes && (b >= a || !self.reaches[b].writes);
        let mut pairs = (0..N).flat_map(|a| (0..N).map(move |b| (a, b))).filter(matters);
        pairs.all(|(a, b)| self.forms(a).zip(self.forms(b)).is_some_and(|(a, b)| proof::are_apart(&a, &b)))
    }

    #[inline(never)]
    fn prove(&mut self) -> bool {
        for (site, axis) in (0..N).flat_map(|site| (0..D).map(move |axis| (site, axis))) {
            let line = self.reaches[site].lines[axis];
            let known = self.form(&line, line.terms.map(|term| if term.is_open { 2 } else { term.count }));
            for (count, term) in
                self.fits[site][axis].counts.iter_mut().zip(line.terms).filter(|(_, term)| term.is_open)
            {
                *count = Form::room_for(known.steps(), term.stride);
            }
        }
        self.are_apart() || (D == 1 && self.prove_with_cut_tiles())
    }

    /// Tries each factor of a tile as the length of a row, from the largest down.
    fn prove_with_cut_tiles(&mut self) -> bool {
        let Some(tile) = (0..N).find(|&site| self.reaches[site].is_tile && self.reaches[site].writes) else {
            return false;
        };
        let tile = self.form(&self.reaches[tile].lines[0], self.fits[tile][0].counts);
        let below =
            |limit: i64| tile.steps().map(|step| step.0.wrapping_abs()).filter(|&len| 1 < len && len < limit).max();
        while let Some(row_len) = below(self.row_len.unwrap_or(i64::MAX)) {
            self.row_len = Some(row_len);
            if self.are_apart() {
                (0..N).for_each(|site| self.cut(site, row_len));
                return true;
            }
        }
        self.row_len = None;
        false
    }

    fn cut(&mut self, site: usize, row_len: i64) {
        let Some(forms) = self.forms(site) else { return };
        let (line, fit, row) = (&self.reaches[site].lines[0], &mut self.fits[site][0], &forms[0]);
        fit.row_len = row_len as u64;
        fit.row_along = std::array::from_fn(|k| if row.along[k].0 == 0 { 0 } else { line.along[k] });
        fit.row_strides = std::array::from_fn(|k| row.terms[k].0);
        let firsts = fit.row_along.iter().zip(&self.domain).map(|(factor, axis)| factor.wrapping_mul(axis.first));
        fit.row_base = firsts.fold(row.base, i64::wrapping_sub);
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
        let holds = |&moves: &u64| {
            self.reaches[site].holds_run(&self.fits[site], &point, &values, first, Course { moves, ..course })
        };
        // On a device the search would keep the plan in memory, for the sake of a message.
        let moves = if cfg!(omp_device) { course.moves } else { (0..course.moves).take_while(holds).count() as u64 };
        course.at(first[D - 1], moves)
    }

    /// The first subscript of `span` that may lie in the window of another iteration than that at `point`.
    pub(super) fn first_in_other_window(&self, point: [i64; P], span: Span<D>) -> Option<usize> {
        let positions: [u64; P] = std::array::from_fn(|k| self.domain[k].position_of(point[k]).unwrap_or(0));
        let is_clear = |span: Span<D>| {
            let form = |axis| Form {
                base: span.index[axis] as i64,
                along: Default::default(),
                terms: [(1, if axis + 1 == D { span.len as u64 } else { 1 })].into_iter().collect(),
            };
            let read = self.in_rows((0..D).map(form).collect(), false);
            let is_clear_of = |site| {
                let both = self.forms(site).zip(read.as_ref());
                both.is_some_and(|(window, read)| proof::is_clear_of_others(&window, read, &positions))
            };
            (0..N).filter(|&site| self.reaches[site].writes).all(is_clear_of)
        };
        if is_clear(span) { None } else { span.elements().find(|&element| !is_clear(element)).map(|it| it.start()) }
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
        for reach in self.reaches.iter().filter(|reach| reach.writes && reach.is_exact && !reach.is_tile) {
            let counts = reach.lines.iter().flat_map(|line| line.terms).map(|term| term.count);
            for number in 0..counts.fold(1, u64::saturating_mul) {
                let mut digits = number;
                let index = reach.lines.map(|line| {
                    line.terms.iter().fold(line.origin(&point), |index, term| {
                        let value = digits % term.count;
                        digits /= term.count;
                        index.wrapping_add(term.stride.wrapping_mul(value as i64))
                    }) as usize
                });
                if shadow.has(index) {
                    self.track(owner, Span { index, len: 1 }, true, blame);
                }
            }
        }
    }
}

/// The proof for the commonest loops, which folds at compile time on a device: in some axis of the one subscript, each loop
/// variable has a factor, and each factor exceeds all that the smaller ones add up to.
#[inline(always)]
fn tells_iterations_apart<const D: usize, const P: usize, const T: usize>(
    reach: &Reach<D, P, T>,
    domain: &[Axis; P],
) -> bool {
    let mut is_pinned = domain.map(|axis| axis.count <= 1);
    for line in &reach.lines {
        if line.terms.iter().any(|term| term.is_open) {
            return false;
        }
        let step = |k: usize| match k.checked_sub(P) {
            None => (line.along[k].wrapping_mul(domain[k].step).unsigned_abs(), domain[k].count.saturating_sub(1)),
            Some(k) => (line.terms[k].stride.unsigned_abs(), line.terms[k].count.saturating_sub(1)),
        };
        let mut is_one_to_one = true;
        for k in 0..P + T {
            let ((factor, span), mut smaller) = (step(k), 0u64);
            for other in (0..P + T).filter(|&other| other != k).map(step).filter(|other| other.0 <= factor) {
                smaller = smaller.saturating_add(other.0.saturating_mul(other.1));
            }
            let wraps = factor.saturating_mul(span).checked_add(smaller).is_none_or(|travel| travel == u64::MAX);
            is_one_to_one &= factor == 0 || span == 0 || (factor > smaller && !wraps);
        }
        for (k, is_pinned) in is_pinned.iter_mut().enumerate() {
            *is_pinned |= is_one_to_one && step(k).0 != 0;
        }
    }
    is_pinned.iter().all(|&is_pinned| is_pinned)
}
