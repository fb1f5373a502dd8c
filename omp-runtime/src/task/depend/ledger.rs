//! The creator's side of a variable that tasks depend on.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::demand::{Demand, Demands, Loans};
use super::path::{Container, Measure, Origin, Project};
use super::rights::{Item, Rights};
use super::table::{Dependence, Table};
use super::view::{Holding, View};
use crate::site::Site;

/// Borrows a variable for a [`Ledger`]. As a method, it takes a `&mut` variable for what that refers to.
#[doc(hidden)]
pub trait Lend {
    /// The ledger of the variable `name`, which the task at `site` is the first to depend on.
    #[inline]
    fn __omp_ledger(&mut self, site: &'static Site, name: &'static str) -> Ledger<'_, Self> {
        // SAFETY: the value is borrowed for as long as the ledger.
        unsafe { Ledger::new(self, Origin { site, name }, None) }
    }
}

impl<C: ?Sized> Lend for C {}

impl<C: ?Sized> View<'_, C> {
    /// The ledger for the task's own children, which may borrow only what it holds. It hides [`Lend`].
    #[inline]
    pub fn __omp_ledger(&mut self, site: &'static Site, name: &'static str) -> Ledger<'_, C> {
        // SAFETY: the view is borrowed for as long as the ledger, which keeps within its rights.
        unsafe { Ledger::new(self.root, Origin { site, name }, Some(self.rights.items)) }
    }
}

/// A variable that is lent to tasks place by place. Indexing it waits for the tasks that are in the way.
pub struct Ledger<'a, C: ?Sized> {
    root: *mut C,
    origin: Origin,
    /// What the creator holds of the variable, if not all.
    limits: Option<&'a [Item]>,
    table: RefCell<Table>,
    borrow: PhantomData<&'a mut C>,
}

impl<'a, C: ?Sized> Ledger<'a, C> {
    /// # Safety
    /// For `'a`, the places of `root` within `limits` are used only through the ledger.
    #[inline]
    unsafe fn new(root: *mut C, origin: Origin, limits: Option<&'a [Item]>) -> Self {
        Self { root, origin, limits, table: RefCell::default(), borrow: PhantomData }
    }

    /// An empty loan for the task at `site`, which only reads.
    #[inline]
    pub fn lend(&self, site: &'static Site) -> Loan<'_, 'a, C, false> {
        Loan::new(self, site)
    }

    /// An empty loan for the task at `site`.
    #[inline]
    pub fn lend_mut(&mut self, site: &'static Site) -> Loan<'_, 'a, C, true> {
        Loan::new(self, site)
    }

    #[inline]
    fn rights(&self, origin: Origin) -> Option<Rights<'a>> {
        self.limits.map(|items| Rights { items, origin })
    }

    #[inline]
    fn take_back<P: Project<C>>(&self, path: &P, kind: Dependence) -> *mut P::Place {
        let steps = path.steps();
        self.rights(self.origin).inspect(|rights| rights.expect(&steps, kind.is_exclusive()));
        Demand { table: &self.table, steps: &steps, kind }.wait(false);
        // SAFETY: the tasks that write a place around this one have finished.
        unsafe { path.project(self.root, self.origin) }
    }
}

impl<C: ?Sized, P: Project<C>> Index<P> for Ledger<'_, C> {
    type Output = P::Place;

    #[inline]
    fn index(&self, path: P) -> &P::Place {
        // SAFETY: no task writes the place now, and a new one that does needs `&mut self`.
        unsafe { &*self.take_back(&path, Dependence::In) }
    }
}

impl<C: ?Sized, P: Project<C>> IndexMut<P> for Ledger<'_, C> {
    #[inline]
    fn index_mut(&mut self, path: P) -> &mut P::Place {
        // SAFETY: no task uses the place now, and a new one needs `self`.
        unsafe { &mut *self.take_back(&path, Dependence::Inout) }
    }
}

impl<C: ?Sized, P: Project<C, Place: Container>> Index<Measure<P>> for Ledger<'_, C> {
    type Output = [()];

    #[inline]
    fn index(&self, measure: Measure<P>) -> &[()] {
        let steps = measure.0.steps();
        self.rights(self.origin).inspect(|rights| rights.expect_length(&steps));
        Demand { table: &self.table, steps: &steps, kind: Dependence::In }.wait(true);
        // SAFETY: the tasks that write the whole place, or one around it, have finished.
        unsafe { measure.take(self.root, self.origin) }
    }
}

/// The places of one variable that a task about to be created depends on. It may write some only if `WRITES`.
pub struct Loan<'l, 'a, C: ?Sized, const WRITES: bool> {
    ledger: &'l Ledger<'a, C>,
    holding: Holding<'a, C>,
}

impl<'l, 'a, C: ?Sized, const WRITES: bool> Loan<'l, 'a, C, WRITES> {
    #[inline]
    fn new(ledger: &'l Ledger<'a, C>, site: &'static Site) -> Self {
        let origin = Origin { site, ..ledger.origin };
        Self { ledger, holding: Holding { root: ledger.root, items: SmallVec::new(), origin, borrow: PhantomData } }
    }

    #[inline]
    fn add<P: Project<C>>(&mut self, path: &P, kind: Dependence) {
        let steps = path.steps();
        self.ledger.rights(self.holding.origin).inspect(|rights| rights.expect(&steps, kind.is_exclusive()));
        self.holding.items.push(Item { steps, kind });
    }

    /// `depend(in: ..)`.
    #[inline]
    pub fn r#in<P: Project<C, Place: Sync>>(&mut self, path: &P) {
        self.add(path, Dependence::In);
    }

    /// `depend(inoutset: ..)`. The tasks of a set run side by side, so they share the place.
    #[inline]
    pub fn inoutset<P: Project<C, Place: Sync>>(&mut self, path: &P) {
        self.add(path, Dependence::Inoutset);
    }
}

impl<C: ?Sized> Loan<'_, '_, C, true> {
    /// `depend(out: ..)` or `depend(inout: ..)`.
    #[inline]
    pub fn inout<P: Project<C, Place: Send>>(&mut self, path: &P) {
        self.add(path, Dependence::Inout);
    }

    /// `depend(mutexinoutset: ..)`.
    #[inline]
    pub fn mutexinoutset<P: Project<C, Place: Send>>(&mut self, path: &P) {
        self.add(path, Dependence::Mutexinoutset);
    }
}

impl<C: ?Sized, const WRITES: bool, Rest: Demands> Demands for (Loan<'_, '_, C, WRITES>, Rest) {
    #[inline]
    fn each(&self, visit: &mut dyn FnMut(Demand<'_>)) {
        let table = &self.0.ledger.table;
        self.0.holding.items.iter().for_each(|item| visit(Demand { table, steps: &item.steps, kind: item.kind }));
        self.1.each(visit);
    }
}

// SAFETY: each place that is shared is `Sync`, and each that is exclusive is `Send`, by the bounds of `Loan`.
unsafe impl<'a, C: ?Sized, const WRITES: bool, Rest: Loans> Loans for (Loan<'_, 'a, C, WRITES>, Rest) {
    type Held = (Holding<'a, C>, Rest::Held);

    #[inline]
    unsafe fn redeem(self) -> Self::Held {
        // SAFETY: the caller's promise.
        (self.0.holding, unsafe { self.1.redeem() })
    }
}
