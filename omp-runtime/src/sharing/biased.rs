//! `disjoint(a)` on the host, where most accesses need no atomic read-modify-write.
//!
//! The first worker to reach a block of elements owns it, and notes its accesses with plain stores: it marks the
//! element, and then looks whether the block is still its own. Another worker first takes the block away, and then has
//! the kernel fence every running thread. So either it sees the mark, or the owner sees that the block is gone. From
//! then on all workers use the block's shadow words, and also heed the marks that the owner left.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU32, compiler_fence};

use crossbeam_utils::Backoff;

use super::grid::{Grid, Span};
use super::loan::Loan;
use super::shadow::{self, Table};
use super::view::{Check, View};
use crate::fault::{Blame, Fault};
use crate::space::Course;
use crate::space::Iteration;

/// The elements of a block, whose marks fill whole cache lines.
const BLOCK: usize = 512;
/// A fence of all threads takes microseconds, which a smaller array never wins back.
const SMALLEST: usize = 16 * BLOCK;
/// After one block in this many has been taken away, the workers evidently mix, and all blocks are shared at once.
const MIXED: usize = 32;

// The states of a block. `OWNED` and `TAKEN` have the owner above these bits.
const FREE: u32 = 0;
/// One thread is changing the state, and will soon be done.
const BUSY: u32 = 1;
const OWNED: u32 = 2;
const TAKEN: u32 = 3;
const SHARED: u32 = 4;
const STATE_BITS: u32 = 3;

/// Whether the owner has read, and whether it has written, an element.
type Marks = [AtomicU8; 2];

struct Records<const D: usize> {
    extents: [usize; D],
    blocks: Box<[AtomicU32]>,
    /// Those of a block are cleared when it becomes `OWNED`.
    marks: Box<[MaybeUninit<Marks>]>,
    /// Those of a block are cleared when it becomes `TAKEN` or `SHARED`.
    words: Box<[MaybeUninit<AtomicU32>]>,
    /// How many more blocks may be taken one by one. At zero, no block gets an owner.
    patience: AtomicU32,
}

impl<const D: usize> Records<D> {
    fn new(extents: [usize; D]) -> Self {
        let len = extents.iter().fold(1, |len: usize, &extent| len.saturating_mul(extent));
        let blocks = len.div_ceil(BLOCK);
        let patience = if len >= SMALLEST && can_fence_all() { 4 + blocks / MIXED } else { 0 };
        Self {
            extents,
            blocks: bytemuck::zeroed_slice_box(blocks),
            marks: Box::new_uninit_slice(if patience == 0 { 0 } else { len }),
            words: Box::new_uninit_slice(len),
            patience: AtomicU32::new(patience.try_into().unwrap_or(u32::MAX)),
        }
    }

    /// # Safety
    /// The caller has made the block `BUSY`, and no state of it so far has used `records`, which are all atomics.
    unsafe fn clear<T>(records: &[MaybeUninit<T>], block: usize) {
        let part = &records[block * BLOCK..records.len().min((block + 1) * BLOCK)];
        // SAFETY: the caller's promise. Atomics may be written through a shared reference.
        unsafe { part.as_ptr().cast_mut().write_bytes(0, part.len()) };
    }

    /// Whether `worker` may go ahead with an access to `element`.
    #[inline(never)]
    fn allows(&self, worker: u32, element: usize, writes: bool) -> bool {
        let (block, backoff) = (element / BLOCK, Backoff::new());
        loop {
            let state = self.blocks[block].load(Acquire);
            let is_mine = state >> STATE_BITS == worker;
            match state & ((1 << STATE_BITS) - 1) {
                BUSY => backoff.snooze(),
                FREE => self.open(block, worker),
                OWNED if is_mine => {
                    // SAFETY: the element is in bounds, since its block is.
                    if unsafe { self.owned().mark(state, element, writes) } {
                        return true;
                    }
                }
                OWNED => self.take(block),
                kind => {
                    if kind == TAKEN && !is_mine {
                        // SAFETY: the block has been `OWNED`.
                        let [read, written] = unsafe { self.marks[element].assume_init_ref() };
                        if written.load(Relaxed) != 0 || (writes && read.load(Relaxed) != 0) {
                            return false;
                        }
                    }
                    // SAFETY: the block is `TAKEN` or `SHARED`.
                    let word = unsafe { self.words[element].assume_init_ref() };
                    return shadow::advance(word, worker.into(), writes);
                }
            }
        }
    }

    /// [`Self::allows`] for one in every `pace` of `elements`. It fails with the first that is refused.
    #[inline(never)]
    fn allow_all(&self, worker: u32, elements: Range<usize>, pace: usize, writes: bool) -> Result<(), usize> {
        let (owned, mut next) = (worker << STATE_BITS | OWNED, elements.start);
        while next < elements.end {
            let (block, part) = (&self.blocks[next / BLOCK], next..elements.end.min((next / BLOCK + 1) * BLOCK));
            if block.load(Acquire) == owned {
                let (marks, mut offset) = (&self.marks[part.clone()], 0);
                while let Some(marks) = marks.get(offset) {
                    // SAFETY: the block has been `OWNED`.
                    unsafe { marks.assume_init_ref()[usize::from(writes)].store(1, Relaxed) };
                    offset += pace;
                }
                compiler_fence(SeqCst);
                if block.load(Relaxed) == owned {
                    next += offset;
                    continue;
                }
            }
            if !self.allows(worker, next, writes) {
                return Err(next);
            }
            next += pace;
        }
        Ok(())
    }

    #[cold]
    fn open(&self, block: usize, worker: u32) {
        if self.blocks[block].compare_exchange(FREE, BUSY, Acquire, Relaxed).is_ok() {
            let may_own = self.patience.load(Relaxed) != 0;
            // SAFETY: the block was `FREE`.
            unsafe { if may_own { Self::clear(&self.marks, block) } else { Self::clear(&self.words, block) } };
            self.blocks[block].store(if may_own { worker << STATE_BITS | OWNED } else { SHARED }, Release);
        }
    }

    /// Takes `wanted` from its owner, and when patience runs out, every other block too.
    #[cold]
    fn take(&self, wanted: usize) {
        let is_last = self.patience.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1);
        let seize = |block: usize| {
            let seize = |state: u32| (state & ((1 << STATE_BITS) - 1) == OWNED).then_some(BUSY);
            Some((block, self.blocks[block].fetch_update(SeqCst, Relaxed, seize).ok()? >> STATE_BITS))
        };
        let seized: Vec<_> =
            if is_last { 0..self.blocks.len() } else { wanted..wanted + 1 }.filter_map(seize).collect();
        if !seized.is_empty() {
            fence_all();
        }
        for (block, owner) in seized {
            // SAFETY: the block was `OWNED`.
            unsafe { Self::clear(&self.words, block) };
            self.blocks[block].store(owner << STATE_BITS | TAKEN, Release);
        }
    }

    #[inline(always)]
    fn owned(&self) -> Owned<'_> {
        Owned { blocks: &self.blocks, marks: &self.marks }
    }
}

/// What the owner of a block needs, by value.
#[derive(Clone, Copy)]
struct Owned<'a> {
    blocks: &'a [AtomicU32],
    marks: &'a [MaybeUninit<Marks>],
}

impl Owned<'_> {
    /// Notes an access if the element's block is in the state `owned`, and stays so until the mark is made.
    ///
    /// # Safety
    /// The element is in bounds.
    #[inline(always)]
    unsafe fn mark(self, owned: u32, element: usize, writes: bool) -> bool {
        // SAFETY: the caller's promise.
        let block = unsafe { self.blocks.get_unchecked(element / BLOCK) };
        if block.load(Acquire) != owned {
            return false;
        }
        // SAFETY: a block is owned only where there are marks, and those of this one have been cleared.
        unsafe { self.marks.get_unchecked(element).assume_init_ref()[usize::from(writes)].store(1, Relaxed) };
        compiler_fence(SeqCst);
        block.load(Relaxed) == owned
    }
}

#[cfg(all(target_os = "linux", not(miri)))]
use rustix::thread::{MembarrierCommand, membarrier};

fn can_fence_all() -> bool {
    #[cfg(all(target_os = "linux", not(miri)))]
    return membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok();
    #[cfg(not(all(target_os = "linux", not(miri))))]
    false
}

/// Acts as if every thread of the process had run a sequentially consistent fence.
fn fence_all() {
    #[cfg(all(target_os = "linux", not(miri)))]
    if membarrier(MembarrierCommand::PrivateExpedited).is_err() {
        // Other threads are waiting for blocks that cannot be handed on safely.
        std::process::abort();
    }
}

/// `disjoint(a)`.
pub struct Checked<G, const D: usize> {
    grid: G,
    records: Table<Records<D>>,
}

impl<G: Grid<D, Cell: Send + Sync>, const D: usize> Checked<G, D> {
    /// # Safety
    /// The calling thread made `loan`, and `grid` comes from it.
    #[inline]
    pub unsafe fn new<S: ?Sized>(loan: Loan<'_, S>, grid: G) -> Self {
        // SAFETY: the caller's promise.
        Self { grid, records: unsafe { loan.table(|| Records::new(grid.extents())) } }
    }

    /// What each iteration makes its view from.
    #[inline(always)]
    pub fn borrowed(&self) -> Borrowed<'_, G, D> {
        let records = &*self.records;
        Borrowed(self.grid, OneWorkerEach { records, owned: records.owned(), extents: records.extents, worker: 0 })
    }
}

/// A [`Checked`] array, as a loop passes it to each iteration.
#[derive(Clone, Copy)]
pub struct Borrowed<'s, G, const D: usize>(G, OneWorkerEach<'s, D>);

impl<'s, G: Grid<D, Cell: Send>, const D: usize> Borrowed<'s, G, D> {
    /// # Safety
    /// Each worker has one view at a time. The loan of the grid lasts, and is used in no other way.
    #[inline(always)]
    pub unsafe fn view<'a>(
        self,
        iteration: &'a Iteration<'_>,
        blame: &'static Blame,
    ) -> View<'a, G::Cell, G, OneWorkerEach<'s, D>, D> {
        let worker = iteration.worker.id;
        assert!(worker < 1 << (u32::BITS - STATE_BITS), "the loop has too many tasks for its elements to be checked");
        // SAFETY: the caller's promise.
        unsafe { View::new(self.0, OneWorkerEach { worker, ..self.1 }, blame) }
    }
}

/// The check of `disjoint(a)`.
#[derive(Clone, Copy)]
pub struct OneWorkerEach<'s, const D: usize> {
    records: &'s Records<D>,
    owned: Owned<'s>,
    extents: [usize; D],
    worker: u32,
}

// SAFETY: rule 4.
unsafe impl<const D: usize> Check<(), D> for OneWorkerEach<'_, D> {
    #[inline(always)]
    fn check(&self, (): (), span: Span<D>, writes: bool, blame: &Blame) {
        let first = span.offset_in(&self.extents);
        for offset in 0..span.len {
            // SAFETY: the grid has checked the bounds of the span, and the records cover its extents.
            let is_marked = unsafe { self.owned.mark(self.worker << STATE_BITS | OWNED, first + offset, writes) };
            if !is_marked {
                std::hint::cold_path();
                if !self.records.allows(self.worker, first + offset, writes) {
                    blame.raise(Fault::ThreadsOverlap { index: span.start() + offset });
                }
            }
        }
    }

    const TAKES_RUNS: bool = true;

    #[inline(always)]
    fn check_run(&self, (): (), first: [usize; D], course: Course, writes: bool, blame: &Blame) {
        let hull = Span::hull(first, course);
        let (lowest, pace) = (hull.offset_in(&self.extents), course.stride.unsigned_abs().max(1) as usize);
        if let Err(element) = self.records.allow_all(self.worker, lowest..lowest + hull.len, pace, writes) {
            blame.raise(Fault::ThreadsOverlap { index: hull.start() + (element - lowest) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEN: usize = 4 * SMALLEST;

    #[test]
    fn agrees_with_a_plain_shadow() {
        let mut random = fastrand::Rng::with_seed(2);
        for spread in [8, BLOCK, LEN] {
            let records = Records::new([LEN]);
            let words: Vec<_> = (0..LEN).map(|_| AtomicU32::new(0)).collect();
            let mut refused = vec![false; LEN];
            for _ in 0..20_000 {
                let worker = random.u32(0..3);
                let (element, writes) = ((worker as usize * 500 + random.usize(0..spread)) % LEN, random.u8(..4) == 0);
                let expected = shadow::advance(&words[element], worker.into(), writes);
                assert!(refused[element] || records.allows(worker, element, writes) == expected);
                refused[element] |= !expected;
            }
        }
    }

    #[test]
    fn racing_writers_never_both_win() {
        for _ in 0..200 {
            let records = Records::new([LEN]);
            let win = |worker| (0..LEN).step_by(7).filter(|&element| records.allows(worker, element, true)).collect();
            let [first, second]: [Vec<usize>; 2] = std::thread::scope(|scope| {
                [0, 1].map(|worker| scope.spawn(move || win(worker))).map(|it| it.join().unwrap())
            });
            assert!(first.iter().all(|element| second.binary_search(element).is_err()));
        }
    }
}
