//! `critical`: one lock for each name, across the whole grid.

use crate::fault::{Fault, raise};
use crate::inside::lock::{self, Held};
use crate::site::Site;
use crate::team::{Enclosure, Member};

/// A use of a name in the source.
pub struct CriticalName(&'static str);

impl CriticalName {
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    #[inline(always)]
    pub fn enter<'a>(&self, member: &'a Member, site: &'static Site) -> Critical<'a> {
        let Some(held) = lock::acquire_named(self.0) else { raise(site, "", Fault::CriticalReentered) };
        Critical { _held: held, _enclosure: member.enclose(site) }
    }
}

/// A thread's stay in a `critical` section.
#[must_use]
pub struct Critical<'a> {
    _held: Held<'static>,
    _enclosure: Enclosure<'a>,
}
