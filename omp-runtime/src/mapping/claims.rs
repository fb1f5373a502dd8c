//! A readers-writer lock on ranges of device memory.
//!
//! A shared borrow is enough both to launch a kernel and to copy to the device, so two host threads may try both on
//! one range at once. The later one waits (rule 4). Work on other ranges overlaps freely.

use std::ops::Range;

use parking_lot::{Condvar, Mutex};

/// The address ranges of one device that are being read or overwritten.
#[derive(Default)]
pub(super) struct Claims {
    state: Mutex<State>,
    ended: Condvar,
}

#[derive(Default)]
struct State {
    held: Vec<Held>,
    last_id: u64,
}

struct Held {
    id: u64,
    range: Range<usize>,
    writes: bool,
}

/// A hold on some ranges. Its thread must not lock the table or make another claim before dropping it.
#[must_use]
pub(super) struct Claim<'a> {
    claims: &'a Claims,
    id: u64,
}

impl Claims {
    /// Waits until none of `ranges` is being overwritten, and claims them all at once.
    pub fn read(&self, ranges: impl Iterator<Item = Range<usize>> + Clone) -> Claim<'_> {
        self.claim(ranges, false)
    }

    /// Waits until nothing uses `range`.
    pub fn write(&self, range: Range<usize>) -> Claim<'_> {
        self.claim([range].into_iter(), true)
    }

    fn claim(&self, ranges: impl Iterator<Item = Range<usize>> + Clone, writes: bool) -> Claim<'_> {
        let conflicts = |held: &Held| {
            let overlaps = |range: Range<usize>| held.range.start < range.end && range.start < held.range.end;
            (writes || held.writes) && ranges.clone().any(overlaps)
        };
        let mut state = self.state.lock();
        self.ended.wait_while(&mut state, |state| state.held.iter().any(conflicts));
        state.last_id += 1;
        let id = state.last_id;
        state.held.extend(ranges.map(|range| Held { id, range, writes }));
        Claim { claims: self, id }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.claims.state.lock().held.retain(|held| held.id != self.id);
        self.claims.ended.notify_all();
    }
}
