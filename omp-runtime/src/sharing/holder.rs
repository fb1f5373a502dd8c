//! Enters a thread's accesses to a place in its record, whether the place is the team's or its own.

use super::shadow::Table;
use crate::site::Site;
use crate::team::{Access, Member, Tenure};

/// One thread's record of a place. A place that is the thread's own has no member.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    pub(super) tenure: &'a Tenure,
    pub(super) member: Option<&'a Member>,
}

impl<'a> Holder<'a> {
    #[inline]
    pub(super) fn note(self, site: &'static Site, access: Access, may_wait: bool) {
        if let Some(member) = self.member {
            self.tenure.note(member, site, access, may_wait);
        }
    }

    #[inline]
    pub(super) fn hold(self, site: &'static Site, access: Access) -> Hold<'a> {
        match self.member {
            Some(member) => self.tenure.hold(member, site, access),
            None => self.tenure.hold_alone(site, access),
        }
        Hold { tenure: self.tenure, access }
    }

    pub(super) fn table<S: Send + Sync + 'static>(self, part: usize, build: impl FnOnce() -> S) -> Table<S> {
        match self.member {
            Some(member) => self.tenure.table(member, self.tenure.common_address(part), build),
            None => Table::new(build()),
        }
    }
}

pub(super) struct Hold<'a> {
    tenure: &'a Tenure,
    access: Access,
}

impl Drop for Hold<'_> {
    #[inline]
    fn drop(&mut self) {
        self.tenure.release(self.access);
    }
}
