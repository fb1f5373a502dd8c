//! `ordered` blocks, which run in the order of their iterations.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::sync::atomic::Ordering;
use crate::team::{Member, Progress};

/// One thread's place in the order of a loop. The turn counts from the loop's first iteration.
pub(super) struct Turns<'a> {
    member: &'a Member,
    progress: &'a Progress,
    first: u64,
    /// The loop, as the member's enclosure.
    site: Option<*const Site>,
    /// The iteration that is running.
    index: Cell<u64>,
    /// The first iteration of the chunk that has not passed the turn on.
    unpassed: Cell<u64>,
    /// The iterations of the chunk that have not begun.
    rest: Cell<Range<u64>>,
}

impl<'a> Turns<'a> {
    #[inline]
    pub(super) fn new(member: &'a Member, progress: &'a Progress, first: u64) -> Self {
        let (index, unpassed, rest) = Default::default();
        Self { member, progress, first, site: member.enclosure(), index, unpassed, rest }
    }

    /// Makes `turns` those that `ordered` finds, also in called functions, until the result is dropped.
    #[inline]
    pub(super) fn publish<'b>(member: &'b Member, turns: Option<&'b Self>) -> impl Drop + 'b {
        struct Restore<'a>(&'a Member, *const ());
        impl Drop for Restore<'_> {
            #[inline]
            fn drop(&mut self) {
                self.0.innermost_loop.set(self.1);
            }
        }
        Restore(member, member.innermost_loop.replace(turns.map_or(ptr::null(), |turns| ptr::from_ref(turns).cast())))
    }

    /// Yields the iterations of the chunks one at a time. Those that are cut off still pass their turn on.
    #[inline]
    pub(super) fn next(&self, mut next_chunk: impl FnMut() -> Option<Range<u64>>) -> Option<Range<u64>> {
        let mut rest = self.rest.take();
        while rest.is_empty() || self.progress.is_cut_off(rest.start) {
            self.end_chunk(rest.end);
            rest = next_chunk()?;
            self.unpassed.set(rest.start);
        }
        self.index.set(rest.start);
        self.rest.set(rest.start + 1..rest.end);
        Some(rest.start..rest.start + 1)
    }

    /// Passes the turn for the iterations before `end` that ran no `ordered` block.
    fn end_chunk(&self, end: u64) {
        if self.unpassed.get() < end {
            self.wait();
            self.unpassed.set(end);
            self.pass();
        }
    }

    fn wait(&self) {
        let mine = self.unpassed.get() - self.first;
        self.member.poll_until(|| self.progress.turn.load(Ordering::Acquire) == mine);
    }

    fn pass(&self) {
        self.progress.turn.store(self.unpassed.get() - self.first, Ordering::Release);
    }
}

/// An iteration's stay in its `ordered` block.
#[must_use]
pub struct Turn<'a>(Option<&'a Turns<'a>>);

impl<'a> Turn<'a> {
    /// Waits until the earlier iterations have left their blocks. Outside any team there is nothing to wait for.
    ///
    /// # Safety
    /// The turn is dropped before the caller returns.
    pub unsafe fn take(member: &'a Member, site: &'static Site) -> Self {
        // SAFETY: `publish` keeps the pointer valid while the iteration that called this runs.
        let Some(turns) = (unsafe { member.innermost_loop.get().cast::<Turns<'a>>().as_ref() }) else {
            return if member.size() == 1 { Self(None) } else { raise(site, "", Fault::NotOrdered) };
        };
        if turns.unpassed.get() > turns.index.get() {
            raise(site, "", Fault::OrderedTwice);
        }
        if member.enclosure() != turns.site {
            raise(site, "", Fault::OrderedEnclosed);
        }
        turns.wait();
        turns.unpassed.set(turns.index.get() + 1);
        Self(Some(turns))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.inspect(|turns| turns.pass());
    }
}
