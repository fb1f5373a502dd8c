//! A bounded work-stealing deque whose thieves may look at a job before they take it.
//!
//! A thief of a Chase-Lev deque learns that a job was still there only by taking it, which is too late for one that
//! may run only some jobs. Here, as in Cilk's THE protocol, a thief first claims the oldest entries. It stores the
//! claim, fences and reads `bottom`; the owner stores `bottom`, fences and reads the claim; so one of them gives way.

use std::ptr::{self, NonNull};

use crossbeam_utils::CachePadded;

use crate::sync::atomic::{AtomicPtr, AtomicU64, Ordering, fence};
use crate::sync::thread;

pub(crate) const CAPACITY: u64 = if cfg!(loom) { 4 } else { 1024 };

#[derive(Default)]
struct Thieves {
    /// The index of the oldest entry.
    top: AtomicU64,
    /// The end of the entries that a thief is looking at, or zero. It also keeps other thieves out.
    claim: AtomicU64,
}

pub(crate) struct Deque<T> {
    /// The index of the next entry. Only the owner writes it.
    bottom: CachePadded<AtomicU64>,
    thieves: CachePadded<Thieves>,
    /// An entry that was stolen from between others is null.
    ring: [AtomicPtr<T>; CAPACITY as usize],
}

impl<T> Deque<T> {
    pub(crate) fn new() -> Self {
        let ring = std::array::from_fn(|_| AtomicPtr::default());
        Self { bottom: CachePadded::default(), thieves: CachePadded::default(), ring }
    }

    #[inline]
    fn entry(&self, index: u64) -> &AtomicPtr<T> {
        &self.ring[(index % CAPACITY) as usize]
    }

    /// The number of entries, or more. Only the owner may ask.
    #[inline]
    pub(crate) fn len(&self) -> u64 {
        self.bottom.load(Ordering::Relaxed) - self.thieves.top.load(Ordering::Acquire)
    }

    /// # Safety
    /// The caller owns the deque, and has seen a [`Self::len`] below [`CAPACITY`].
    #[inline]
    pub(crate) unsafe fn push(&self, job: NonNull<T>) {
        let bottom = self.bottom.load(Ordering::Relaxed);
        self.entry(bottom).store(job.as_ptr(), Ordering::Relaxed);
        self.bottom.store(bottom + 1, Ordering::Release);
    }

    /// Takes the newest job.
    ///
    /// # Safety
    /// The caller owns the deque.
    pub(crate) unsafe fn pop(&self) -> Option<NonNull<T>> {
        loop {
            if let Some(job) = NonNull::new(self.pop_entry()?) {
                return Some(job);
            }
        }
    }

    /// Takes `job`, if it is the newest.
    ///
    /// # Safety
    /// The caller owns the deque.
    #[inline]
    pub(crate) unsafe fn take_back(&self, job: NonNull<T>) -> bool {
        let newest = self.entry(self.bottom.load(Ordering::Relaxed).wrapping_sub(1));
        newest.load(Ordering::Relaxed) == job.as_ptr() && self.pop_entry() == Some(job.as_ptr())
    }

    #[inline]
    fn pop_entry(&self) -> Option<*mut T> {
        if self.len() == 0 {
            return None;
        }
        let newest = self.bottom.load(Ordering::Relaxed) - 1;
        self.bottom.store(newest, Ordering::Release);
        fence(Ordering::SeqCst);
        if self.thieves.claim.load(Ordering::Acquire) > newest {
            self.let_thief_finish(newest);
        }
        if self.thieves.top.load(Ordering::Acquire) > newest {
            self.bottom.store(newest + 1, Ordering::Release);
            return None;
        }
        Some(self.entry(newest).load(Ordering::Relaxed))
    }

    #[cold]
    fn let_thief_finish(&self, index: u64) {
        let mut pause = Pause::default();
        while self.thieves.claim.load(Ordering::Acquire) > index {
            pause.take();
        }
    }

    /// Takes the oldest job if it is `wanted`, unless another thief is at work.
    pub(crate) fn steal(&self, wanted: impl Fn(NonNull<T>) -> bool) -> Option<NonNull<T>> {
        self.try_steal(1, &wanted).flatten()
    }

    /// Takes the oldest of all the jobs that are `wanted`.
    pub(crate) fn search(&self, wanted: impl Fn(NonNull<T>) -> bool) -> Option<NonNull<T>> {
        let mut pause = Pause::default();
        loop {
            match self.try_steal(u64::MAX / 2, &wanted) {
                Some(found) => return found,
                None => pause.take(),
            }
        }
    }

    /// Looks at up to `depth` entries, whose jobs stay queued while `wanted` runs. `None` if another thief has a claim.
    fn try_steal(&self, depth: u64, wanted: &impl Fn(NonNull<T>) -> bool) -> Option<Option<NonNull<T>>> {
        let Thieves { top, claim } = &*self.thieves;
        let oldest = top.load(Ordering::Relaxed);
        if self.bottom.load(Ordering::Relaxed) <= oldest {
            return Some(None);
        }
        claim.compare_exchange(0, oldest + depth, Ordering::Acquire, Ordering::Relaxed).ok()?;
        fence(Ordering::SeqCst);
        let end = self.bottom.load(Ordering::Acquire).min(oldest + depth);
        let mut first = top.load(Ordering::Relaxed);
        let mut found = None;
        let claimed = first..end;
        for index in claimed {
            let job = NonNull::new(self.entry(index).load(Ordering::Relaxed));
            found = job.filter(|&job| wanted(job));
            if index == first && found == job {
                first += 1;
            } else if found.is_some() {
                self.entry(index).store(ptr::null_mut(), Ordering::Relaxed);
            }
            if found.is_some() {
                break;
            }
        }
        top.store(first, Ordering::Release);
        claim.store(0, Ordering::Release);
        Some(found)
    }
}

/// A wait for a thread that has a few instructions to go, unless it has lost its CPU.
#[derive(Default)]
struct Pause(u32);

impl Pause {
    fn take(&mut self) {
        self.0 += 1;
        if cfg!(loom) || self.0.is_multiple_of(64) { thread::yield_now() } else { std::hint::spin_loop() }
    }
}
