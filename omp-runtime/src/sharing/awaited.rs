//! The check of `ordered(n)`. Earlier iterations may read an element, then one may write it, and then later ones may
//! read it. Each step waits for those before it to post.

use std::sync::atomic::AtomicU64;

use super::grid::Span;
use super::history::{MOST_ITERATIONS, State, TOO_MANY};
use super::shadow::{ByIteration, Shadow};
use super::view::Check;
use super::wavefront::Posting;
use crate::fault::{Blame, Fault};

/// The check of one iteration.
#[derive(Clone, Copy)]
pub struct AfterWriter<'s, const D: usize>(pub(super) &'s Shadow<ByIteration, D>, pub(super) &'s Posting<'s>);

impl<const D: usize> AfterWriter<'_, D> {
    #[inline(always)]
    fn may_read(&self, word: &AtomicU64, me: u64) -> bool {
        let Self(_, posting) = *self;
        // A read after `source` stays open, since no iteration can wait for its end.
        let will_close = posting.may_write();
        let opened = State::update(word, |state| match state {
            State::Read { latest, open } if open < TOO_MANY && !(latest == me && will_close) => {
                Some(State::Read { latest: latest.max(me), open: open + 1 })
            }
            _ => None,
        });
        match opened {
            Ok(()) if will_close => posting.reads.0.borrow_mut().push(word),
            Err(State::Written { by }) => return by == me || posting.follows(by - 1),
            _ => {}
        }
        true
    }

    #[inline(always)]
    fn may_write(word: &AtomicU64, me: u64) -> bool {
        // The latest reader has opened just one read, which may be this iteration's own.
        let is_free =
            |state| matches!(state, State::Read { latest, open } if latest <= me && open == u64::from(latest == me));
        let mine = State::Written { by: me };
        State::update(word, |state| is_free(state).then_some(mine)).err().is_none_or(|state| state == mine)
    }
}

// SAFETY: rule 4.
unsafe impl<const D: usize> Check<(), D> for AfterWriter<'_, D> {
    #[inline(always)]
    fn check(&self, (): (), span: Span<D>, writes: bool, blame: &Blame) {
        let Self(shadow, posting) = *self;
        if writes && !posting.may_write() {
            blame.raise(Fault::WriteAfterSource);
        }
        let me = posting.index() + 1;
        assert!(me < MOST_ITERATIONS, "the loop has too many iterations for its elements to be checked");
        for (offset, word) in shadow.words(span).iter().enumerate() {
            let is_allowed = if writes { Self::may_write(word, me) } else { self.may_read(word, me) };
            if !is_allowed {
                blame.raise(Fault::MissingSink { index: span.start() + offset });
            }
        }
    }
}
