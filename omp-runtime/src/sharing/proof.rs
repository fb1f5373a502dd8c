//! Proves that no two iterations meet. It works on [`Form`]s, which have no type parameters, so a program holds one
//! copy of it.

use arrayvec::ArrayVec;

use super::solver::Equation;

/// The most loop variables, and the most terms, in one subscript.
pub(super) const MOST: usize = 8;

/// The most axes of a subscript, and one more for a row that is cut in two.
const AXES: usize = 7;

/// Every value of a form is below this in size, so that no sum in an equation overflows.
const LIMIT: u64 = 1 << 60;

/// A factor, and how many values it is multiplied by, from zero up.
pub(super) type Step = (i64, u64);

/// A subscript on one axis, over the positions of the loop variables rather than their values.
#[derive(Clone)]
pub(super) struct Form {
    pub(super) base: i64,
    pub(super) along: ArrayVec<Step, MOST>,
    pub(super) terms: ArrayVec<Step, MOST>,
}

/// The forms of a subscript.
pub(super) type Forms = ArrayVec<Form, AXES>;

impl Form {
    pub(super) fn steps(&self) -> impl Iterator<Item = Step> + '_ {
        self.along.iter().chain(&self.terms).copied().filter(|step| step.1 > 1)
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
    pub(super) fn split(&self, row_len: i64, is_cut: bool) -> Option<[Form; 2]> {
        let in_row = |&(factor, count): &Step| count <= 1 || factor.abs() < row_len;
        if !self.steps().all(|step| in_row(&step) || step.0 % row_len == 0) {
            return None;
        }
        let travel = |step: Step| step.0 * (step.1 as i64 - 1);
        let below: i64 = self.steps().filter(in_row).map(|step| travel(step).min(0)).sum();
        let above: i64 = self.steps().filter(in_row).map(|step| travel(step).max(0)).sum();
        let column = (self.base + below).rem_euclid(row_len) - below;
        let part = |base, wanted: bool| {
            let keep = |step: &Step| (if in_row(step) == wanted { step.0 } else { 0 }, step.1);
            Form { base, along: self.along.iter().map(keep).collect(), terms: self.terms.iter().map(keep).collect() }
        };
        (is_cut || column + above < row_len).then(|| [part(self.base - column, false), part(column, true)])
    }
}

fn add_steps(equation: &mut Equation, steps: &[Step], sign: i64, except: Option<usize>) {
    for (_, &(factor, count)) in steps.iter().enumerate().filter(|(k, _)| Some(*k) != except) {
        equation.add(if count > 1 { sign * factor } else { 0 }, 0, count as i64 - 1);
    }
}

/// `a = b`, with loop variable `except` left out of both sides.
fn meeting(a: &Form, b: &Form, except: Option<usize>) -> Equation {
    let mut equation = Equation::new(b.base - a.base);
    for (form, sign) in [(a, 1), (b, -1)] {
        add_steps(&mut equation, &form.along, sign, except);
        add_steps(&mut equation, &form.terms, sign, None);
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
pub(super) fn are_apart(a: &Forms, b: &Forms) -> bool {
    let axes = || a.iter().zip(b);
    let is_pinned = |(variable, &(_, count)): (usize, &Step)| {
        let span = count as i64 - 1;
        span <= 0
            || axes().any(|(a, b)| {
                let factor = a.along[variable].0;
                factor == b.along[variable].0 && rules_out_others(&meeting(a, b, Some(variable)), factor, span, span)
            })
    };
    a[0].along.iter().enumerate().all(is_pinned) || axes().any(|(a, b)| !meeting(a, b, None).may_be_solved())
}

/// Whether no iteration but the one at `positions` reaches the elements `read` through `window`.
pub(super) fn is_clear_of_others(window: &Forms, read: &Forms, positions: &[u64]) -> bool {
    let axes = || window.iter().zip(read);
    let is_pinned = |(variable, &position): (usize, &u64)| {
        let (position, count) = (position as i64, window[0].along[variable].1 as i64);
        count <= 1
            || axes().any(|(window, read)| {
                let factor = window.along[variable].0;
                let mut equation = meeting(window, read, Some(variable));
                equation.add(factor, position, position);
                rules_out_others(&equation, factor, position, count - 1 - position)
            })
    };
    axes().any(|(window, read)| !meeting(window, read, None).may_be_solved())
        || positions.iter().enumerate().all(is_pinned)
}
