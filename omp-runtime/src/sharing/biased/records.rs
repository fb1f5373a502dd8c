//! Who has read and who has written each element.
//!
//! The first worker to reach a block of elements owns it, and notes its accesses with plain stores: it marks the
//! element, and then looks whether the block is still its own. Another worker first takes the block away, and then has
//! the kernel fence every running thread. So either it sees the mark, or the owner sees that the block is gone. From
//! then on all workers use the block's shadow words, and also heed the marks that the owner left.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::membarrier::{can_fence_all, fence_all, fence_lightly};
use crate::sharing::shadow;
use crate::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};
use crate::sync::snooze;

/// The elements of a block, whose marks fill whole cache lines.
pub(super) const BLOCK: usize = if cfg!(loom) { GROUP } else { 512 };
/// The elements that one set of bits covers.
const GROUP: usize = u64::BITS as usize;
/// A fence of all threads takes microseconds, which a smaller array never wins back.
pub(super) const SMALLEST: usize = if cfg!(loom) { 0 } else { 4 * BLOCK };
/// A worker that needs one block of another's mostly needs the next too, so one fence serves this many.
const TAKEN_AT_ONCE: usize = 3;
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
const STATE_MASK: u32 = (1 << STATE_BITS) - 1;

/// One more than the greatest number of a worker.
pub(super) const WORKERS: u32 = 1 << (u32::BITS - STATE_BITS);

/// Whether the owner has read, and whether it has written, an element. A byte is set without being loaded first.
type Marks = [AtomicU8; 2];

/// A bit for each element of a group.
#[derive(Default)]
struct Bits {
    /// As [`Marks`], for the elements of the owner's runs.
    marks: [AtomicU64; 2],
    /// Those that several workers are known to have read, which anyone may read again.
    read_by_many: AtomicU64,
}

pub(super) struct Records {
    blocks: Box<[AtomicU32]>,
    /// Those of a block are cleared when it becomes `OWNED`.
    marks: Box<[MaybeUninit<Marks>]>,
    /// Those of a block are cleared when it stops being `FREE`.
    bits: Box<[MaybeUninit<Bits>]>,
    /// Those of a block are cleared when it becomes `TAKEN` or `SHARED`.
    words: Box<[MaybeUninit<AtomicU32>]>,
    /// How many more times blocks may be taken. At zero, no block gets an owner.
    patience: AtomicU32,
}

/// Records that cost nothing until their block is cleared. loom's atomics have to be built, and so need no clearing.
fn untouched<T: Default>(len: usize) -> Box<[MaybeUninit<T>]> {
    if cfg!(loom) { (0..len).map(|_| MaybeUninit::new(T::default())).collect() } else { Box::new_uninit_slice(len) }
}

/// # Safety
/// The caller has made the block `BUSY`, and no state of it so far has used `records`, which are all atomics.
unsafe fn clear<T>(records: &[MaybeUninit<T>], block: usize, per_block: usize) {
    let part = &records[block * per_block..records.len().min((block + 1) * per_block)];
    if !cfg!(loom) {
        // SAFETY: the caller's promise. Atomics may be written through a shared reference.
        unsafe { part.as_ptr().cast_mut().write_bytes(0, part.len()) };
    }
}

impl Records {
    pub(super) fn new(len: usize) -> Self {
        let blocks = len.div_ceil(BLOCK);
        let patience = if len >= SMALLEST && can_fence_all() { 4 + blocks / MIXED } else { 0 };
        Self {
            blocks: (0..blocks).map(|_| AtomicU32::new(FREE)).collect(),
            marks: untouched(if patience == 0 { 0 } else { len }),
            bits: untouched(len.div_ceil(GROUP)),
            words: untouched(len),
            patience: AtomicU32::new(patience.try_into().unwrap_or(u32::MAX)),
        }
    }

    #[inline(always)]
    pub(super) fn owned(&self) -> Owned<'_> {
        Owned { blocks: &self.blocks, marks: &self.marks }
    }

    /// The state of `block`, once that lets `worker` in.
    #[inline]
    fn enter(&self, block: usize, worker: u32) -> u32 {
        let mut waits = 0;
        loop {
            let state = self.blocks[block].load(Acquire);
            match state & STATE_MASK {
                BUSY => snooze(&mut waits),
                FREE => self.open(block, worker),
                OWNED if state >> STATE_BITS != worker => self.take(block, state),
                _ => return state,
            }
        }
    }

    /// Whether `worker` may go ahead with an access to `element`.
    #[inline(never)]
    pub(super) fn allows(&self, worker: u32, element: usize, writes: bool) -> bool {
        assert!(element < self.words.len());
        loop {
            let state = self.enter(element / BLOCK, worker);
            // SAFETY: the element is in bounds, and its block is in that state.
            unsafe {
                if state & STATE_MASK != OWNED {
                    return self.allows_shared(state, worker, element, writes);
                } else if self.owned().mark(worker, element, writes) {
                    return true;
                }
            }
        }
    }

    /// # Safety
    /// The element's block is in `state`, which is `TAKEN` or `SHARED`.
    #[inline]
    unsafe fn allows_shared(&self, state: u32, worker: u32, element: usize, writes: bool) -> bool {
        if state & STATE_MASK == TAKEN && state >> STATE_BITS != worker {
            // SAFETY: the block has been `OWNED`.
            let (marks, bits) =
                unsafe { (self.marks[element].assume_init_ref(), self.bits[element / GROUP].assume_init_ref()) };
            let is_marked = |kind: usize| {
                marks[kind].load(Relaxed) != 0 || bits.marks[kind].load(Relaxed) >> (element % GROUP) & 1 != 0
            };
            if is_marked(1) || (writes && is_marked(0)) {
                return false;
            }
        }
        // SAFETY: the caller's promise.
        shadow::advance(unsafe { self.words[element].assume_init_ref() }, worker.into(), writes)
    }

    /// [`Self::allows`] for one in every `pace` of `elements`. It fails with the first that is refused.
    #[inline(never)]
    pub(super) fn allow_all(
        &self,
        worker: u32,
        elements: Range<usize>,
        pace: usize,
        writes: bool,
    ) -> Result<(), usize> {
        assert!(elements.end <= self.words.len());
        if !pace.is_power_of_two() || pace > GROUP || elements.len() == 1 {
            // SAFETY: the elements are in bounds.
            let allows = |it| unsafe { self.owned().mark(worker, it, writes) } || self.allows(worker, it, writes);
            return elements.step_by(pace).find(|&element| !allows(element)).map_or(Ok(()), Err);
        }
        let (comb, mut start) = (COMBS[pace.ilog2() as usize] << (elements.start & (pace - 1)), elements.start);
        while start < elements.end {
            let (block, end) = (start / BLOCK, elements.end.min((start / BLOCK + 1) * BLOCK));
            let (state, first, last) = (self.enter(block, worker), start / GROUP, (end - 1) / GROUP);
            for (group, bits) in (first..).zip(&self.bits[first..=last]) {
                let from_start = if group == first { u64::MAX << (start % GROUP) } else { u64::MAX };
                let up_to_end = if group == last { u64::MAX >> (end.wrapping_neg() % GROUP) } else { u64::MAX };
                // SAFETY: the block is not `FREE`.
                let (teeth, bits) = (comb & from_start & up_to_end, unsafe { bits.assume_init_ref() });
                if state & STATE_MASK == OWNED {
                    let marks = &bits.marks[usize::from(writes)];
                    marks.store(marks.load(Relaxed) | teeth, Relaxed);
                } else if writes || teeth & !bits.read_by_many.load(Relaxed) != 0 {
                    // SAFETY: the block is in that state.
                    let read_by_many = unsafe { self.allow_shared(state, worker, group, teeth, writes) }?;
                    if read_by_many != 0 {
                        bits.read_by_many.fetch_or(read_by_many, Relaxed);
                    }
                }
            }
            fence_lightly();
            if self.blocks[block].load(Relaxed) == state {
                start = end;
            }
        }
        Ok(())
    }

    /// [`Self::allows_shared`] for those of `group` that have a bit in `teeth`. It gives those that are read by many.
    #[inline(never)]
    unsafe fn allow_shared(
        &self,
        state: u32,
        worker: u32,
        group: usize,
        mut teeth: u64,
        writes: bool,
    ) -> Result<u64, usize> {
        let mut read_by_many = 0;
        while teeth != 0 {
            let (tooth, element) = (teeth & teeth.wrapping_neg(), group * GROUP + teeth.trailing_zeros() as usize);
            // SAFETY: the caller keeps the contract of `allows_shared`.
            unsafe {
                if !self.allows_shared(state, worker, element, writes) {
                    return Err(element);
                } else if shadow::is_read_by_many(self.words[element].assume_init_ref()) {
                    read_by_many |= tooth;
                }
            }
            teeth ^= tooth;
        }
        Ok(read_by_many)
    }

    #[cold]
    fn open(&self, block: usize, worker: u32) {
        if self.blocks[block].compare_exchange(FREE, BUSY, Acquire, Relaxed).is_ok() {
            let may_own = self.patience.load(Relaxed) != 0;
            // SAFETY: the block was `FREE`.
            unsafe {
                clear(&self.bits, block, BLOCK / GROUP);
                if may_own { clear(&self.marks, block, BLOCK) } else { clear(&self.words, block, BLOCK) }
            }
            self.blocks[block].store(if may_own { worker << STATE_BITS | OWNED } else { SHARED }, Release);
        }
    }

    /// Takes `wanted`, which is in the state `owned`, from its owner. When patience runs out, it takes every block.
    #[cold]
    fn take(&self, wanted: usize, owned: u32) {
        let is_last = self.patience.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1);
        let seize = |block: usize| {
            let seize = |state: u32| (state == owned || is_last && state & STATE_MASK == OWNED).then_some(BUSY);
            Some((block, self.blocks[block].fetch_update(SeqCst, Relaxed, seize).ok()? >> STATE_BITS))
        };
        let all = self.blocks.len();
        let seized: Vec<_> =
            if is_last { 0..all } else { wanted..all.min(wanted + TAKEN_AT_ONCE) }.filter_map(seize).collect();
        if !seized.is_empty() {
            fence_all();
        }
        for (block, owner) in seized {
            // SAFETY: the block was `OWNED`.
            unsafe { clear(&self.words, block, BLOCK) };
            self.blocks[block].store(owner << STATE_BITS | TAKEN, Release);
        }
    }
}

/// One bit in every 1, 2, 4 and so on.
const COMBS: [u64; 7] = [!0, !0 / 0x3, !0 / 0xf, !0 / 0xff, !0 / 0xffff, !0 / 0xffff_ffff, 1];

/// What the owner of a block needs, by value.
#[derive(Clone, Copy)]
pub(super) struct Owned<'a> {
    blocks: &'a [AtomicU32],
    marks: &'a [MaybeUninit<Marks>],
}

impl Owned<'_> {
    /// Notes an access if `worker` owns the element's block, and does so until the mark is made.
    ///
    /// # Safety
    /// The element is in bounds.
    #[inline(always)]
    pub(super) unsafe fn mark(self, worker: u32, element: usize, writes: bool) -> bool {
        // SAFETY: the caller's promise.
        let (block, owned) = (unsafe { self.blocks.get_unchecked(element / BLOCK) }, worker << STATE_BITS | OWNED);
        if block.load(Acquire) != owned {
            return false;
        }
        // SAFETY: a block is owned only where there are marks, and those of this one have been cleared.
        unsafe { self.marks.get_unchecked(element).assume_init_ref()[usize::from(writes)].store(1, Relaxed) };
        fence_lightly();
        block.load(Relaxed) == owned
    }
}
