//! Proves that no two iterations meet. It works on [`Form`]s, which have no type parameters, so a program holds one
//! copy of it.

use arrayvec::ArrayVec;

use super::reach::Term;
use super::solver::Equation;
use crate::space::Axis;

/// The most loop variables, and the most terms, in one subscript.
pub(super) const MOST: usize = 8;

/// The most axes of a subscript, and one more for a row that is cut in two.
pub(super) const AXES: usize = 7;

/// Every value of a form is below this in size, so that no sum in an equation overflows.
const LIMIT: u64 = 1 << 60;

/// A factor, and how many values it is multiplied by, from zero up.
pub(super) type Step = (i64, u64);

/// One axis of one subscript.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) base: i64,
    pub(super) along: &'a [i64],
    pub(super) terms: &'a [Term],
    /// Those of the terms, with the open ones settled.
    pub(super) counts: &'a [u64],
    pub(super) writes: bool,
    pub(super) is_tile: bool,
}

impl Part<'_> {
    pub(super) const NONE: Self = Self { base: 0, along: &[], terms: &[], counts: &[], writes: false, is_tile: false };
}

/// A part over the positions of the loop variables rather than their values. It copies nothing, since each thread of a
/// GPU has to have a stack for the deepest proof.
#[derive(Clone, Copy)]
pub(super) struct Form<'a> {
    base: i64,
    part: &'a Part<'a>,
    domain: &'a [Axis],
    /// The least and the greatest size of the factors that it keeps. The others count as zero.
    kept: (u64, u64),
}

/// The forms of a subscript.
pub(super) type Forms<'a> = ArrayVec<Form<'a>, AXES>;

/// The base and the factors of the form that gives the start of a row.
pub(super) struct Row {
    pub(super) base: i64,
    pub(super) along: ArrayVec<i64, MOST>,
    pub(super) terms: ArrayVec<i64, MOST>,
}

impl<'a> Form<'a> {
    pub(super) fn new(part: &'a Part<'a>, domain: &'a [Axis]) -> Self {
        let firsts = part.along.iter().zip(domain).map(|(factor, axis)| factor.wrapping_mul(axis.first));
        Self { base: firsts.fold(part.base, i64::wrapping_add), part, domain, kept: (0, u64::MAX) }
    }

    /// The step of a loop variable or, after those, of a term. One that does not move counts as the least.
    fn step(&self, k: usize) -> Step {
        let (factor, count) = match k.checked_sub(self.variables()) {
            None => (self.part.along[k].wrapping_mul(self.domain[k].step), self.domain[k].count),
            Some(term) => (self.part.terms[term].stride, self.part.counts[term]),
        };
        let size = if count > 1 { factor.unsigned_abs() } else { 0 };
        (if self.kept.0 <= size && size <= self.kept.1 { factor } else { 0 }, count)
    }

    fn variables(&self) -> usize {
        self.part.along.len()
    }

    fn all_steps(&self) -> impl Iterator<Item = Step> {
        (0..self.variables() + self.part.terms.len()).map(|k| self.step(k))
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = Step> {
        self.all_steps().filter(|step| step.1 > 1)
    }

    pub(super) fn to_row(self) -> Row {
        let mut factors = self.all_steps().map(|step| step.0);
        Row { base: self.base, along: factors.by_ref().take(self.variables()).collect(), terms: factors.collect() }
    }

    pub(super) fn is_small(&self) -> bool {
        let travel = self.steps().map(|(factor, count)| factor.unsigned_abs().max(1).saturating_mul(count));
        travel.fold(self.base.unsigned_abs(), u64::saturating_add) < LIMIT
    }

    /// The count of an open term: as many times as `stride` goes into the next larger factor.
    pub(super) fn room_for(steps: impl Iterator<Item = Step>, stride: i64) -> u64 {
        let stride = stride.unsigned_abs().max(1);
        let larger = steps.filter(|step| step.1 > 1).map(|step| step.0.unsigned_abs()).filter(|&other| other > stride);
        larger.min().unwrap_or(LIMIT / 16) / stride
    }

    /// The start of the row and the column within it, for rows of `row_len`, if the larger factors are multiples of
    /// that. With `is_cut`, accesses check that they stay in the row; without, the column must not be able to leave it.
    pub(super) fn split(&self, row_len: i64, is_cut: bool) -> Option<[Self; 2]> {
        let in_row = |&(factor, count): &Step| count <= 1 || factor.abs() < row_len;
        if !self.steps().all(|step| in_row(&step) || step.0 % row_len == 0) {
            return None;
        }
        let travel = |step: Step| step.0 * (step.1 as i64 - 1);
        let below: i64 = self.steps().filter(in_row).map(|step| travel(step).min(0)).sum();
        let above: i64 = self.steps().filter(in_row).map(|step| travel(step).max(0)).sum();
        let column = (self.base + below).rem_euclid(row_len) - below;
        let row = Self { base: self.base - column, kept: (row_len as u64, u64::MAX), ..*self };
        (is_cut || column + above < row_len)
            .then(|| [row, Self { base: column, kept: (0, row_len as u64 - 1), ..*self }])
    }
}

/// `a = b`, with loop variable `except` left out of both sides.
fn meeting(a: &Form<'_>, b: &Form<'_>, except: Option<usize>) -> Equation {
    let mut equation = Equation::new(b.base - a.base);
    for (form, sign) in [(a, 1), (b, -1)] {
        let is_left_out = |k| except == Some(k) && k < form.variables();
        for (_, (factor, count)) in form.all_steps().enumerate().filter(|(k, _)| !is_left_out(*k)) {
            equation.add(if count > 1 { sign * factor } else { 0 }, 0, count as i64 - 1);
        }
    }
    equation
}

/// Whether `equation` has no solution once `factor` times any of `-below..=above` but zero is added.
fn rules_out_others(equation: &Equation, factor: i64, below: i64, above: i64) -> bool {
    [(-below, -1), (1, above)].into_iter().all(|(low, high)| {
        let mut equation = equation.clone();
        equation.add(factor, low, high);
        !equation.may_be_solved()
    })
}

/// Whether subscripts `a` and `b` meet only within one iteration.
pub(super) fn are_apart(a: &Forms<'_>, b: &Forms<'_>) -> bool {
    let axes = || a.iter().zip(b);
    let is_pinned = |variable: usize| {
        let span = a[0].step(variable).1 as i64 - 1;
        span <= 0
            || axes().any(|(a, b)| {
                let factor = a.step(variable).0;
                factor == b.step(variable).0 && rules_out_others(&meeting(a, b, Some(variable)), factor, span, span)
            })
    };
    (0..a[0].variables()).all(is_pinned) || axes().any(|(a, b)| !meeting(a, b, None).may_be_solved())
}

/// Whether no iteration but the one at `positions` reaches the elements `read` through `window`.
pub(super) fn is_clear_of_others(window: &Forms<'_>, read: &Forms<'_>, positions: &[u64]) -> bool {
    let axes = || window.iter().zip(read);
    let is_pinned = |(variable, &position): (usize, &u64)| {
        let (position, count) = (position as i64, window[0].step(variable).1 as i64);
        count <= 1
            || axes().any(|(window, read)| {
                let factor = window.step(variable).0;
                let mut equation = meeting(window, read, Some(variable));
                equation.add(factor, position, position);
                rules_out_others(&equation, factor, position, count - 1 - position)
            })
    };
    axes().any(|(window, read)| !meeting(window, read, None).may_be_solved())
        || positions.iter().enumerate().all(is_pinned)
}
