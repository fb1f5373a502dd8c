//! Reductions on `a[lo..hi]`. Only the section is copied, and the body goes on using the indices of the whole.

use std::ops::{Bound, Index, IndexMut, Range, RangeBounds};

use crate::data::{Clause, Commit, Private};
use crate::fault::{Blame, Fault};
use crate::space::Iteration;

/// A clause, a copy or a result for the elements from `start` on.
#[derive(Clone)]
pub struct Section<T> {
    inner: T,
    start: usize,
    end: usize,
    whole_len: usize,
    blame: &'static Blame,
}

impl<C> Section<C> {
    /// The clause that `clause` makes of `whole[range]`.
    #[inline]
    #[track_caller]
    pub fn new<'a, T>(
        whole: &'a [T],
        range: impl RangeBounds<usize>,
        blame: &'static Blame,
        clause: impl FnOnce(&'a [T]) -> C,
    ) -> Self {
        let start = if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
        let part = &whole[(range.start_bound().cloned(), range.end_bound().cloned())];
        Self { inner: clause(part), start, end: start + part.len(), whole_len: whole.len(), blame }
    }

    #[inline(always)]
    fn around<T>(&self, inner: T) -> Section<T> {
        Section { inner, start: self.start, end: self.end, whole_len: self.whole_len, blame: self.blame }
    }
}

impl<C: Clause> Clause for Section<C> {
    type State = Section<C::State>;
    type Partial = Section<C::Partial>;

    const MONOTONIC: bool = C::MONOTONIC;

    #[inline(always)]
    fn start(&self) -> Self::State {
        self.around(self.inner.start())
    }

    #[inline(always)]
    fn finish(&self, state: Self::State, ran_last_iteration: bool) -> Self::Partial {
        self.around(self.inner.finish(state.inner, ran_last_iteration))
    }

    #[inline(always)]
    fn merge(into: &mut Self::Partial, other: Self::Partial) {
        C::merge(&mut into.inner, other.inner);
    }
}

impl<S> Private for Section<S> {
    type Value = Self;

    #[inline(always)]
    fn get(&mut self, _: Iteration<'_>) -> &mut Self {
        self
    }
}

impl<T, P: Commit<[T]>> Commit<[T]> for Section<P> {
    #[inline]
    fn commit(self, whole: &mut [T]) {
        self.inner.commit(&mut whole[self.start..self.end]);
    }
}

impl<S> Section<S> {
    /// The length of the whole.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.whole_len
    }

    /// Whether the whole is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.whole_len == 0
    }

    /// Where the `len` elements from `index` on lie in the copy.
    #[inline(always)]
    fn within(&self, index: usize, len: usize) -> usize {
        let (offset, size) = (index.wrapping_sub(self.start), self.end - self.start);
        if offset > size || len > size - offset {
            self.blame.raise(Fault::OutsideSection { index });
        }
        offset
    }
}

macro_rules! subscripts {
    ($($key:ty => $output:ty, |$this:ident, $index:ident| $shifted:expr;)*) => {$(
        impl<T, Op, Depth> Index<$key> for Section<super::Total<[T], Op, Depth>>
        where
            [T]: super::Reduce<Op, Depth, Copy = Vec<T>>,
        {
            type Output = $output;

            #[inline(always)]
            fn index(&self, $index: $key) -> &$output {
                let $this = self;
                &self.inner.0[$shifted]
            }
        }

        impl<T, Op, Depth> IndexMut<$key> for Section<super::Total<[T], Op, Depth>>
        where
            [T]: super::Reduce<Op, Depth, Copy = Vec<T>>,
        {
            #[inline(always)]
            fn index_mut(&mut self, $index: $key) -> &mut $output {
                let $this = &*self;
                let shifted = $shifted;
                &mut self.inner.0[shifted]
            }
        }
    )*};
}
subscripts! {
    usize => T, |section, index| section.within(index, 1);
    Range<usize> => [T], |section, range| {
        let offset = section.within(range.start, range.len());
        offset..offset + range.len()
    };
}
