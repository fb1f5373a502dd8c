//! What a subscript can reach. All arithmetic is modulo 2^64, and proofs make sure that it does not wrap.

use super::grid::Span;
use super::unrolled::unrolled;
use crate::space::{Axis, Course, Integer};
use crate::team::Fingerprint;

/// `stride` times a number below `count`, such as the variable of an inner loop.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Term {
    pub(super) stride: i64,
    pub(super) count: u64,
    /// Whether the source gives no count, so that the term fills the room up to the next larger stride.
    pub(super) is_open: bool,
}

impl Term {
    /// Pads a list of terms.
    pub const NONE: Self = Self { stride: 1, count: 1, is_open: false };

    /// A term with `count` values.
    #[inline(always)]
    pub fn counted(stride: i64, count: i64) -> Self {
        Self { stride, count: count.max(0) as u64, is_open: false }
    }

    /// A term whose count the plan infers.
    #[inline(always)]
    pub fn open(stride: i64) -> Self {
        Self { stride, count: 0, is_open: true }
    }
}

/// The subscript on one axis: `base`, plus `along` times the `P` loop variables, plus the terms. An access says which
/// value each term takes, apart from the last, which is what remains, and along which a range extends.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Line<const P: usize, const T: usize> {
    /// The part that never changes.
    pub base: i64,
    /// The factor of each variable of the parallel loop.
    pub along: [i64; P],
    /// The parts that change within an iteration.
    pub terms: [Term; T],
}

/// A subscript with `D` axes.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Reach<const D: usize, const P: usize, const T: usize> {
    /// Its axes.
    pub lines: [Line<P, T>; D],
    /// Whether it may be written through.
    pub writes: bool,
    /// Whether it takes every value that its terms allow.
    pub is_exact: bool,
    /// Whether it has the shape of a tile, which may be cut at the end of a row.
    pub is_tile: bool,
}

/// The value of a term at an access: the variable of an inner loop, and where that loop starts.
pub type Value = (i64, i64);

/// What the plan has settled about a line.
#[derive(Clone, Copy)]
pub(super) struct Fit<const P: usize, const T: usize> {
    pub(super) counts: [u64; T],
    /// The length of a row, where tiles are cut.
    pub(super) row_len: u64,
    /// The start of the row: the line with only the factors that are multiples of its length.
    pub(super) row_base: i64,
    pub(super) row_along: [i64; P],
    pub(super) row_strides: [i64; T],
}

impl<const P: usize, const T: usize> Fit<P, T> {
    pub(super) const PLAIN: Self =
        Self { counts: [0; T], row_len: u64::MAX, row_base: 0, row_along: [0; P], row_strides: [0; T] };
}

#[inline(always)]
fn dot<const N: usize>(mut sum: i64, factors: &[i64; N], values: &[i64; N]) -> i64 {
    unrolled!(k < N => { sum = sum.wrapping_add(factors[k].wrapping_mul(values[k])) });
    sum
}

impl<const P: usize, const T: usize> Line<P, T> {
    /// The subscript at `point` with every term at zero.
    #[inline(always)]
    pub fn origin(&self, point: &[i64; P]) -> i64 {
        dot(self.base, &self.along, point)
    }

    /// Whether [`Self::origin`] is below `len`, if that is known, all over `domain`.
    #[inline(always)]
    pub fn stays_below(&self, domain: &[Axis; P], len: Option<usize>) -> bool {
        let Some(len) = len else { return true };
        // Modulo 2^64, every subscript is `least` plus at most `width`, which those with the same factors share.
        let (mut least, mut width) = (self.base, 0u64);
        unrolled!(k < P => {
            let (Axis { first, step, count }, factor) = (domain[k], self.along[k]);
            let (stride, span) = (factor.wrapping_mul(step), count.saturating_sub(1));
            least =
                least.wrapping_add(factor.wrapping_mul(first)).wrapping_add(stride.min(0).wrapping_mul(span as i64));
            width = width.saturating_add(stride.unsigned_abs().saturating_mul(span));
        });
        (least as u64) < (len as u64).saturating_sub(width)
    }

    /// Written with early exits, which LLVM folds into the bounds of the user's own loops.
    #[inline(always)]
    fn holds(
        &self,
        fit: &Fit<P, T>,
        is_tile: bool,
        point: &[i64; P],
        values: &[Value; T],
        index: usize,
        len: u64,
    ) -> bool {
        // The variables are taken off the index first, where they cancel, and leave a test that the inner loop hoists.
        let (mut fixed, mut origin) = (index as i64, self.origin(point));
        let mut column = (index as i64).wrapping_sub(dot(fit.row_base, &fit.row_along, point));
        unrolled!(k < T - 1 => {
            let (Term { stride, count, is_open }, (variable, start)) = (self.terms[k], values[k]);
            let value = variable.wrapping_sub(start);
            if value as u64 >= if is_open { fit.counts[k] } else { count } {
                return false;
            }
            fixed = fixed.wrapping_sub(stride.wrapping_mul(variable));
            origin = origin.wrapping_sub(stride.wrapping_mul(start));
            if stride != 1 {
                column = column.wrapping_sub(fit.row_strides[k].wrapping_mul(value));
            }
        });
        let k = T - 1;
        let Term { stride, count, is_open } = self.terms[k];
        let (rest, count) = (fixed.wrapping_sub(origin), if is_open { fit.counts[k] } else { count });
        let is_reached = if stride == 1 {
            fits(rest as u64, len, count)
        } else {
            let value = rest.checked_div(stride).unwrap_or(0);
            column = column.wrapping_sub(fit.row_strides[k].wrapping_mul(value));
            len == 1 && (value as u64) < count && stride.wrapping_mul(value) == rest
        };
        is_reached && (!is_tile || fits(column as u64, len, fit.row_len))
    }
}

impl<const P: usize, const T: usize> Line<P, T> {
    /// Whether a run ends within the line, having begun there at `first` with `values`, and moves along one term. Each
    /// test of [`Self::holds`] is then of a number that moves evenly, so the elements between its ends pass too.
    #[inline(always)]
    fn holds_end(
        &self,
        fit: &Fit<P, T>,
        is_tile: bool,
        point: &[i64; P],
        values: &[Value; T],
        first: usize,
        course: Course,
    ) -> bool {
        let last = course.at(first, course.moves);
        unrolled!(k < T - 1 => {
            if let Some(step) = course.steps_of(self.terms[k].stride) {
                let mut moved = *values;
                moved[k].0 = moved[k].0.wrapping_add(step.wrapping_mul(course.moves as i64));
                if self.holds(fit, is_tile, point, &moved, last, 1) {
                    return true;
                }
            }
        });
        course.steps_of(self.terms[T - 1].stride).is_some() && self.holds(fit, is_tile, point, values, last, 1)
    }
}

/// Whether the `len` numbers from `start` on, which are at least one, are below `count`.
#[inline(always)]
fn fits(start: u64, len: u64, count: u64) -> bool {
    start < count && (len == 1 || len <= count - start)
}

impl<const D: usize, const P: usize, const T: usize> Reach<D, P, T> {
    /// Whether the iteration at `point` reaches `span` when the terms take `values`.
    #[inline(always)]
    pub(super) fn holds(
        &self,
        fits: &[Fit<P, T>; D],
        point: &[i64; P],
        values: &[[Value; T]; D],
        span: Span<D>,
    ) -> bool {
        if span.len == 0 {
            return true;
        }
        unrolled!(axis < D => {
            let len = if axis + 1 == D { span.len as u64 } else { 1 };
            if !self.lines[axis].holds(&fits[axis], self.is_tile, point, &values[axis], span.index[axis], len) {
                return false;
            }
        });
        true
    }

    /// [`Self::holds`] for the element `first`, and those that follow it on `course`, which are in bounds.
    #[inline(always)]
    pub(super) fn holds_run(
        &self,
        fits: &[Fit<P, T>; D],
        point: &[i64; P],
        values: &[[Value; T]; D],
        first: [usize; D],
        course: Course,
    ) -> bool {
        self.holds(fits, point, values, Span { index: first, len: 1 })
            && (course.stride == 0
                || course.moves == 0
                || self.lines[D - 1].holds_end(&fits[D - 1], self.is_tile, point, &values[D - 1], first[D - 1], course))
    }

    /// Whether the plan has to infer the count of a term.
    #[inline(always)]
    pub(super) fn is_open(&self) -> bool {
        let (mut is_open, mut k) = (false, 0);
        while k < D * T {
            (is_open, k) = (is_open | self.lines[k / T].terms[k % T].is_open, k + 1);
        }
        is_open
    }

    /// Index number `digits` of those that the iteration at `point` reaches, if there are so many.
    pub(super) fn nth(&self, point: &[i64; P], mut digits: u64) -> Option<[usize; D]> {
        let (mut index, mut k) = ([0usize; D], 0);
        while k < D * T {
            let (line, term) = (&self.lines[k / T], &self.lines[k / T].terms[k % T]);
            let start = if k % T == 0 { line.origin(point) } else { index[k / T] as i64 };
            index[k / T] =
                start.wrapping_add(term.stride.wrapping_mul(digits.checked_rem(term.count)? as i64)) as usize;
            (digits, k) = (digits / term.count, k + 1);
        }
        (digits == 0).then_some(index)
    }

    /// Adds what the threads must agree on.
    #[inline(always)]
    pub fn describe(&self, mut history: Fingerprint) -> Fingerprint {
        for line in &self.lines {
            history =
                line.along.iter().fold(history.and(line.base as u64), |history, &factor| history.and(factor as u64));
            for term in &line.terms {
                history = history.and(term.stride as u64).and(term.count * 2 + u64::from(term.is_open));
            }
        }
        history.and(u64::from(self.is_tile) * 2 + u64::from(self.writes))
    }
}

/// An integer, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "a subscript of a written array must be built from integers, not `{Self}`",
    label = "if this is a `threadprivate` or `declare_target` static, copy it to a variable before the loop"
)]
pub trait Factor {
    /// The low 64 bits.
    fn value(&self) -> i64;
}

macro_rules! factors {
    ($($type:ty)*) => {$(
        impl Factor for $type {
            #[inline(always)]
            fn value(&self) -> i64 {
                self.wrapped()
            }
        }
    )*};
}
factors!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T: Factor> Factor for &T {
    #[inline(always)]
    fn value(&self) -> i64 {
        T::value(self)
    }
}

/// A part of a subscript, as reaches count it.
#[inline(always)]
pub fn factor(value: &impl Factor) -> i64 {
    value.value()
}
