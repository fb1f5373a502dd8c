//! The elements that one access touches.

use crate::space::Course;

/// Some elements: one on each axis but the last, and `len` from there on.
#[derive(Clone, Copy)]
pub struct Span<const D: usize> {
    pub(in crate::sharing) index: [usize; D],
    pub(in crate::sharing) len: usize,
}

impl<const D: usize> Span<D> {
    #[inline(always)]
    pub(in crate::sharing) fn start(&self) -> usize {
        self.index[D - 1]
    }

    /// Where it starts among all the elements of a grid with these `extents`.
    #[inline(always)]
    pub(in crate::sharing) fn offset_in(&self, extents: &[usize; D]) -> usize {
        self.index.iter().zip(extents).fold(0, |offset, (index, extent)| offset * extent + index)
    }

    /// The element `first` and those that follow it on `course`, which are in bounds, in as few spans as hold no other.
    #[inline(always)]
    pub(in crate::sharing) fn of_run(first: [usize; D], course: Course) -> impl Iterator<Item = Self> {
        let (count, whole) = if course.stride.unsigned_abs() <= 1 {
            (1, Some(Self::hull(first, course)))
        } else {
            (course.moves + 1, None)
        };
        (0..count).map(move |position| whole.unwrap_or_else(|| Self::on(first, course, position)))
    }

    /// The least span that holds all of [`Self::of_run`].
    #[inline(always)]
    pub(in crate::sharing) fn hull(first: [usize; D], course: Course) -> Self {
        let lowest = Self::on(first, course, if course.stride < 0 { course.moves } else { 0 });
        Self { len: (course.stride.unsigned_abs() * course.moves) as usize + 1, ..lowest }
    }

    /// The element at `position` of a run.
    #[inline(always)]
    pub(in crate::sharing) fn on(mut index: [usize; D], course: Course, position: u64) -> Self {
        index[D - 1] = course.at(index[D - 1], position);
        Self { index, len: 1 }
    }

    #[inline]
    pub(in crate::sharing) fn elements(self) -> impl Iterator<Item = Self> {
        (0..self.len).map(move |offset| {
            let mut index = self.index;
            index[D - 1] += offset;
            Self { index, len: 1 }
        })
    }
}
