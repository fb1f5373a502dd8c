//! Ranges of integers.

use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeFrom, RangeInclusive};

use super::IntoIndexed;
use super::{Axis, Indexed, Integer};
use crate::fault::{Fault, raise};
use crate::site::Site;

/// A loop whose items are the values on its axis, so that it can be one level of a nest.
///
/// # Safety
/// `get` may be called any number of times for a position.
#[diagnostic::on_unimplemented(
    message = "each loop of a `collapse` or `ordered(n)` nest must run over a range of integers",
    note = "loop over `0..a.len()`, and index `a` in the body"
)]
pub unsafe trait Progression: Indexed<Item: Integer> + Copy + Sync {}

/// Consecutive integers.
#[derive(Clone, Copy)]
pub struct Consecutive<T> {
    first: T,
    count: u64,
}

// SAFETY: the items are plain numbers.
unsafe impl<T: Integer> Indexed for Consecutive<T> {
    type Item = T;

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis { first: self.first.wrapped(), step: 1, count: self.count }
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> T {
        self.first.forward(position)
    }

    #[inline(always)]
    unsafe fn get_with_value(&self, position: u64) -> (i64, T) {
        let item = self.first.forward(position);
        if const { size_of::<T>() < size_of::<i64>() && !cfg!(omp_device) } {
            // LLVM would take `i as usize` for a number that may wrap, and so for no run of elements.
            let value = self.first.wrapped().wrapping_add(position as i64);
            let item = T::from_wrapped(value);
            // SAFETY: every item of the range is a `T`.
            unsafe { std::hint::assert_unchecked(item.wrapped() == value) };
            return (value, item);
        }
        (item.wrapped(), item)
    }
}

// SAFETY: `get` has no effect.
unsafe impl<T: Integer> Progression for Consecutive<T> {}

#[inline(always)]
fn counted(count: Option<u64>, site: &'static Site) -> u64 {
    count.unwrap_or_else(|| raise(site, "", Fault::TooManyIterations))
}

impl<T: Integer> IntoIndexed for Range<T> {
    type Indexed = Consecutive<T>;

    #[inline(always)]
    fn into_indexed(self, site: &'static Site) -> Consecutive<T> {
        Consecutive { first: self.start, count: counted(self.start.distance_to(self.end.max(self.start)), site) }
    }
}

impl<T: Integer> IntoIndexed for RangeInclusive<T> {
    type Indexed = Consecutive<T>;

    #[inline(always)]
    fn into_indexed(self, site: &'static Site) -> Consecutive<T> {
        let count = if self.is_empty() { Some(0) } else { self.start().distance_to(*self.end()).and_then(one_more) };
        Consecutive { first: *self.start(), count: counted(count, site) }
    }
}

/// As much of `range` as `zip` takes beside `other`.
#[inline(always)]
#[track_caller]
pub fn beside<T: Integer>(RangeFrom { start: first }: RangeFrom<T>, other: &impl Indexed) -> Consecutive<T> {
    let count = other.axis().count;
    let last = first.forward(count.saturating_sub(1));
    let fits = first <= last && first.distance_to(last) == Some(count.saturating_sub(1));
    assert!(fits, "the range in this `zip` overflows its type; count in a wider one");
    Consecutive { first, count }
}

#[inline(always)]
fn one_more(count: u64) -> Option<u64> {
    count.checked_add(1)
}

/// Evenly spaced integers, from a stepped or reversed range that was built before the loop.
#[derive(Clone, Copy)]
pub struct Spaced<T> {
    first: T,
    step: i64,
    count: u64,
}

// SAFETY: the items are plain numbers.
unsafe impl<T: Integer> Indexed for Spaced<T> {
    type Item = T;

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis { first: self.first.wrapped(), step: self.step, count: self.count }
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> T {
        self.first.advance(self.step.wrapping_mul(position as i64))
    }
}

// SAFETY: `get` has no effect.
unsafe impl<T: Integer> Progression for Spaced<T> {}

/// The standard adaptors hide their fields, so the first two items give the spacing.
macro_rules! spaced {
    ($($type:ty),*) => {$(
        impl<T: Integer + Default> IntoIndexed for $type
        where
            Self: Iterator<Item = T>,
        {
            type Indexed = Spaced<T>;

            #[inline]
            fn into_indexed(mut self, site: &'static Site) -> Spaced<T> {
                let count = counted(self.size_hint().1.map(|count| count as u64), site);
                let first = self.next().unwrap_or_default();
                let step = self.next().map_or(1, |second| second.wrapped().wrapping_sub(first.wrapped()));
                Spaced { first, step, count }
            }
        }
    )*};
}
spaced!(StepBy<Range<T>>, Rev<Range<T>>, Rev<StepBy<Range<T>>>, StepBy<Rev<Range<T>>>);
spaced!(StepBy<RangeInclusive<T>>, Rev<RangeInclusive<T>>, StepBy<Rev<RangeInclusive<T>>>);
