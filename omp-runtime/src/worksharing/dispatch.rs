//! Hands out the chunks of a loop.
//!
//! A `dynamic` loop starts as a static one: each thread has a backlog of chunks in a word of its own, and takes from
//! the front with no other thread near its cache line. A thread that runs dry steals the back half of another's. Loops
//! that must be monotonic take their chunks from one counter instead. A balanced loop has backlogs too, whose chunks are
//! the pieces of the static blocks, and only neighbours steal.

use std::ops::Range;

use super::ordered::Turns;
use super::{Manner, Policy};
use crate::env::ScheduleKind;
use crate::sync::atomic::AtomicU64;
use crate::sync::atomic::Ordering::Relaxed;
use crate::team::{Member, Progress};
use crate::trace::{self, Kind, Span};

/// How many pieces the block of a balanced loop is cut into, at most.
const PIECES: u64 = 32;

/// Part `part` of `parts` nearly equal ones that make up `0..count`.
#[inline]
pub(super) fn block(count: u64, part: u64, parts: u64) -> Range<u64> {
    let (size, longer) = (count / parts, count % parts);
    let start = part * size + part.min(longer);
    start..start + size + u64::from(part < longer)
}

enum Supply<'a> {
    /// The chunks `next`, `next + threads` and so on.
    RoundRobin {
        next: u64,
    },
    Counter,
    Guided,
    Backlog(Backlog<'a>),
    Spent,
}

/// The thread's word in `slot`, and its [`first_backlog`].
#[derive(Clone, Copy)]
struct Backlog<'a> {
    word: &'a AtomicU64,
    slot: usize,
    first: u64,
}

impl Backlog<'_> {
    #[inline(always)]
    fn pop(self) -> Option<u64> {
        let left = |word: u64| unpack(word.wrapping_add(self.first));
        let shorten = |word| (!left(word).is_empty()).then(|| word.wrapping_add(1 << 32));
        Some(left(self.word.fetch_update(Relaxed, Relaxed, shorten).ok()?).start)
    }
}

/// The chunks of one thread. Sizes here are in units of the grain.
pub(super) struct Dispatcher<'a> {
    member: &'a Member,
    progress: &'a Progress,
    manner: &'a Manner,
    turns: Option<&'a Turns<'a>>,
    iterations: Range<u64>,
    units: u64,
    chunk: u64,
    chunks: u64,
    /// How many chunks make a block, if the loop is balanced, and otherwise zero.
    pieces: u64,
    supply: Supply<'a>,
    /// Only such a loop can be cut off, and the others spare the cache line that says so.
    is_monotonic: bool,
    /// What is left of the chunk at hand.
    in_hand: Range<u64>,
    span: Option<Span>,
}

impl<'a> Dispatcher<'a> {
    /// The share of `member` in `iterations`. With a `slot` of the team, chunks may be stolen.
    pub(super) fn new(
        member: &'a Member,
        manner: &'a Manner,
        iterations: Range<u64>,
        policy: Policy,
        progress: &'a Progress,
        slot: Option<usize>,
        turns: Option<&'a Turns<'a>>,
    ) -> Self {
        let (me, threads) = (member.number() as u64, member.size() as u64);
        let (count, chunk) = (iterations.end - iterations.start, policy.chunk.max(1));
        let units = if manner.grain > 1 { count.div_ceil(manner.grain) } else { count };
        let is_balanced = policy.may_balance() && slot.is_some();
        let pieces = if is_balanced { PIECES.min(units / threads) } else { 0 };
        let chunks = match () {
            () if pieces != 0 => pieces * threads,
            () if chunk > 1 => units.div_ceil(chunk),
            () => units,
        };
        let steals = pieces != 0 || policy.kind == ScheduleKind::Dynamic && !policy.monotonic;
        let (supply, in_hand) = match (policy.kind, slot) {
            _ if threads == 1 => (Supply::Spent, 0..units),
            (ScheduleKind::Guided, _) => (Supply::Guided, 0..0),
            (_, Some(slot)) if steals && u32::try_from(chunks).is_ok() => {
                let (word, first) = (member.backlog(member.number(), slot), first_backlog(chunks, me, threads));
                (Supply::Backlog(Backlog { word, slot, first }), 0..0)
            }
            (ScheduleKind::Dynamic, _) => (Supply::Counter, 0..0),
            _ if policy.chunk == 0 => (Supply::Spent, block(units, me, threads)),
            _ => (Supply::RoundRobin { next: me }, 0..0),
        };
        Self {
            member,
            progress,
            manner,
            turns,
            iterations,
            units,
            chunk,
            chunks,
            pieces,
            supply,
            is_monotonic: policy.monotonic,
            in_hand,
            span: None,
        }
    }

    #[inline]
    fn refill(&mut self) -> Option<Range<u64>> {
        let threads = self.member.size() as u64;
        let number = match &mut self.supply {
            Supply::Spent => return None,
            Supply::RoundRobin { next } => std::mem::replace(next, next.saturating_add(threads)),
            Supply::Counter => self.progress.taken.fetch_add(1, Relaxed),
            &mut Supply::Backlog(own) => own.pop().or_else(|| self.steal(own))?,
            Supply::Guided => {
                let end = |start: u64| {
                    let left = self.units - start;
                    start + left.div_ceil(2 * threads).max(self.chunk).min(left)
                };
                let claim = |start| (start < self.units).then(|| end(start));
                let start = self.progress.taken.fetch_update(Relaxed, Relaxed, claim).ok()?;
                return Some(start..end(start));
            }
        };
        (number < self.chunks).then(|| self.numbered(number))
    }

    #[inline(always)]
    fn numbered(&self, number: u64) -> Range<u64> {
        if self.pieces != 0 {
            return self.piece(number);
        }
        let start = number * self.chunk;
        start..start + self.chunk.min(self.units - start)
    }

    #[inline(always)]
    fn piece(&self, number: u64) -> Range<u64> {
        let whole = block(self.units, number / self.pieces, self.member.size() as u64);
        let piece = block(whole.end - whole.start, number % self.pieces, self.pieces);
        whole.start + piece.start..whole.start + piece.end
    }

    /// Takes the back half of the first backlog that has any chunk left, and returns the first chunk of it.
    #[cold]
    fn steal(&self, own: Backlog<'_>) -> Option<u64> {
        let (me, threads) = (self.member.number(), self.member.size());
        let reaches = |distance: &usize| self.pieces == 0 || [1, threads - 1].contains(distance);
        (1..threads).filter(reaches).map(|distance| (me + distance) % threads).find_map(|victim| {
            let first = first_backlog(self.chunks, victim as u64, threads as u64);
            let half = |word: u64| {
                let left = unpack(word.wrapping_add(first));
                left.start.midpoint(left.end)..left.end
            };
            let shorten = |word| (!half(word).is_empty()).then(|| word.wrapping_sub(half(word).end - half(word).start));
            let loot = half(self.member.backlog(victim, own.slot).fetch_update(Relaxed, Relaxed, shorten).ok()?);
            // No thief changes an empty backlog, so this store loses nothing.
            let rest = (loot.start + 1) << 32 | loot.end;
            own.word.store(rest.wrapping_sub(own.first), Relaxed);
            Some(loot.start)
        })
    }

    #[inline]
    fn next_chunk(&mut self) -> Option<Range<u64>> {
        let mut units = self.in_hand.clone();
        if units.is_empty() {
            self.member.leave_if_stopped();
            units = self.refill()?;
        }
        let Range { start, end } = self.iterations;
        if self.manner.grain == 0 {
            self.in_hand.start = self.in_hand.end;
            return Some(start + units.start..start + units.end);
        }
        let first = start + units.next()? * self.manner.grain;
        self.in_hand = units;
        Some(first..first + self.manner.grain.min(end - first))
    }
}

/// A backlog is `start << 32 | end`. It is stored as its difference from this, so that a cleared word is a full one.
fn first_backlog(chunks: u64, thread: u64, threads: u64) -> u64 {
    let chunks = block(chunks, thread, threads);
    chunks.start << 32 | chunks.end
}

#[inline]
fn unpack(backlog: u64) -> Range<u64> {
    backlog >> 32..backlog & u64::from(u32::MAX)
}

impl Iterator for Dispatcher<'_> {
    type Item = Range<u64>;

    /// Not generic and not inlined, so that a program holds one copy for all its loops.
    #[inline(never)]
    fn next(&mut self) -> Option<Range<u64>> {
        // The commonest case of small chunks needs no stack frame.
        if let Supply::Backlog(own) = self.supply
            && self.manner.grain == 0
            && self.pieces == 0
            && !self.member.has_stopped()
            && !trace::enabled()
            && let Some(number) = own.pop()
        {
            let (chunk, first) = (self.numbered(number), self.iterations.start);
            return Some(first + chunk.start..first + chunk.end);
        }
        self.next_traced()
    }
}

impl Dispatcher<'_> {
    #[inline(never)]
    fn next_traced(&mut self) -> Option<Range<u64>> {
        let chunk = match self.turns {
            None => self.next_chunk().filter(|chunk| !(self.is_monotonic && self.progress.is_cut_off(chunk.start))),
            Some(turns) => turns.next(|| self.next_chunk()),
        };
        if trace::enabled() {
            self.span = None;
            self.span = chunk.is_some().then(|| trace::span(Kind::Chunk, self.manner.site));
        }
        chunk
    }
}
