//! A place that a construct has borrowed, as a pointer that its threads share.

use std::marker::PhantomData;

use super::grid::{Foreign, Storage};
use super::holder::Holder;
use super::intent::{Lens, Mode, Permits};
use super::shadow::Table;
use crate::atomic::Spot;
use crate::fault::{Blame, Fault};

/// A pointer to a place that is borrowed for `'a`. What a thread may do with it depends on its right (rule 2).
pub struct Loan<'a, T: ?Sized> {
    place: *mut T,
    /// The team's place that this one is, or lies in.
    holder: Option<Holder<'a>>,
}

impl<T: ?Sized> Clone for Loan<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Loan<'_, T> {}

// SAFETY: rule 8 is kept by the bound here and on `shared`, and only the thread that made the loan asks for a table.
unsafe impl<T: Send + ?Sized> Sync for Loan<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send + ?Sized> Send for Loan<'_, T> {}

impl<'a, T: ?Sized> Loan<'a, T> {
    /// Borrows a place of the encountering thread.
    #[inline(always)]
    pub fn of(place: &'a mut T) -> Self {
        Self { place, holder: None }
    }

    #[inline(always)]
    pub(super) fn held(place: *mut T, holder: Holder<'a>) -> Self {
        Self { place, holder: Some(holder) }
    }

    /// The pointer.
    #[inline(always)]
    pub fn as_ptr(self) -> *mut T {
        self.place
    }

    /// Keeps the place borrowed until the result is dropped, although grids and plans have no lifetime (rule 1).
    #[inline(always)]
    pub fn keep(self) -> Kept<'a> {
        Kept(PhantomData)
    }

    /// # Safety
    /// All accesses are atomic while the loan lasts.
    #[inline(always)]
    pub unsafe fn spot(self) -> Spot<'a, T> {
        // SAFETY: the caller's promise.
        unsafe { Spot::from_raw(self.place) }
    }

    /// The loan of `part`.
    ///
    /// # Safety
    /// `part` is a field of the place, or is owned by one.
    #[inline(always)]
    pub unsafe fn part<U: ?Sized>(self, part: *mut U) -> Loan<'a, U> {
        Loan { place: part, holder: self.holder }
    }

    /// # Safety
    /// Nobody writes the place while the loan lasts.
    #[inline(always)]
    pub unsafe fn shared(self) -> &'a T
    where
        T: Sync,
    {
        // SAFETY: the caller's promise.
        unsafe { &*self.place }
    }

    /// # Safety
    /// Nobody else uses the place while `_stay` lasts.
    #[inline(always)]
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn exclusive<'s, S>(self, _stay: &'s S) -> &'s mut T
    where
        'a: 's,
        T: Send,
    {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.place }
    }

    /// # Safety
    /// Nobody else writes the place while `_stay` lasts, or uses it at all if the mode is to write.
    #[inline(always)]
    pub unsafe fn lens<'s, S, M: Permits<T>>(self, _stay: &'s S, _: Mode<M>) -> Lens<'s, T, M>
    where
        'a: 's,
    {
        // SAFETY: the caller's promise.
        unsafe { Lens::new(self.place) }
    }

    /// # Safety
    /// Only elements of the place are written while the loan lasts, and the grid is not used after that.
    #[inline(always)]
    pub unsafe fn grid(self) -> T::Raw
    where
        T: Storage,
    {
        // SAFETY: the caller's promise.
        unsafe { T::raw(self.place) }
    }

    /// The same loan, for code that needs only its [table](Self::table).
    #[inline(always)]
    pub(super) fn untyped(self) -> Loan<'a, ()> {
        Loan { place: self.place.cast(), holder: self.holder }
    }

    /// The one table that all who hold the place under this right share.
    ///
    /// # Safety
    /// The caller is the thread that made the loan.
    #[inline]
    pub(super) unsafe fn table<S: Send + Sync + 'static>(self, build: impl FnOnce() -> S) -> Table<S> {
        match self.holder {
            Some(holder) => holder.table(self.place.addr(), build),
            None => Table::new(build()),
        }
    }
}

/// See [`Loan::keep`].
pub struct Kept<'a>(PhantomData<&'a mut ()>);

impl Drop for Kept<'_> {
    #[inline(always)]
    fn drop(&mut self) {}
}

impl<T: Storage + ?Sized> Loan<'_, T> {
    /// [`Self::grid`] for a place that may only be read. If it is no storage, [`NotStorage::any_grid`] applies.
    ///
    /// # Safety
    /// As for [`Self::grid`].
    #[inline(always)]
    pub unsafe fn any_grid(self) -> T::Raw {
        // SAFETY: the caller's promise.
        unsafe { self.grid() }
    }
}

/// A place that is no [`Storage`].
pub trait NotStorage<'a, T: ?Sized> {
    /// # Safety
    /// As for [`Loan::grid`].
    unsafe fn any_grid(self) -> Foreign<'a, T>;
}

impl<'a, T: ?Sized> NotStorage<'a, T> for Loan<'a, T> {
    #[inline(always)]
    unsafe fn any_grid(self) -> Foreign<'a, T> {
        Foreign(self.place, PhantomData)
    }
}

/// Panics if two parts of a place, of which one is written, are reached by the same subscripts.
#[inline]
pub fn keep_apart(first: &[usize], second: &[usize], blame: &Blame) {
    if first == second {
        blame.raise(Fault::PartsCoincide { index: first.first().copied().unwrap_or_default() });
    }
}
