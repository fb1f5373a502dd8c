//! The proof for the commonest loops, whose subscripts differ only by an offset. It folds at compile time on a device,
//! and has no branch, so that the pass can move what is left of it to the start of a kernel.

use std::hint::select_unpredictable;

use super::reach::{Line, Reach};
use crate::space::Axis;

/// Whether each loop variable has a factor in some axis where no smaller steps can make up for one of its own.
#[inline(always)]
pub(super) fn tell_iterations_apart<const D: usize, const P: usize, const T: usize, const N: usize>(
    reaches: &[Reach<D, P, T>; N],
    domain: &[Axis; P],
) -> bool {
    let (mut are_pinned, mut axis) = ([false; P], 0);
    while axis < D {
        let (hull, are_alike) = Hull::of(reaches, axis);
        let (parts_iterations, mut variable) = (are_alike & hull.parts_iterations(domain), 0);
        while variable < P {
            are_pinned[variable] |= parts_iterations & (hull.step(domain, variable).0 != 0);
            variable += 1;
        }
        axis += 1;
    }
    let (mut holds, mut variable, mut site) = (true, 0, 0);
    while variable < P {
        (holds, variable) = (holds & (are_pinned[variable] | (domain[variable].count <= 1)), variable + 1);
    }
    while site < N {
        (holds, site) = (holds & !reaches[site].is_open(), site + 1);
    }
    holds
}

/// All that some subscripts reach on one axis: a line, plus up to `slack`.
struct Hull<const P: usize, const T: usize> {
    line: Line<P, T>,
    slack: u64,
}

impl<const P: usize, const T: usize> Hull<P, T> {
    /// The hull, and whether the subscripts have the same factors, without which it is none.
    #[inline(always)]
    fn of<const D: usize, const N: usize>(reaches: &[Reach<D, P, T>; N], axis: usize) -> (Self, bool) {
        let (mut line, mut are_alike) = (reaches[0].lines[axis], true);
        let (mut least, mut most, mut site) = (0i64, 0i64, 1);
        while site < N {
            let (other, mut variable, mut term) = (&reaches[site].lines[axis], 0, 0);
            while variable < P {
                (are_alike, variable) = (are_alike & (other.along[variable] == line.along[variable]), variable + 1);
            }
            while term < T {
                are_alike &= other.terms[term].stride == line.terms[term].stride;
                line.terms[term].count = line.terms[term].count.max(other.terms[term].count);
                term += 1;
            }
            let offset = other.base.wrapping_sub(line.base);
            (least, most, site) = (least.min(offset), most.max(offset), site + 1);
        }
        (Self { line, slack: most.abs_diff(least) }, are_alike)
    }

    /// The size of the factor of a loop variable or, after those, of a term, and how far that moves.
    #[inline(always)]
    fn step(&self, domain: &[Axis; P], k: usize) -> (u64, u64) {
        let Line { along, terms, .. } = &self.line;
        if k < P {
            (along[k].wrapping_mul(domain[k].step).unsigned_abs(), domain[k].count.saturating_sub(1))
        } else {
            (terms[k - P].stride.unsigned_abs(), terms[k - P].count.saturating_sub(1))
        }
    }

    /// Whether each factor exceeds all that the smaller ones and the slack add up to. A term below every loop variable
    /// need not, since it only moves within an iteration.
    #[inline(always)]
    fn parts_iterations(&self, domain: &[Axis; P]) -> bool {
        let (mut holds, mut k) = (true, 0);
        while k < P + T {
            let ((factor, span), mut smaller, mut matters, mut other) = (self.step(domain, k), self.slack, k < P, 0);
            while other < P + T {
                let step = self.step(domain, other);
                let is_smaller = (other != k) & (step.0 <= factor);
                smaller = smaller.saturating_add(select_unpredictable(is_smaller, step.0.saturating_mul(step.1), 0));
                (matters, other) = (matters | ((other < P) & is_smaller & (step.0 != 0)), other + 1);
            }
            let wraps = factor.saturating_mul(span).saturating_add(smaller) == u64::MAX;
            holds &= !matters | (factor == 0) | (span == 0) | ((factor > smaller) & !wraps);
            k += 1;
        }
        holds
    }
}
