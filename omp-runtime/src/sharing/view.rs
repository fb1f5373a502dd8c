//! What an iteration sees of an array that it has a right on (rule 4).

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::grid::{Grid, Locate, LocateMut, Rows, Span, Storage};
use super::intent::Mode;
use super::run::Guess;
use crate::fault::Blame;
use crate::space::Course;

/// A subscript `key`, with what its check needs to know about it, and the [`Route`] to its element.
pub struct At<M, W, K, R = ()> {
    mode: PhantomData<Mode<M>>,
    witness: W,
    key: K,
    route: R,
}

impl<M, W, K, R> At<M, W, K, R> {
    /// Puts `route` in the place of this one's, and returns that too.
    #[inline(always)]
    pub(super) fn by<Q>(self, route: Q) -> (At<M, W, K, Q>, R) {
        (At { mode: PhantomData, witness: self.witness, key: self.key, route }, self.route)
    }
}

/// The way from a subscript to its elements of type `O`. With `()`, it leads through the check.
///
/// # Safety
/// It gives only what the check has allowed.
pub unsafe trait Route<O: ?Sized, const D: usize> {
    /// # Safety
    /// The contract of [`Storage::raw`] holds.
    unsafe fn follow<G: Locate<K, D, Output = O>, K>(self, guarded: &G, key: K, writes: bool, blame: &Blame) -> *mut O;
}

// SAFETY: a guarded grid checks as it locates.
unsafe impl<O: ?Sized, const D: usize> Route<O, D> for () {
    #[inline(always)]
    unsafe fn follow<G: Locate<K, D, Output = O>, K>(self, guarded: &G, key: K, writes: bool, blame: &Blame) -> *mut O {
        // SAFETY: the caller's promise.
        unsafe { guarded.locate(key, writes, blame).0 }
    }
}

/// Wraps a subscript of a [`View`].
#[inline(always)]
pub fn at<M, W, K>(_: Mode<M>, witness: W, key: K) -> At<M, W, K> {
    At { mode: PhantomData, witness, key, route: () }
}

/// Decides whether an access may go ahead.
///
/// # Safety
/// It allows an access only if that races with no other that was or will be allowed through another view.
pub unsafe trait Check<W, const D: usize> {
    /// Panics unless `span` may be read or, with `writes`, written.
    fn check(&self, witness: W, span: Span<D>, writes: bool, blame: &Blame);

    /// Whether it has [`Self::check_run`]. A check that depends on the moment of the access cannot.
    const TAKES_RUNS: bool = false;

    /// [`Self::check`] for the element `first`, and those that follow it on `course`, which are in bounds.
    fn check_run(&self, _witness: W, _first: [usize; D], _: Course, _writes: bool, _: &Blame) {
        unreachable!("the check takes no runs")
    }

    /// Whether any of the accesses of such a run may go ahead, with no record of which are made.
    fn allows_run(&self, _witness: W, _first: [usize; D], _: Course, _writes: bool) -> bool {
        false
    }
}

/// A grid behind a check. Its elements are of type `T`, and it lasts for `'a`.
pub struct View<'a, T, G, C, const D: usize> {
    pub(super) guarded: Guarded<G, C>,
    elements: PhantomData<&'a mut T>,
}

/// A grid behind a check, as a grid itself, so that an inner loop can share out one iteration's part.
#[derive(Clone, Copy)]
pub struct Guarded<G, C> {
    grid: G,
    check: C,
    pub(super) blame: &'static Blame,
}

impl<G: Grid<D, Cell: Send>, C, const D: usize> View<'_, G::Cell, G, C, D> {
    /// # Safety
    /// The grid outlives the view, and all who reach it meanwhile do so through views whose checks go with `check`.
    #[inline(always)]
    pub(super) unsafe fn new(grid: G, check: C, blame: &'static Blame) -> Self {
        Self { guarded: Guarded { grid, check, blame }, elements: PhantomData }
    }
}

// SAFETY: a view stands for a `&mut` to some elements. What its check shares with other threads is `Sync`.
unsafe impl<T: Send, G: Sync, C: Sync, const D: usize> Send for View<'_, T, G, C, D> {}

impl<T, G, C, const D: usize> View<'_, T, G, C, D> {
    /// Ends every borrow of the view.
    #[inline(always)]
    pub fn end_borrows(&mut self) {}

    /// `slice::swap`.
    #[inline(always)]
    pub fn swap<K, L>(&mut self, first: K, second: L)
    where
        Guarded<G, C>: LocateMut<K, D, Output = T> + LocateMut<L, D, Output = T>,
    {
        let Self { guarded, .. } = self;
        // SAFETY: rule 4. The two may be one element.
        unsafe {
            std::ptr::swap(guarded.locate(first, true, guarded.blame).0, guarded.locate(second, true, guarded.blame).0)
        }
    }

    /// The row that `key`, whose last subscript is `..`, names, for its length. It touches no element.
    #[inline(always)]
    pub fn row<K>(&self, key: K) -> Rows<T>
    where
        G: Locate<K, D, Output = [T]>,
    {
        // SAFETY: the contract of `new`.
        unsafe { Storage::raw(self.guarded.grid.locate(key, false, self.guarded.blame).0) }
    }
}

impl<G, C> Guarded<G, C> {
    /// [`Locate::guess_run`] for a key that may be unknown.
    #[inline(always)]
    pub(super) fn guess<M, W, const D: usize>(
        &self,
        at: At<M, W, Guess>,
        course: Course,
        writes: bool,
    ) -> Option<(*mut G::Output, [usize; D], usize, bool)>
    where
        G: Locate<usize, D>,
        C: Check<W, D>,
    {
        let (found, first, fits) = self.grid.guess_run(at.key.0?, course)?;
        Some((found, first, self.grid.address(), fits && self.check.allows_run(at.witness, first, course, writes)))
    }
}

// SAFETY: it gives what its grid gives.
unsafe impl<G: Locate<K, D>, C: Check<W, D>, M, W, K, const D: usize> Locate<At<M, W, K>, D> for Guarded<G, C> {
    type Output = G::Output;

    #[inline(always)]
    unsafe fn locate(&self, at: At<M, W, K>, writes: bool, _: &Blame) -> (*mut G::Output, Span<D>) {
        // SAFETY: the caller's promise.
        let (found, span) = unsafe { self.grid.locate(at.key, writes, self.blame) };
        self.check.check(at.witness, span, writes, self.blame);
        (found, span)
    }

    const SPACING: usize = if C::TAKES_RUNS { G::SPACING } else { 0 };

    #[inline(always)]
    unsafe fn locate_run(
        &self,
        at: At<M, W, K>,
        course: Course,
        writes: bool,
        _: &Blame,
    ) -> (*mut G::Output, [usize; D]) {
        // SAFETY: the caller's promise.
        let (found, first) = unsafe { self.grid.locate_run(at.key, course, writes, self.blame) };
        self.check.check_run(at.witness, first, course, writes, self.blame);
        (found, first)
    }

    #[inline(always)]
    fn index_of(at: &At<M, W, K>) -> [usize; D] {
        G::index_of(&at.key)
    }

    #[inline(always)]
    fn address(&self) -> usize {
        self.grid.address()
    }
}

// SAFETY: as above.
unsafe impl<G: LocateMut<K, D>, C: Check<W, D>, W, K, const D: usize> LocateMut<At<u8, W, K>, D> for Guarded<G, C> {}

impl<G: Grid<D>, C: Copy, const D: usize> Grid<D> for Guarded<G, C> {
    type Cell = G::Cell;

    #[inline]
    unsafe fn extents(&self) -> [usize; D] {
        // SAFETY: the caller's promise.
        unsafe { self.grid.extents() }
    }
}

// SAFETY: the elements that the check allows are the view's alone.
#[diagnostic::do_not_recommend]
unsafe impl<T, G: Copy, C: Copy, const D: usize> Storage for View<'_, T, G, C, D> {
    type Raw = Guarded<G, C>;

    #[inline(always)]
    unsafe fn raw(this: *mut Self) -> Guarded<G, C> {
        // SAFETY: the caller's promise.
        unsafe { (*this).guarded }
    }
}

impl<T, G, C, M, W, K, R, const D: usize> Index<At<M, W, K, R>> for View<'_, T, G, C, D>
where
    G: Locate<K, D>,
    C: Check<W, D>,
    R: Route<G::Output, D>,
{
    type Output = G::Output;

    #[inline(always)]
    fn index(&self, at: At<M, W, K, R>) -> &G::Output {
        let (at, route) = at.by(());
        // SAFETY: rule 4.
        unsafe { &*route.follow(&self.guarded, at, false, self.guarded.blame) }
    }
}

impl<T, G, C, W, K, R, const D: usize> IndexMut<At<u8, W, K, R>> for View<'_, T, G, C, D>
where
    G: LocateMut<K, D>,
    C: Check<W, D>,
    R: Route<G::Output, D>,
{
    #[inline(always)]
    fn index_mut(&mut self, at: At<u8, W, K, R>) -> &mut G::Output {
        let (at, route) = at.by(());
        // SAFETY: rule 4.
        unsafe { &mut *route.follow(&self.guarded, at, true, self.guarded.blame) }
    }
}
