//! Nests of loops that `collapse` joins. A chunk is walked row by row, so the innermost loop stays a plain one.

use std::hash::Hash;
use std::ops::{ControlFlow, Range};

use super::LaneCount;
use super::{Axis, Progression, Source, Space, SpaceUser};
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::team::Fingerprint;

/// Levels of a nest, all of them ranges.
///
/// # Safety
/// `each` may be called with any chunks below the count, overlapping or not.
pub unsafe trait Levels: Space<Item: Copy + Sync + Hash> + Sync {
    /// See [`Source::fingerprint`].
    fn describe_levels(&self, history: Fingerprint) -> Fingerprint;
}

// SAFETY: the contract of `Progression`.
unsafe impl<P: Progression> Levels for P {
    #[inline]
    fn describe_levels(&self, history: Fingerprint) -> Fingerprint {
        self.describe(history)
    }
}

/// A loop inside others, whose bounds do not depend on them.
pub struct Nest<O, I> {
    outer: O,
    inner: I,
    count: u64,
}

impl<O: Levels, I: Progression> Nest<O, I> {
    /// Puts `inner` inside `outer`.
    #[inline(always)]
    pub fn new(outer: O, inner: I, site: &'static Site) -> Self {
        let Some(count) = outer.count().checked_mul(inner.count()) else { raise(site, "", Fault::TooManyIterations) };
        Self { outer, inner, count }
    }

    #[inline(always)]
    fn inner_axis(&self) -> Axis {
        self.inner.axis()
    }
}

// SAFETY: row `r` holds the iterations from `r * width` on.
unsafe impl<O: Levels, I: Progression> Space for Nest<O, I> {
    type Item = (O::Item, (i64, I::Item));

    #[inline(always)]
    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    unsafe fn each<C: LaneCount>(
        &self,
        chunk: Range<u64>,
        mut visit: impl FnMut(u64, usize, Self::Item) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let width = self.inner.count();
        // A device's chunks are mostly single iterations.
        #[cfg(omp_device)]
        for index in chunk.clone() {
            // SAFETY: a nest with an iteration has a width, and the row and the column are below their counts.
            unsafe {
                let width = std::num::NonZero::new_unchecked(width);
                let [row, column] = [index / width, index % width];
                let mut outer = None;
                let _ = self.outer.each::<()>(row..row.unchecked_add(1), |_, _, item| {
                    outer = Some(item);
                    ControlFlow::Break(())
                });
                let inner = (self.inner.axis().at(column), self.inner.get(column));
                visit(index, super::NO_LANE, (outer.unwrap_unchecked(), inner))?;
            }
        }
        if cfg!(omp_device) || chunk.is_empty() || width == 0 {
            return ControlFlow::Continue(());
        }
        // SAFETY: the rows and the columns are those of the chunk, and levels may be walked again.
        unsafe {
            self.outer.each::<()>(
                chunk.start / width..(chunk.end - 1) / width + 1,
                #[inline(always)]
                |row, _, outer| each_in_row::<C, _, _>(&self.inner, row * width, &chunk, outer, &mut visit),
            )
        }
    }
}

/// Visits the iterations of `chunk` that lie in the row which begins with iteration `start`.
#[inline(always)]
fn each_in_row<C: LaneCount, O: Copy, I: Progression>(
    row: &I,
    start: u64,
    chunk: &Range<u64>,
    outer: O,
    visit: &mut impl FnMut(u64, usize, (O, (i64, I::Item))) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let columns = chunk.start.saturating_sub(start)..(chunk.end - start).min(row.count());
    // SAFETY: the columns are below the count, and a progression may be walked again.
    unsafe {
        row.each::<C>(
            columns,
            #[inline(always)]
            |column, lane, inner| visit(start + column, lane, (outer, inner)),
        )
    }
}

// SAFETY: both parts may be walked again.
unsafe impl<O: Levels, I: Progression> Levels for Nest<O, I> {
    #[inline]
    fn describe_levels(&self, history: Fingerprint) -> Fingerprint {
        self.inner.describe(self.outer.describe_levels(history))
    }
}

/// A loop inside others, whose bounds depend on them. The bounds of every row are evaluated once, before the loop.
pub struct Ragged<O: Space, I> {
    /// The rows that are not empty, each with its first iteration.
    rows: Vec<(u64, O::Item, I)>,
    count: u64,
}

impl<O: Levels, I: Progression> Ragged<O, I> {
    /// Puts the loop that `row` gives inside each iteration of `outer`.
    pub fn new(outer: O, mut row: impl FnMut(O::Item) -> I, site: &'static Site) -> Self {
        let (mut rows, mut count) = (Vec::new(), 0u64);
        let add = |_, _, item| {
            let inner = row(item);
            if inner.count() != 0 {
                rows.push((count, item, inner));
            }
            count = count.checked_add(inner.count()).unwrap_or_else(|| raise(site, "", Fault::TooManyIterations));
            ControlFlow::Continue(())
        };
        // SAFETY: the chunk is the whole.
        let _ = unsafe { outer.each::<()>(0..outer.count(), add) };
        Self { rows, count }
    }

    /// An axis that holds every value of the inner variable.
    fn inner_axis(&self) -> Axis {
        let ends = self.rows.iter().map(|(.., row)| {
            let axis = row.axis();
            let first = i128::from(axis.first);
            (first, first + i128::from(axis.step) * i128::from(axis.count - 1))
        });
        let (low, high) =
            ends.fold((i128::MAX, i128::MIN), |(low, high), (a, b)| (low.min(a).min(b), high.max(a).max(b)));
        let count = if self.rows.is_empty() { 0 } else { u64::try_from(high - low + 1).unwrap_or(u64::MAX) };
        Axis { first: low as i64, step: 1, count }
    }
}

// SAFETY: each row starts where the one before it ends.
unsafe impl<O: Levels, I: Progression> Space for Ragged<O, I> {
    type Item = (O::Item, (i64, I::Item));

    #[inline(always)]
    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    unsafe fn each<C: LaneCount>(
        &self,
        chunk: Range<u64>,
        mut visit: impl FnMut(u64, usize, Self::Item) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let first = self.rows.partition_point(|row| row.0 <= chunk.start).saturating_sub(1);
        for (start, outer, row) in self.rows[first..].iter().take_while(|row| row.0 < chunk.end) {
            each_in_row::<C, _, _>(row, *start, &chunk, *outer, &mut visit)?;
        }
        ControlFlow::Continue(())
    }
}

// SAFETY: the rows may be walked again.
unsafe impl<O: Levels, I: Progression> Levels for Ragged<O, I> {
    fn describe_levels(&self, mut history: Fingerprint) -> Fingerprint {
        for (_, outer, row) in &self.rows {
            outer.hash(&mut history);
            history = row.describe(history);
        }
        history
    }
}

macro_rules! sources {
    ($($type:ident)*) => {$(
        impl<O: Levels, I: Progression> Source for $type<O, I>
        where
            Self: Levels,
        {
            type Item = <Self as Space>::Item;

            #[inline(always)]
            fn iterations(&self) -> u64 {
                self.count
            }

            #[inline(always)]
            fn last_axis(&self) -> Axis {
                self.inner_axis()
            }

            #[inline]
            fn fingerprint(&self, history: Fingerprint) -> Fingerprint {
                self.describe_levels(history)
            }

            #[inline(always)]
            fn open<U: SpaceUser<Self::Item>>(self, user: U) -> U::Output {
                user.use_space(self)
            }
        }
    )*};
}
sources!(Nest Ragged);
