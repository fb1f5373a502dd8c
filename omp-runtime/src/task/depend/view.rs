//! How a task reaches the places that it depends on.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::path::{Container, Measure, Origin, Project};
use super::rights::{Item, Rights};
use super::table::Dependence;
use crate::fault::Fault;

/// The places of one variable that a running task holds. No other task makes a conflicting access to them.
pub struct Holding<'a, C: ?Sized> {
    pub(super) root: *mut C,
    pub(super) items: SmallVec<[Item; 3]>,
    pub(super) origin: Origin,
    pub(super) borrow: PhantomData<&'a mut C>,
}

impl<C: ?Sized> Holding<'_, C> {
    /// Access by subscripts, each of which is checked.
    #[inline]
    pub fn view(&mut self) -> View<'_, C> {
        View { root: self.root, rights: Rights { items: &self.items, origin: self.origin }, borrow: PhantomData }
    }

    /// Access by references that may all be live at once.
    #[inline]
    pub fn split(&mut self) -> Split<'_, C> {
        Split { view: self.view(), lent: SmallVec::new() }
    }
}

/// See [`Holding::view`].
pub struct View<'v, C: ?Sized> {
    pub(super) root: *mut C,
    pub(super) rights: Rights<'v>,
    borrow: PhantomData<&'v mut C>,
}

// SAFETY: a view gives out `&` and `&mut` to parts of a `C`, as a `&mut C` would.
unsafe impl<C: ?Sized + Send + Sync> Send for View<'_, C> {}
// SAFETY: through a shared view, parts are only read.
unsafe impl<C: ?Sized + Sync> Sync for View<'_, C> {}

impl<'v, C: ?Sized> View<'v, C> {
    #[inline]
    fn find<P: Project<C>>(&self, path: &P, writes: bool) -> *mut P::Place {
        self.rights.expect(&path.steps(), writes);
        // SAFETY: a task that writes a place around this one conflicts with this task, and so is not running.
        unsafe { path.project(self.root, self.rights.origin) }
    }

    /// A place that the task cannot write, and so may borrow beside those that it does.
    #[inline]
    pub fn apart<P: Project<C>>(&self, path: P) -> &'v P::Place {
        let steps = path.steps();
        if self.rights.items.iter().any(|item| item.kind.is_exclusive() && item.overlaps(&steps)) {
            self.rights.origin.raise(Fault::DependencesAlias);
        }
        // SAFETY: nothing writes the place, or one around it, while the task runs.
        unsafe { &*self.find(&path, false) }
    }

    /// Checks and follows `path` once, for use as a subscript of this view.
    ///
    /// # Safety
    /// The part is used only with this view, and the task writes no place that lies around it.
    #[inline]
    pub unsafe fn pin<P: Project<C>>(&self, path: P, writes: bool) -> Part<'v, P::Place> {
        Part { place: self.find(&path, writes), writes, borrow: PhantomData }
    }
}

impl<C: ?Sized, P: Project<C>> Index<P> for View<'_, C> {
    type Output = P::Place;

    #[inline]
    fn index(&self, path: P) -> &P::Place {
        // SAFETY: the task may read the place, and writes only through `&mut self`.
        unsafe { &*self.find(&path, false) }
    }
}

impl<C: ?Sized, P: Project<C>> IndexMut<P> for View<'_, C> {
    #[inline]
    fn index_mut(&mut self, path: P) -> &mut P::Place {
        // SAFETY: the task has the place to itself, and `apart` gives nothing that overlaps it.
        unsafe { &mut *self.find(&path, true) }
    }
}

impl<C: ?Sized, P: Project<C, Place: Container>> Index<Measure<P>> for View<'_, C> {
    type Output = [()];

    #[inline]
    fn index(&self, measure: Measure<P>) -> &[()] {
        self.rights.expect_length(&measure.0.steps());
        // SAFETY: a task that writes the whole place conflicts with this task, and so is not running.
        unsafe { measure.take(self.root, self.rights.origin) }
    }
}

/// See [`View::pin`].
pub struct Part<'v, T: ?Sized> {
    place: *mut T,
    writes: bool,
    borrow: PhantomData<&'v ()>,
}

// SAFETY: a part gives access only through its view, whose bounds apply.
unsafe impl<T: ?Sized> Sync for Part<'_, T> {}

impl<C: ?Sized, T: ?Sized> Index<&Part<'_, T>> for View<'_, C> {
    type Output = T;

    #[inline]
    fn index(&self, part: &Part<'_, T>) -> &T {
        // SAFETY: as for a path, which `pin` checked.
        unsafe { &*part.place }
    }
}

impl<C: ?Sized, T: ?Sized> IndexMut<&Part<'_, T>> for View<'_, C> {
    #[inline]
    fn index_mut(&mut self, part: &Part<'_, T>) -> &mut T {
        if !part.writes {
            self.rights.origin.raise(Fault::DependenceOnlyReads);
        }
        // SAFETY: as for a path, which `pin` checked.
        unsafe { &mut *part.place }
    }
}

/// See [`Holding::split`].
pub struct Split<'v, C: ?Sized> {
    view: View<'v, C>,
    lent: SmallVec<[Item; 3]>,
}

impl<'v, C: ?Sized> Split<'v, C> {
    #[inline]
    fn lend<P: Project<C>>(&mut self, path: &P, kind: Dependence) -> *mut P::Place {
        let (steps, writes) = (path.steps(), kind.is_exclusive());
        if self.lent.iter().any(|item| (writes || item.kind.is_exclusive()) && item.overlaps(&steps)) {
            self.view.rights.origin.raise(Fault::DependencesAlias);
        }
        self.lent.push(Item { steps, kind });
        self.view.find(path, writes)
    }

    /// A place that is read.
    #[inline]
    pub fn read<P: Project<C>>(&mut self, path: P) -> &'v P::Place {
        // SAFETY: the task may read the place, and nothing that overlaps it is lent mutably, before or after.
        unsafe { &*self.lend(&path, Dependence::In) }
    }

    /// A place that is written.
    #[inline]
    pub fn write<P: Project<C>>(&mut self, path: P) -> &'v mut P::Place {
        // SAFETY: the task has the place to itself, and nothing that overlaps it is lent, before or after.
        unsafe { &mut *self.lend(&path, Dependence::Inout) }
    }
}
