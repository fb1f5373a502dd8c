//! What a team has done with a place in one epoch. It refuses the second of two accesses that conflict.

use crate::sync::atomic::{AtomicU64, Ordering};
use crate::sync::snooze;

/// What is done with a place, and under which guard.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Access {
    flags: u64,
    /// Accesses under one guard keep each other apart. Zero is no guard.
    guard: u64,
}

const MEASURES: u64 = 1;
const TOUCHES: u64 = 2;
const WRITES: u64 = 4;
const RESHAPES: u64 = 8;
/// The elements are read under no common guard.
const UNGUARDED: u64 = 16;
const BUSY: u64 = 32;
const EPOCH_SHIFT: u32 = 6;

impl Access {
    /// Reads lengths and addresses, and no element.
    pub(crate) const MEASURE: Self = Self { flags: MEASURES, guard: 0 };
    pub(crate) const READ: Self = Self { flags: TOUCHES | UNGUARDED, guard: 0 };

    /// Reads, and perhaps writes, elements.
    #[inline]
    pub(crate) fn elements(guard: u64, writes: bool) -> Self {
        Self { flags: TOUCHES | if writes { WRITES } else { 0 }, guard }
    }

    /// Borrows the whole place, perhaps mutably.
    #[inline]
    pub(crate) fn whole(guard: u64, writes: bool) -> Self {
        Self { flags: TOUCHES | if writes { WRITES | RESHAPES } else { 0 }, guard }
    }

    /// Whether it lets the place be written, and with `reshapes` be replaced.
    #[inline]
    pub(super) fn leaves_free(self, reshapes: bool) -> bool {
        self.flags & (TOUCHES | if reshapes { MEASURES } else { 0 }) == 0
    }

    #[inline]
    pub(super) fn is_none(self) -> bool {
        self.flags == 0
    }

    /// What the threads of a device compare.
    #[cfg(omp_device)]
    #[inline]
    pub(super) fn words(self) -> [u64; 2] {
        [self.flags, self.guard]
    }

    #[inline]
    pub(super) fn writes(self) -> bool {
        self.flags & WRITES != 0
    }

    /// What is left of it once the lengths, or else the elements, are no longer used.
    #[inline]
    pub(super) fn without(self, lengths: bool) -> Self {
        Self { flags: self.flags & if lengths { !MEASURES } else { MEASURES }, ..self }
    }

    /// Both accesses as one, unless they conflict.
    #[inline]
    pub(super) fn with(self, other: Self) -> Option<Self> {
        let mut flags = self.flags | other.flags;
        if self.flags & other.flags & TOUCHES != 0 && self.guard != other.guard {
            flags |= UNGUARDED;
        }
        let both = |a, b| flags & a != 0 && flags & b != 0;
        let guard = if self.flags & TOUCHES != 0 { self.guard } else { other.guard };
        (!both(MEASURES, RESHAPES) && !both(UNGUARDED, WRITES)).then_some(Self { flags, guard })
    }
}

/// The accesses of one epoch. The guard is written once, under `BUSY`, when `TOUCHES` is first set.
#[derive(Default)]
struct Record {
    state: AtomicU64,
    guard: AtomicU64,
}

impl Record {
    /// The state once no thread is busy with it, and the accesses of `epoch` in it.
    #[inline]
    fn settled(&self, epoch: u64) -> (u64, Access) {
        let mut waits = 0;
        loop {
            let state = self.state.load(Ordering::Acquire);
            if state & BUSY == 0 {
                let flags = if state >> EPOCH_SHIFT == epoch { state & (BUSY - 1) } else { 0 };
                return (state, Access { flags, guard: self.guard.load(Ordering::Relaxed) });
            }
            snooze(&mut waits);
        }
    }

    #[inline]
    fn add(&self, epoch: u64, access: Access) -> bool {
        loop {
            let (state, before @ Access { flags, .. }) = self.settled(epoch);
            let Some(after) = before.with(access) else { return false };
            if after.flags == flags {
                return true;
            }
            let sets_guard = flags & TOUCHES == 0 && after.flags & UNGUARDED == 0 && after.guard != before.guard;
            let claimed = epoch << EPOCH_SHIFT | after.flags;
            let next = if sets_guard { claimed | BUSY } else { claimed };
            if self.state.compare_exchange(state, next, Ordering::AcqRel, Ordering::Relaxed).is_ok() {
                if sets_guard {
                    self.guard.store(after.guard, Ordering::Relaxed);
                    self.state.store(claimed, Ordering::Release);
                }
                return true;
            }
        }
    }

    fn relay(&self, epoch: u64, access: Access, add_above: impl FnOnce() -> bool) -> bool {
        loop {
            let (state, before) = self.settled(epoch);
            let Some(after) = before.with(access) else { return false };
            if after.flags == before.flags {
                return true;
            }
            if self.state.compare_exchange(state, state | BUSY, Ordering::Acquire, Ordering::Relaxed).is_ok() {
                let is_granted = add_above();
                if is_granted {
                    self.guard.store(after.guard, Ordering::Relaxed);
                }
                self.state
                    .store(if is_granted { epoch << EPOCH_SHIFT | after.flags } else { state }, Ordering::Release);
                return is_granted;
            }
        }
    }
}

/// What the team has done with one place, in this epoch and the next.
#[derive(Default)]
pub(crate) struct Claim([Record; 2]);

impl Claim {
    #[inline]
    pub(super) fn add(&self, epoch: u64, access: Access) -> bool {
        self.0[(epoch % 2) as usize].add(epoch, access)
    }

    /// [`Self::add`] for the claim of a subtree, which holds only what the claim above it has granted. One thread asks
    /// there while the others wait, so no claim is met by more threads at once than a node has children.
    pub(super) fn relay(&self, epoch: u64, access: Access, add_above: impl FnOnce() -> bool) -> bool {
        self.0[(epoch % 2) as usize].relay(epoch, access, add_above)
    }

    /// What has been entered for `epoch`, without its guard.
    pub(super) fn entered(&self, epoch: u64) -> Access {
        let state = self.0[(epoch % 2) as usize].state.load(Ordering::Relaxed);
        Access { flags: if state >> EPOCH_SHIFT == epoch { state & (BUSY - 1) } else { 0 }, guard: 0 }
    }
}
