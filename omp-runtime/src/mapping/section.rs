//! Array sections. A region sees a mapped section as a slice, and its subscripts still count from the whole array.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use bytemuck::{Pod, Zeroable};

use crate::fault::{self, Fault};
use crate::site::Site;

/// A section that does not lie in its array.
#[derive(Debug)]
pub(super) struct OutOfBounds {
    start: usize,
    end: usize,
    len: usize,
}

impl fmt::Display for OutOfBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, end, len } = self;
        write!(f, "has {len} elements, so it has no section {start}..{end}")
    }
}

/// The indices that `bounds` names in an array of `len` elements.
#[inline(always)]
pub(super) fn section(bounds: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>, OutOfBounds> {
    let start = match bounds.start_bound() {
        Bound::Included(start) => Some(*start),
        Bound::Excluded(start) => start.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match bounds.end_bound() {
        Bound::Included(end) => end.checked_add(1),
        Bound::Excluded(end) => Some(*end),
        Bound::Unbounded => Some(len),
    };
    match (start, end) {
        (Some(start), Some(end)) if start <= end && end <= len => Ok(start..end),
        _ => Err(OutOfBounds { start: start.unwrap_or(usize::MAX), end: end.unwrap_or(usize::MAX), len }),
    }
}

/// Which part of an array is mapped. It goes to the kernel beside the elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Section {
    start: usize,
    end: usize,
    whole_len: usize,
}

// SAFETY: it is three integers with no padding.
unsafe impl Zeroable for Section {}
// SAFETY: as above.
unsafe impl Pod for Section {}

impl Section {
    /// The part `range` of an array of `whole_len` elements.
    pub fn new(range: Range<usize>, whole_len: usize) -> Self {
        Self { start: range.start, end: range.end, whole_len }
    }

    /// The indices that are mapped.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The first of them.
    #[inline(always)]
    pub fn start(self) -> usize {
        self.start
    }

    /// The length of the whole array, for which the section stands in a call of `len`.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.whole_len
    }

    /// Whether the whole array is empty.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.whole_len == 0
    }

    /// Turns a subscript of the array `name` into one of its section. Messages see through this name.
    #[inline(always)]
    pub fn __omp_locate<S: Subscript>(self, site: &'static Site, name: &'static str, subscript: S) -> S::Shifted {
        subscript.shift(self).unwrap_or_else(|fault| fault::raise(site, name, fault))
    }

    /// Gives `index` back if it lies in the section. The sharing analysis sees through this name.
    #[inline(always)]
    pub fn __omp_checked(self, site: &'static Site, name: &'static str, index: usize) -> usize {
        self.__omp_locate(site, name, index);
        index
    }
}

/// An index or a range of indices.
#[diagnostic::on_unimplemented(message = "a mapped section cannot be indexed by `{Self}`")]
pub trait Subscript {
    /// The same elements, counted from the start of a section.
    type Shifted;

    /// The elements, as a range.
    fn bounds(&self) -> (Bound<usize>, Bound<usize>);

    /// Checks that the elements lie in the section.
    fn shift(self, section: Section) -> Result<Self::Shifted, Fault>;
}

impl Subscript for usize {
    type Shifted = usize;

    fn bounds(&self) -> (Bound<usize>, Bound<usize>) {
        (Bound::Included(*self), Bound::Included(*self))
    }

    #[inline(always)]
    fn shift(self, section: Section) -> Result<usize, Fault> {
        let offset = self.wrapping_sub(section.start);
        if offset < section.end.wrapping_sub(section.start) {
            Ok(offset)
        } else {
            Err(Fault::NotMapped { index: self })
        }
    }
}

macro_rules! range_subscript {
    ($($range:ty),*) => {$(
        impl Subscript for $range {
            type Shifted = Range<usize>;

            fn bounds(&self) -> (Bound<usize>, Bound<usize>) {
                (self.start_bound().cloned(), self.end_bound().cloned())
            }

            #[inline(always)]
            fn shift(self, mapped: Section) -> Result<Range<usize>, Fault> {
                match section(self, mapped.whole_len) {
                    Err(OutOfBounds { start, end, len }) => Err(Fault::OutOfBounds { index: start.max(end), len }),
                    Ok(range) if range.is_empty() => Ok(0..0),
                    Ok(range) if range.start < mapped.start => Err(Fault::NotMapped { index: range.start }),
                    Ok(range) if range.end > mapped.end => Err(Fault::NotMapped { index: range.end - 1 }),
                    Ok(range) => Ok(range.start - mapped.start..range.end - mapped.start),
                }
            }
        }
    )*};
}

range_subscript!(
    Range<usize>,
    RangeInclusive<usize>,
    RangeFrom<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>,
    RangeFull
);
