//! The places that a region has borrowed in order to write them.

use super::handle::Handle;
use super::holder::Holder;
use super::loan::Loan;
use crate::team::{Claim, Member, SharedTable, Tenure};

/// The name and the tables of one place.
pub struct Ledger {
    name: &'static str,
    table: SharedTable,
    /// Where the place lies.
    #[cfg(omp_device)]
    pub(crate) home: std::ops::Range<usize>,
}

impl Ledger {
    /// # Safety
    /// The ledger and `claim` outlive the tenure, and every thread pairs them alike.
    #[inline]
    pub(crate) unsafe fn tenure(&self, claim: &Claim) -> Tenure {
        // SAFETY: the caller's promise.
        unsafe { Tenure::new(self.name, claim, &self.table) }
    }
}

/// A place that a region has borrowed in order to write it.
pub struct Governed<'a, T: ?Sized> {
    loan: Loan<'a, T>,
    /// The record that the region is given.
    pub ledger: Ledger,
}

impl<'a, T: Send + ?Sized> Governed<'a, T> {
    /// Borrows `place`, which messages call `name`.
    #[inline]
    pub fn new(name: &'static str, place: &'a mut T) -> Self {
        let ledger = Ledger {
            name,
            table: SharedTable::default(),
            #[cfg(omp_device)]
            home: (&raw const *place).addr()..(&raw const *place).addr() + size_of_val(place),
        };
        Self { loan: Loan::of(place), ledger }
    }

    /// With `may_reshape`, some construct may borrow the whole place mutably, so that its length may change.
    ///
    /// # Safety
    /// `tenure` is the record of this ledger that `member` was given, and every thread says the same of `may_reshape`.
    /// Without it, no right on the whole place is taken.
    #[inline]
    pub unsafe fn handle<'r>(&'r self, member: &'r Member, tenure: &'r Tenure, may_reshape: bool) -> Handle<'r, T> {
        Handle { place: self.loan.as_ptr(), holder: Holder { tenure, member: Some(member) }, may_reshape }
    }
}
