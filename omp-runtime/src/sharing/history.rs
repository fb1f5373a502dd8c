//! What has been done with an element that the iterations of an `ordered(n)` loop hand on.

use std::cell::RefCell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

const COUNT_BITS: u32 = 19;
/// A count of reads that stays as it is, so that the element can never be written.
pub(super) const TOO_MANY: u64 = (1 << COUNT_BITS) - 1;
pub(super) const MOST_ITERATIONS: u64 = 1 << (63 - COUNT_BITS);

/// What has been done with an element. Iterations are numbered from 1 here, so that a zeroed word is untouched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// `latest` is the highest reader, and `open` counts the reads whose borrows may still last.
    Read {
        latest: u64,
        open: u64,
    },
    Written {
        by: u64,
    },
}

impl State {
    #[inline(always)]
    fn of(word: u64) -> Self {
        let iteration = word >> (COUNT_BITS + 1);
        if word & 1 == 1 {
            Self::Written { by: iteration }
        } else {
            Self::Read { latest: iteration, open: word >> 1 & TOO_MANY }
        }
    }

    #[inline(always)]
    fn word(self) -> u64 {
        match self {
            Self::Read { latest, open } => latest << (COUNT_BITS + 1) | open << 1,
            Self::Written { by } => by << (COUNT_BITS + 1) | 1,
        }
    }

    /// Changes the state in `word` as `next` says, or returns the state that it leaves alone.
    #[inline(always)]
    pub(super) fn update(word: &AtomicU64, next: impl Fn(Self) -> Option<Self>) -> Result<(), Self> {
        word.fetch_update(AcqRel, Acquire, |seen| next(Self::of(seen)).map(Self::word)).map(drop).map_err(Self::of)
    }
}

/// The words in which one iteration has open reads.
#[derive(Default)]
pub(crate) struct Reads(pub(super) RefCell<Vec<*const AtomicU64>>);

impl Reads {
    /// Lets later iterations write the elements.
    ///
    /// # Safety
    /// The shadows are alive, and the borrows of the elements have ended.
    #[inline]
    pub(crate) unsafe fn close(&self) {
        for word in self.0.take() {
            // SAFETY: the caller's promise.
            let _ = State::update(unsafe { &*word }, |state| match state {
                State::Read { latest, open } if open < TOO_MANY => Some(State::Read { latest, open: open - 1 }),
                _ => None,
            });
        }
    }
}
