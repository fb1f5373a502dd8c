//! The iterator adaptors that keep direct access to every item.

use super::{Axis, Indexed, Progression};
use crate::team::Fingerprint;

/// Evenly spaced positions of another loop. With `UNIT` not zero, that is their distance, known at compile time.
#[derive(Clone, Copy)]
pub struct Selected<I, const UNIT: i64> {
    inner: I,
    positions: Axis,
}

impl<I, const UNIT: i64> Selected<I, UNIT> {
    #[inline(always)]
    fn positions(&self) -> Axis {
        Axis { step: if UNIT == 0 { self.positions.step } else { UNIT }, ..self.positions }
    }
}

// SAFETY: the constructors choose distinct positions of `inner`.
unsafe impl<I: Indexed, const UNIT: i64> Indexed for Selected<I, UNIT> {
    type Item = I::Item;

    #[inline(always)]
    fn axis(&self) -> Axis {
        let (inner, chosen) = (self.inner.axis(), self.positions());
        Axis { first: inner.at(chosen.first as u64), step: inner.step.wrapping_mul(chosen.step), count: chosen.count }
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> I::Item {
        // SAFETY: distinct positions select distinct ones.
        unsafe { self.inner.get(self.positions().at(position) as u64) }
    }

    #[inline(always)]
    unsafe fn get_with_value(&self, position: u64) -> (i64, I::Item) {
        // SAFETY: as above.
        unsafe { self.inner.get_with_value(self.positions().at(position) as u64) }
    }

    #[inline]
    fn describe(&self, history: Fingerprint) -> Fingerprint {
        let Axis { first, step, count } = self.positions;
        self.inner.describe(history).and(first as u64).and(step as u64).and(count)
    }
}

// SAFETY: `get` only calls that of `inner`.
unsafe impl<I: Progression, const UNIT: i64> Progression for Selected<I, UNIT> {}

/// `Iterator::rev`.
#[inline(always)]
pub fn rev<I: Indexed>(inner: I) -> Selected<I, -1> {
    let count = inner.axis().count;
    Selected { inner, positions: Axis { first: count.wrapping_sub(1) as i64, step: -1, count } }
}

/// `Iterator::step_by`.
#[inline(always)]
#[track_caller]
pub fn step_by<I: Indexed>(inner: I, step: usize) -> Selected<I, 0> {
    assert!(step != 0, "the argument of `step_by` must be positive");
    let count = inner.axis().count.div_ceil(step as u64);
    Selected { inner, positions: Axis { first: 0, step: step as i64, count } }
}

/// `Iterator::skip`.
#[inline(always)]
pub fn skip<I: Indexed>(inner: I, skipped: usize) -> Selected<I, 1> {
    let count = inner.axis().count.saturating_sub(skipped as u64);
    Selected { inner, positions: Axis { first: skipped as i64, step: 1, count } }
}

/// `Iterator::take`.
#[inline(always)]
pub fn take<I: Indexed>(inner: I, taken: usize) -> Selected<I, 1> {
    let count = inner.axis().count.min(taken as u64);
    Selected { inner, positions: Axis::upto(count) }
}

/// See [`zip`].
pub struct Zip<A, B>(A, B);

/// `Iterator::zip`. The loop's variable is that of the first.
#[inline(always)]
pub fn zip<A: Indexed, B: Indexed>(first: A, second: B) -> Zip<A, B> {
    Zip(first, second)
}

// SAFETY: the count is within both.
unsafe impl<A: Indexed, B: Indexed> Indexed for Zip<A, B> {
    type Item = (A::Item, B::Item);

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis { count: self.0.axis().count.min(self.1.axis().count), ..self.0.axis() }
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> Self::Item {
        // SAFETY: the caller's promise holds for both.
        unsafe { (self.0.get(position), self.1.get(position)) }
    }

    #[inline]
    fn describe(&self, history: Fingerprint) -> Fingerprint {
        self.1.describe(self.0.describe(history))
    }
}

/// Another loop, with each item passed through a function that is also given its position.
struct Mapped<I, F>(I, F);

// SAFETY: each item is made from that of `inner` at the same position.
unsafe impl<I: Indexed, T, F: Fn(u64, I::Item) -> T> Indexed for Mapped<I, F> {
    type Item = T;

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis::upto(self.0.axis().count)
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> T {
        // SAFETY: the caller's promise.
        self.1(position, unsafe { self.0.get(position) })
    }

    #[inline]
    fn describe(&self, history: Fingerprint) -> Fingerprint {
        self.0.describe(history)
    }
}

/// `Iterator::enumerate`.
#[inline(always)]
pub fn enumerate<I: Indexed>(inner: I) -> impl Indexed<Item = (usize, I::Item)> {
    Mapped(inner, |position, item| (position as usize, item))
}

/// `Iterator::copied`.
#[inline(always)]
pub fn copied<'a, T: Copy + 'a, I: Indexed<Item = &'a T>>(inner: I) -> impl Indexed<Item = T> {
    cloned(inner)
}

/// `Iterator::cloned`.
#[inline(always)]
pub fn cloned<'a, T: Clone + 'a, I: Indexed<Item = &'a T>>(inner: I) -> impl Indexed<Item = T> {
    Mapped(inner, |_, item: &T| item.clone())
}
