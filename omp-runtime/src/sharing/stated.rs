//! `disjoint(a[..])`, where each iteration states its windows and claims them as it begins.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::grid::{Grid, Locate, Span};
use super::inferred::outside_window;
use super::loan::Loan;
use super::shadow::{self, Shadow, Table};
use super::view::{Check, View};
use crate::fault::{Blame, Fault};
use crate::space::{Course, Iteration};

/// The elements of one word. Its low half says which are in a window, and its high half which were read from outside.
/// Of two conflicting changes to a word the second sees the first, so no ordering is needed.
const GROUP: usize = 32;

struct Claims<const D: usize> {
    extents: [usize; D],
    words: Shadow<AtomicU64, 1>,
}

/// An array with the windows that have been claimed on it.
pub struct Stated<G, const D: usize> {
    grid: G,
    claims: Table<Claims<D>>,
}

impl<G: Grid<D, Cell: Send + Sync>, const D: usize> Stated<G, D> {
    /// # Safety
    /// The calling thread made `loan`, and `grid` comes from it.
    #[inline]
    pub unsafe fn new<S: ?Sized>(loan: Loan<'_, S>, grid: G) -> Self {
        let claims = |extents| Claims { extents, words: Shadow::new([shadow::len_of(&extents).div_ceil(GROUP)]) };
        // SAFETY: the caller's promise.
        Self { grid, claims: unsafe { loan.table(|| claims(grid.extents())) } }
    }

    /// What each iteration makes its view from.
    #[inline(always)]
    pub fn borrowed(&self) -> Borrowed<'_, G, D> {
        Borrowed(self.grid, &self.claims)
    }
}

/// A [`Stated`] array, as a loop passes it to each iteration.
#[derive(Clone, Copy)]
pub struct Borrowed<'s, G, const D: usize>(G, &'s Claims<D>);

/// The elements that an iteration states.
#[derive(Clone, Copy)]
pub struct Window<const D: usize>(Span<D>);

impl<'s, G: Grid<D, Cell: Send>, const D: usize> Borrowed<'s, G, D> {
    /// The elements that `key` names.
    ///
    /// # Safety
    /// The loan of the grid lasts.
    #[inline(always)]
    pub unsafe fn window<K>(self, key: K, blame: &'static Blame) -> Window<D>
    where
        G: Locate<K, D>,
    {
        // SAFETY: the caller's promise.
        Window(unsafe { self.0.locate(key, true, blame) }.1)
    }

    /// Claims `windows`.
    ///
    /// # Safety
    /// They come from [`Self::window`]. The loan of the grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view<'a, const N: usize>(
        self,
        _: &'a Iteration<'_>,
        windows: [Window<D>; N],
        blame: &'static Blame,
    ) -> View<'a, G::Cell, G, InWindows<'s, D, N>, D> {
        for (number, Window(span)) in windows.iter().enumerate() {
            self.1.note(*span, &windows[..number], true, blame);
        }
        // SAFETY: the caller's promise.
        unsafe { View::new(self.0, InWindows { windows, claims: self.1 }, blame) }
    }
}

impl<const D: usize> Claims<D> {
    #[inline(always)]
    fn elements(&self, span: Span<D>) -> Range<usize> {
        let first = span.offset_in(&self.extents);
        first..first + span.len
    }

    /// Claims or reads the elements of `span` that lie outside the iteration's `own` windows.
    #[inline]
    fn note(&self, span: Span<D>, own: &[Window<D>], claims: bool, blame: &Blame) {
        let elements = self.elements(span);
        for group in elements.start / GROUP..elements.end.div_ceil(GROUP) {
            let without = |bits: u64, Window(own): &Window<D>| bits & !bits_in(group, &self.elements(*own));
            let bits = own.iter().fold(bits_in(group, &elements), without);
            let word = &self.words.words(Span { index: [group], len: 1 })[0];
            let conflicts = if claims {
                let before = word.fetch_or(bits, Relaxed);
                (before | before >> GROUP) & bits
            } else {
                let seen = word.load(Relaxed);
                bits & if bits & !(seen >> GROUP) == 0 { seen } else { word.fetch_or(bits << GROUP, Relaxed) }
            };
            if conflicts != 0 {
                let element = group * GROUP + conflicts.trailing_zeros() as usize;
                blame.raise(Fault::StatedOverlap { index: span.start() + (element - elements.start) });
            }
        }
    }
}

/// A bit for each of `elements` that lies in `group`.
#[inline(always)]
fn bits_in(group: usize, elements: &Range<usize>) -> u64 {
    let below = |end: usize| (1u64 << end.saturating_sub(group * GROUP).min(GROUP)) - 1;
    below(elements.end) & !below(elements.start)
}

/// The check of stated windows.
#[derive(Clone, Copy)]
pub struct InWindows<'s, const D: usize, const N: usize> {
    windows: [Window<D>; N],
    claims: &'s Claims<D>,
}

impl<const D: usize, const N: usize> InWindows<'_, D, N> {
    #[inline(always)]
    fn holds(&self, span: Span<D>) -> bool {
        self.windows.iter().any(|Window(window)| {
            let offset = span.start().wrapping_sub(window.start());
            window.index[..D - 1] == span.index[..D - 1] && offset <= window.len && span.len <= window.len - offset
        })
    }

    #[cold]
    fn check_each(self, first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        for span in Span::of_run(first, course) {
            if writes {
                span.elements().for_each(|element| self.check((), element, true, blame));
            } else {
                self.check((), span, false, blame);
            }
        }
    }
}

// SAFETY: rule 4. The windows have been claimed, and so has each read outside them.
unsafe impl<const D: usize, const N: usize> Check<(), D> for InWindows<'_, D, N> {
    #[inline(always)]
    fn check(&self, (): (), span: Span<D>, writes: bool, blame: &Blame) {
        if span.len == 0 || self.holds(span) {
        } else if writes {
            outside_window(blame, span.start());
        } else {
            self.claims.note(span, &{ self.windows }, false, blame);
        }
    }

    const TAKES_RUNS: bool = true;

    #[inline(always)]
    fn check_run(&self, (): (), first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        if !self.holds(Span::hull(first, course)) {
            self.check_each(first, course, writes, blame);
        }
    }
}
