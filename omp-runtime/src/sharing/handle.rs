//! Each thread's handle to a place that its region writes (rules 5 to 7).

use std::hash::Hash;
use std::ops::Deref;

use super::grid::Storage;
use super::holder::{Hold, Holder};
use super::loan::Loan;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::team::{Access, Fingerprint, Member, context};

/// What keeps the accesses of different threads to one place apart.
#[derive(Clone, Copy)]
pub enum Right {
    /// Nobody writes.
    Read,
    /// All are atomic.
    Atomic,
    /// All are in `critical` sections of this name.
    Critical(&'static str),
    /// All are made by the thread of this number.
    Masked(usize),
    /// All go through views that the digest describes, and touch only elements.
    Elements(Fingerprint),
    /// All are made in the one construct that the digest describes.
    Construct(Fingerprint),
}

/// One thread's way to a place that its team may write. Where `may_wait` is set, a missing barrier is added.
pub struct Handle<'a, T: ?Sized> {
    pub(super) place: *mut T,
    pub(super) holder: Holder<'a>,
    pub(super) may_reshape: bool,
}

impl<T: ?Sized> Clone for Handle<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Handle<'_, T> {}

impl<'a, T: ?Sized> Handle<'a, T> {
    #[inline]
    fn access(self, right: Right, writes: bool) -> Access {
        let key = self.holder.member.map_or_else(Fingerprint::default, Member::key);
        let (is_whole, guard) = match right {
            Right::Read => return Access::READ,
            Right::Atomic => (false, key.and(1)),
            Right::Critical(name) => {
                let mut guard = key.and(2);
                name.hash(&mut guard);
                (true, guard)
            }
            Right::Masked(thread) => (true, key.and(3).and(thread as u64)),
            Right::Elements(digest) => (false, self.identify(key.and(digest.word()))),
            Right::Construct(digest) => (true, self.identify(key.and(digest.word()))),
        };
        if is_whole && self.may_reshape {
            Access::whole(guard.word(), writes)
        } else {
            Access::elements(guard.word(), writes)
        }
    }

    /// Adds the address and any length, since threads may hold different slices of one place.
    #[inline]
    fn identify(self, mut history: Fingerprint) -> Fingerprint {
        self.place.map_addr(|address| self.holder.tenure.common_address(address)).hash(&mut history);
        history
    }

    /// Notes that one thread of the team takes `right`. Every thread calls it, so that all add the same barriers.
    #[inline]
    pub fn note(self, site: &'static Site, right: Right, writes: bool, may_wait: bool) {
        self.holder.note(site, self.access(right, writes), may_wait);
    }

    /// Takes `right`, until the result is dropped.
    #[inline]
    pub fn lease(self, site: &'static Site, right: Right, writes: bool, may_wait: bool) -> Lease<'a, T> {
        let Holder { tenure, member } = self.holder;
        if !matches!(right, Right::Read | Right::Atomic) && tenure.excludes(writes) {
            raise(site, tenure.name, Fault::StillBorrowed);
        }
        if member.is_some_and(|member| !context::with(|current| std::ptr::eq(current, member))) {
            raise(site, tenure.name, Fault::RightsDiffer);
        }
        let access = self.access(right, writes);
        self.holder.note(site, access, may_wait);
        Lease { handle: self, _hold: self.holder.hold(site, access) }
    }

    /// Borrows the place to read it.
    #[inline]
    pub fn read(self, site: &'static Site, may_wait: bool) -> Reading<'a, T>
    where
        T: Sync,
    {
        self.holder.note(site, Access::READ, may_wait);
        Reading { place: self.place, _hold: self.holder.hold(site, Access::READ) }
    }

    /// Keeps the place from being reshaped, until the result is dropped.
    #[inline]
    pub(super) fn pin(self, site: &'static Site, may_wait: bool) -> Option<Hold<'a>> {
        self.may_reshape.then(|| {
            self.holder.note(site, Access::MEASURE, may_wait);
            self.holder.hold(site, Access::MEASURE)
        })
    }

    /// The pointer, for its type.
    #[inline]
    pub fn as_ptr(self) -> *mut T {
        self.place
    }

    /// Whether the place is the team's, rather than one that this thread passed as `omp::Shared`.
    #[inline]
    pub fn is_shared(self) -> bool {
        self.holder.member.is_some()
    }

    /// Makes the team agree on the place by its next barrier, in which one thread commits for all.
    #[inline]
    pub fn announce(self) {
        if let Some(member) = self.holder.member {
            member.record(self.identify(member.key()).word());
        }
    }

    /// Returns `write`, having told rustc the type of its parameter, so that it can be written outside `unsafe`.
    #[inline]
    pub fn writer<F: FnOnce(&mut T)>(self, write: F) -> F {
        write
    }

    /// Lets `write` change the place.
    ///
    /// # Safety
    /// The place is the thread's own, or the team is waiting in a barrier for this thread.
    #[inline]
    pub unsafe fn commit(self, site: &'static Site, write: impl FnOnce(&mut T)) {
        let Holder { tenure, member } = self.holder;
        if !member.map_or_else(
            || tenure.is_free(self.may_reshape),
            |member| tenure.is_free_at_barrier(member, self.may_reshape),
        ) {
            raise(site, tenure.name, Fault::StillBorrowed);
        }
        // SAFETY: rule 7.
        write(unsafe { &mut *self.place });
    }
}

impl<'a, T: Storage + ?Sized> Handle<'a, T> {
    /// Gives the lengths of the place, beside any right on its elements. For other types, see [`Unmeasured`].
    #[inline]
    pub fn measure(self, site: &'static Site, may_wait: bool) -> Measured<'a, T::Raw> {
        let _hold = self.pin(site, may_wait);
        // SAFETY: the place is not reshaped while it is pinned.
        Measured { raw: unsafe { T::raw(self.place) }, _hold }
    }
}

/// A place whose `len` is like any other method.
pub trait Unmeasured<'a, T: ?Sized> {
    /// Reads the place.
    fn measure(self, site: &'static Site, may_wait: bool) -> Reading<'a, T>;
}

impl<'a, T: Sync + ?Sized> Unmeasured<'a, T> for Handle<'a, T> {
    #[inline]
    fn measure(self, site: &'static Site, may_wait: bool) -> Reading<'a, T> {
        self.read(site, may_wait)
    }
}

/// See [`Handle::measure`].
pub struct Measured<'a, R> {
    raw: R,
    _hold: Option<Hold<'a>>,
}

impl<R> Deref for Measured<'_, R> {
    type Target = R;

    #[inline(always)]
    fn deref(&self) -> &R {
        &self.raw
    }
}

/// See [`Handle::read`].
pub struct Reading<'a, T: ?Sized> {
    place: *const T,
    _hold: Hold<'a>,
}

impl<T: ?Sized> Deref for Reading<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: rule 5.
        unsafe { &*self.place }
    }
}

/// See [`Handle::lease`].
pub struct Lease<'a, T: ?Sized> {
    handle: Handle<'a, T>,
    _hold: Hold<'a>,
}

impl<T: ?Sized> Lease<'_, T> {
    /// The place, for as long as the lease lasts.
    #[inline(always)]
    pub fn loan(&self) -> Loan<'_, T> {
        Loan::held(self.handle.place, self.handle.holder)
    }
}
