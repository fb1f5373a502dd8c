//! Finds out which combined loops under `schedule(auto)` last long enough to be balanced.
//!
//! A balanced loop starts from the static blocks, and a thread that has finished takes over the end of a neighbour's.
//! That costs a few cache misses, and moves some data, so a loop is balanced only if it was long the last time. Its first
//! run, which may be the first to touch its pages, is therefore static.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::site::Site;

/// By then a thread has streamed through more than its own cache holds.
const LONG: Duration = Duration::from_micros(100);
/// A short loop is spared the clock this many times.
const UNTIMED_RUNS: u8 = 31;
const REMEMBERED: usize = 64;

/// A directive, and the magnitude of its number of iterations.
type Key = (usize, u32);

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Long,
    Short { untimed_runs: u8 },
}

thread_local! {
    static VERDICTS: [Cell<(Key, Verdict)>; REMEMBERED] = const { [const { Cell::new(((0, 0), Verdict::Long)) }; _] };
}

/// One run of a loop, as the thread that forks sees it.
pub(super) struct Trial {
    key: Key,
    start: Option<Instant>,
    pub(super) was_long: bool,
}

impl Trial {
    #[inline(never)]
    pub(super) fn begin(site: &'static Site, iterations: u64) -> Self {
        let key = (std::ptr::from_ref(site).addr(), iterations.leading_zeros());
        let (known, verdict) = with_entry(key, Cell::get);
        if let (true, Verdict::Short { untimed_runs: runs @ 1.. }) = (known == key, verdict) {
            with_entry(key, |entry| entry.set((key, Verdict::Short { untimed_runs: runs - 1 })));
            return Self { key, start: None, was_long: false };
        }
        Self { key, start: Some(Instant::now()), was_long: (known, verdict) == (key, Verdict::Long) }
    }

    #[inline(never)]
    pub(super) fn end(self) {
        let Some(start) = self.start else { return };
        let verdict =
            if start.elapsed() > LONG { Verdict::Long } else { Verdict::Short { untimed_runs: UNTIMED_RUNS } };
        with_entry(self.key, |entry| entry.set((self.key, verdict)));
    }
}

fn with_entry<R>(key: Key, access: impl FnOnce(&Cell<(Key, Verdict)>) -> R) -> R {
    VERDICTS.with(|verdicts| access(&verdicts[(key.0 / size_of::<Site>() + 7 * key.1 as usize) % REMEMBERED]))
}
