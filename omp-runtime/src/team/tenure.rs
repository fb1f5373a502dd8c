//! How a place changes hands between the threads of a region.
//!
//! Each thread keeps a [`Tenure`] of each place that the region writes: what the team has done with it in this epoch.
//! All threads pass the same constructs, so all decide alike where a barrier must be added, without talking. Should
//! they not, the shared [`Claim`] refuses the second of two accesses that conflict, before it is made.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;

use super::claim::{Access, Claim};
use super::member::Member;
use super::tree;
use crate::fault::{Fault, raise};
#[cfg(omp_device)]
use crate::inside::lock::{Mutex, lock};
use crate::site::Site;
#[cfg(not(omp_device))]
use crate::sync::{Mutex, lock};

/// The tables that the threads share while they hold one right on a place.
#[derive(Default)]
pub(crate) struct SharedTable(Mutex<Vec<TableEntry>>);

struct TableEntry {
    epoch: u64,
    /// The address of the part of the place that it is for.
    part: usize,
    table: AnyTable,
}

type AnyTable = Arc<dyn Any + Send + Sync>;

impl SharedTable {
    #[inline]
    fn get<T: Any + Send + Sync>(&self, epoch: u64, part: usize, build: impl FnOnce() -> T) -> Arc<T> {
        let mut build = Some(build);
        let build = &mut || Arc::new(build.take().expect("a table is built once")()) as AnyTable;
        self.get_any(epoch, part, TypeId::of::<T>(), build).downcast().expect("the table has its type")
    }

    /// On the host it is built once, and not in each program.
    #[cfg_attr(omp_device, inline(always))]
    fn get_any(&self, epoch: u64, part: usize, kind: TypeId, build: &mut dyn FnMut() -> AnyTable) -> AnyTable {
        let mut entries = lock(&self.0);
        // A right that is carried over a barrier keeps its table, since it keeps its borrows.
        entries.retain(|entry| entry.epoch == epoch || Arc::strong_count(&entry.table) > 1);
        if let Some(entry) = entries.iter_mut().find(|entry| entry.part == part && (*entry.table).type_id() == kind) {
            entry.epoch = epoch;
            return entry.table.clone();
        }
        let table = build();
        entries.push(TableEntry { epoch, part, table: table.clone() });
        table
    }
}

/// One thread's record of one place.
pub struct Tenure {
    pub(crate) name: &'static str,
    /// `None` for a place that is the thread's own.
    shared: Option<(NonNull<Claim>, NonNull<SharedTable>)>,
    epoch: Cell<u64>,
    /// All accesses of `epoch`.
    used: Cell<Access>,
    /// Whether some of them are borrows carried over the last barrier, which may have ended without being used again.
    was_carried: Cell<bool>,
    /// Those that are still going on, and how many holds make them up: of lengths only, and of elements.
    held: Cell<Access>,
    holds: [Cell<u32>; 2],
    /// Where a team of a device has the place itself, such as a `Vec`'s header, of which each has a copy.
    #[cfg(omp_device)]
    pub(super) home: std::ops::Range<usize>,
}

impl Tenure {
    /// # Safety
    /// `claim` and `table` outlive the tenure, and every thread of the team pairs them with the same place.
    #[inline]
    pub(crate) unsafe fn new(name: &'static str, claim: &Claim, table: &SharedTable) -> Self {
        Self { shared: Some((claim.into(), table.into())), ..Self::alone(name) }
    }

    #[inline]
    pub(crate) fn alone(name: &'static str) -> Self {
        let (epoch, used, was_carried, held, holds) = Default::default();
        Self {
            name,
            shared: None,
            epoch,
            used,
            was_carried,
            held,
            holds,
            #[cfg(omp_device)]
            home: 0..0,
        }
    }

    /// An address within the place, in a form that all who share the place agree on.
    #[inline(always)]
    pub(crate) fn common_address(&self, address: usize) -> usize {
        #[cfg(omp_device)]
        if address.wrapping_sub(self.home.start) < self.home.end.wrapping_sub(self.home.start) {
            return address.wrapping_sub(self.home.start);
        }
        address
    }

    #[inline]
    fn shared(&self) -> (&Claim, &SharedTable) {
        let (claim, table) = self.shared.expect("the place is the team's");
        // SAFETY: the contract of `new`.
        unsafe { (claim.as_ref(), table.as_ref()) }
    }

    #[inline]
    fn claim(&self) -> &Claim {
        self.shared().0
    }

    /// Enters `access` in the team's claim, unless it conflicts.
    #[inline]
    fn enter(&self, member: &Member, epoch: u64, access: Access) -> bool {
        if cfg!(omp_device) || member.size() <= tree::FAN {
            return self.claim().add(epoch, access);
        }
        self.enter_along_tree(member, epoch, access)
    }

    fn enter_along_tree(&self, member: &Member, epoch: u64, access: Access) -> bool {
        fn climb<'a>(mut path: impl Iterator<Item = &'a Claim>, top: &Claim, epoch: u64, access: Access) -> bool {
            match path.next() {
                Some(claim) => claim.relay(epoch, access, || climb(path, top, epoch, access)),
                None => top.add(epoch, access),
            }
        }
        // SAFETY: `with_tenures` keeps the pointer valid.
        let place = unsafe { member.tenures.get().as_ref() }.iter().position(|tenure| std::ptr::eq(tenure, self));
        let deputies = tree::deputies(member.number(), member.size());
        climb(deputies.filter_map(|deputy| member.seats()[deputy].claims.get(place?)), self.claim(), epoch, access)
    }

    #[inline]
    fn used_in(&self, epoch: u64) -> Access {
        if cfg!(omp_device) || self.epoch.get() == epoch { self.used.get() } else { Access::default() }
    }

    /// Whether `access` must wait for a barrier.
    #[inline]
    pub(crate) fn conflicts(&self, member: &Member, access: Access) -> bool {
        self.used_in(member.epoch.get()).with(access).is_none()
    }

    /// Notes an access that another thread makes, after a barrier if it needs one and `may_wait`.
    #[inline]
    pub(crate) fn note(&self, member: &Member, site: &'static Site, access: Access, may_wait: bool) {
        if self.conflicts(member, access) {
            self.wait_for_team(member, site, access, may_wait);
        }
        let epoch = member.epoch.get();
        let used = self.used_in(epoch).with(access).unwrap_or(access);
        #[cfg(omp_device)]
        if used != self.used.get() {
            member.expect_alike(self.claim(), used.words());
        }
        self.used.set(used);
        self.epoch.set(epoch);
    }

    #[cold]
    fn wait_for_team(&self, member: &Member, site: &'static Site, access: Access, may_wait: bool) {
        if self.held.get().with(access).is_none() {
            raise(site, self.name, Fault::StillBorrowed);
        }
        if !may_wait && !member.barrier_dropped.get() && !self.was_carried.get() {
            raise(site, self.name, Fault::MissingBarrier);
        }
        member.added_barrier(site);
    }

    /// Begins an access that has been noted in this epoch. It lasts until [`Self::release`].
    #[inline]
    pub(crate) fn hold(&self, member: &Member, site: &'static Site, access: Access) {
        member.leave_if_stopped();
        if member.needs_claims() && !self.enter(member, member.epoch.get(), access) {
            member.give_up(site, self.name, Fault::RightsDiffer);
        }
        self.hold_alone(site, access);
    }

    /// [`Self::hold`] for a place that is this thread's own.
    #[inline]
    pub(crate) fn hold_alone(&self, site: &'static Site, access: Access) {
        let Some(held) = self.held.get().with(access) else { raise(site, self.name, Fault::StillBorrowed) };
        self.held.set(held);
        self.holds[usize::from(access != Access::MEASURE)].update(|holds| holds + 1);
    }

    /// Whether this thread holds the elements under a right that cannot go with another, even of the same guard.
    #[inline]
    pub(crate) fn excludes(&self, writes: bool) -> bool {
        self.holds[1].get() != 0 && (writes || self.held.get().writes())
    }

    /// Whether this thread has no borrow of the place. With `reshapes`, not even of its length.
    #[inline]
    pub(crate) fn is_free(&self, reshapes: bool) -> bool {
        self.held.get().leaves_free(reshapes)
    }

    #[inline]
    pub(crate) fn release(&self, access: Access) {
        let kind = usize::from(access != Access::MEASURE);
        self.holds[kind].update(|holds| holds - 1);
        if self.holds[kind].get() == 0 {
            self.held.update(|held| held.without(kind == 0));
        }
    }

    /// Whether no thread carries a borrow of the place over the barrier that has just gathered. With `reshapes`, not
    /// even of its length.
    pub(crate) fn is_free_at_barrier(&self, member: &Member, reshapes: bool) -> bool {
        let next = member.epoch.get() + 1;
        let carried = if member.needs_claims() { self.claim().entered(next) } else { self.held.get() };
        carried.leaves_free(reshapes)
    }

    /// The table for `part` under the right that is held in this epoch, which the first thread to ask builds.
    #[inline]
    pub(crate) fn table<T: Any + Send + Sync>(
        &self,
        member: &Member,
        part: usize,
        build: impl FnOnce() -> T,
    ) -> Arc<T> {
        self.shared().1.get(member.epoch.get(), part, build)
    }
}

impl Member {
    /// Whether another thread's record of a place may differ from this one's.
    #[inline(always)]
    fn needs_claims(&self) -> bool {
        #[cfg(omp_device)]
        return self.has_peers() && !self.is_proven_alike();
        self.has_peers()
    }

    /// Runs `body` with `tenures` as the places of the thread's region.
    #[inline]
    pub(crate) fn with_tenures<R>(&self, tenures: &[Tenure], body: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a Member, NonNull<[Tenure]>);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.tenures.set(self.1);
            }
        }
        let _restore = Restore(self, self.tenures.replace(tenures.into()));
        body()
    }

    /// Claims the next epoch for the borrows that outlast a barrier, before any thread can enter it.
    #[inline]
    pub(super) fn carry_tenures_over(&self, site: &'static Site) {
        let next = self.epoch.get() + 1;
        // SAFETY: `with_tenures` keeps the pointer valid.
        for tenure in unsafe { self.tenures.get().as_ref() } {
            let held = tenure.held.get();
            tenure.was_carried.set(!held.is_none());
            // With no test of the epoch, the record folds to constants.
            #[cfg(omp_device)]
            tenure.used.take();
            if !held.is_none() {
                #[cfg(omp_device)]
                self.expect_alike(tenure.claim(), held.words());
                tenure.epoch.set(next);
                tenure.used.set(held);
                if self.needs_claims() && !tenure.enter(self, next, held) {
                    self.give_up(site, tenure.name, Fault::RightsDiffer);
                }
            }
        }
    }
}
