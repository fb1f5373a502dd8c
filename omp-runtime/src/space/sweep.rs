//! An innermost loop over a range, whose subscripts are checked before it starts.

use std::ops::{Range, RangeInclusive};

use super::IntoIndexed;
use super::{Axis, Indexed, Integer};
use crate::site::Site;

/// The values of the loop's variable. It yields each with its position.
#[derive(Clone, Copy)]
pub struct Sweep<T> {
    first: T,
    step: i64,
    pub(super) count: u64,
}

impl<T: Integer> Sweep<T> {
    /// `start..end`. No loop gets past 2^64 iterations, so the count may stop there.
    #[inline(always)]
    pub fn below(Range { start, end }: Range<T>) -> Self {
        Self { first: start, step: 1, count: if start < end { start.distance_to(end).unwrap_or(u64::MAX) } else { 0 } }
    }

    /// `start..=end`.
    #[inline(always)]
    pub fn through(range: RangeInclusive<T>) -> Self {
        let (start, end) = range.into_inner();
        let all_but_last = Self::below(start..end);
        Self { count: all_but_last.count.saturating_add(u64::from(start <= end)), ..all_but_last }
    }

    /// `Iterator::rev`.
    #[inline(always)]
    #[must_use]
    pub fn rev(self) -> Self {
        Self { first: self.at(self.count.wrapping_sub(1)), step: self.step.wrapping_neg(), ..self }
    }

    /// `Iterator::step_by`.
    #[inline(always)]
    #[must_use]
    #[track_caller]
    pub fn step_by(self, step: usize) -> Self {
        assert!(step != 0, "the argument of `step_by` must be positive");
        Self { step: self.step.wrapping_mul(step as i64), count: self.count.div_ceil(step as u64), ..self }
    }

    /// The first value, unless the loop is empty.
    #[inline(always)]
    pub fn first(self) -> Option<T> {
        if self.count == 0 { None } else { Some(self.first) }
    }

    /// The course of a subscript that grows by `slope` when the variable grows by one.
    #[inline(always)]
    pub fn course(self, slope: i64) -> Course {
        Course { stride: slope.wrapping_mul(self.step), moves: self.count.wrapping_sub(1) }
    }

    #[inline(always)]
    pub(super) fn at(self, position: u64) -> T {
        self.first.advance(self.step.wrapping_mul(position as i64))
    }
}

/// How a subscript moves during a [`Sweep`]. Two words are passed in registers, so a cold call costs the loop no store.
#[derive(Clone, Copy)]
pub struct Course {
    /// From one iteration to the next.
    pub(crate) stride: i64,
    /// The position of the last iteration.
    pub(crate) moves: u64,
}

impl Course {
    /// The subscript at `position`, if it starts at `first`.
    #[inline(always)]
    pub(crate) fn at(self, first: usize, position: u64) -> usize {
        first.wrapping_add(self.stride.wrapping_mul(position as i64) as usize)
    }

    /// How many times `unit` makes the stride, if that is a whole number.
    #[inline(always)]
    pub(crate) fn steps_of(self, unit: i64) -> Option<i64> {
        match unit {
            _ if unit == self.stride => Some(1),
            1 => Some(self.stride),
            _ => self.stride.checked_div(unit).filter(|steps| steps * unit == self.stride),
        }
    }

    /// The first subscript from `first` on that is not below `len`. The flag says whether that is the loop's variable.
    #[inline(always)]
    pub(crate) fn first_beyond<const IS_VARIABLE: bool>(self, first: usize, len: usize) -> Option<usize> {
        let pace = self.stride.unsigned_abs();
        let travel = pace.saturating_mul(self.moves);
        let lowest = (first as u64).wrapping_sub(if self.stride < 0 { travel } else { 0 });
        let highest = lowest.wrapping_add(travel);
        // Either is one comparison: LLVM knows the variable's range, and an outer loop works out the other limit once.
        if if IS_VARIABLE {
            lowest <= highest && highest < len as u64
        } else {
            lowest < (len as u64).saturating_sub(travel)
        } {
            return None;
        }
        let room = if self.stride < 0 { first } else { len.wrapping_sub(first).wrapping_sub(1) } as u64;
        Some(if first < len { self.at(first, room.checked_div(pace).unwrap_or(0) + 1) } else { first })
    }
}

// SAFETY: the items are plain numbers.
unsafe impl<T: Integer> Indexed for Sweep<T> {
    type Item = (u64, T);

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis::upto(self.count)
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> (u64, T) {
        (position, self.at(position))
    }
}

impl<T: Integer> IntoIndexed for Sweep<T> {
    type Indexed = Self;

    #[inline(always)]
    fn into_indexed(self, _: &'static Site) -> Self {
        self
    }
}

impl<T: Integer> IntoIterator for Sweep<T> {
    type Item = (u64, T);
    type IntoIter = Sweeping<T>;

    #[inline(always)]
    fn into_iter(self) -> Sweeping<T> {
        Sweeping { sweep: self, position: 0 }
    }
}

/// A [`Sweep`] under way.
pub struct Sweeping<T> {
    sweep: Sweep<T>,
    position: u64,
}

impl<T: Integer> Iterator for Sweeping<T> {
    type Item = (u64, T);

    #[inline(always)]
    fn next(&mut self) -> Option<(u64, T)> {
        let position = self.position;
        if position < self.sweep.count {
            // SAFETY: it is below the count.
            self.position = unsafe { position.unchecked_add(1) };
            Some((position, self.sweep.at(position)))
        } else {
            None
        }
    }
}
