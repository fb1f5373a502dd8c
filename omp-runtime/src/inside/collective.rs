//! Reductions and broadcasts. A value of any type travels word by word: in a warp by shuffles, between warps through
//! team memory, and between teams through the launch's scratch area. The order is fixed, so the bits are too.
//!
//! A thread that finds another missing ends, since that one has reported a failure and its words mean nothing.

use std::mem::{ManuallyDrop, MaybeUninit, needs_drop};
use std::sync::atomic::{AtomicU32, Ordering, fence};

use super::fork::wait;
use super::gpu::{self, PerTeam, WARP};
use super::prologue;
use crate::control::SCRATCH_BYTES;

type Word = MaybeUninit<u32>;

/// How many words each warp passes on between two barriers.
const ROUND: usize = 8;

#[unsafe(link_section = ".omp_team")]
static EXCHANGE: PerTeam<[[Word; WARP as usize]; ROUND]> = PerTeam::new();

/// A value, or garbage, in a whole number of words.
#[repr(C)]
union Words<T> {
    value: ManuallyDrop<T>,
    garbage: [u32; 0],
}

impl<T> Words<T> {
    const COUNT: usize = size_of::<Self>() / size_of::<Word>();
    const GARBAGE: Self = Self { garbage: [] };

    #[inline(always)]
    fn new(value: T) -> Self {
        Self { value: ManuallyDrop::new(value) }
    }

    #[inline(always)]
    fn all(&mut self) -> &mut [Word] {
        // SAFETY: the union is aligned to a word and has this many, and a word may hold anything.
        unsafe { std::slice::from_raw_parts_mut(std::ptr::from_mut(self).cast(), Self::COUNT) }
    }
}

/// Merges into lane 0 the values of the first `count` lanes, which are the ones that call it.
#[inline(always)]
unsafe fn reduce_warp<T>(mine: &mut Words<T>, count: u32, merge: &impl Fn(&mut T, T)) {
    let (lane, lanes) = (gpu::thread() % WARP, u32::MAX >> (WARP - count));
    for step in (0..WARP.ilog2()).map(|power| 1 << power) {
        // A value that owns memory takes its contents along.
        let publish = || needs_drop::<T>().then(|| fence(Ordering::AcqRel));
        publish();
        if gpu::ballot(lanes) != lanes {
            gpu::exit();
        }
        publish();
        let is_merging = lane % (2 * step) == 0 && lane + step < count;
        let mut other = Words::<T>::GARBAGE;
        for (theirs, word) in other.all().iter_mut().zip(mine.all()) {
            *theirs = gpu::shuffle(lanes, *word, if is_merging { lane + step } else { lane });
        }
        if is_merging {
            // SAFETY: both lanes still have their values, and the other never uses its own again.
            unsafe { merge(&mut mine.value, ManuallyDrop::take(&mut other.value)) };
        }
    }
}

/// Passes `words` from each thread that gives a column `to`, into each thread that names that column as `from`.
#[inline(always)]
unsafe fn exchange(words: &mut [Word], size: u32, to: Option<u32>, from: Option<u32>) {
    let cell =
        |row: usize, column: u32| EXCHANGE.get().cast::<Word>().wrapping_add(row * WARP as usize + column as usize);
    for round in words.chunks_mut(ROUND) {
        // SAFETY: each column has one writer, and barriers part its writes from the reads on both sides.
        unsafe {
            to.into_iter().for_each(|to| round.iter().enumerate().for_each(|(row, word)| *cell(row, to) = *word));
            wait(size);
            from.into_iter()
                .for_each(|from| round.iter_mut().enumerate().for_each(|(row, word)| *word = *cell(row, from)));
            wait(size);
        }
    }
}

/// Merges the values that the first `count` of `size` threads have, in their order. Thread 0 gets the total.
#[inline(always)]
unsafe fn reduce_first<T>(count: u32, size: u32, mut mine: Words<T>, merge: &impl Fn(&mut T, T)) -> Option<T> {
    let (thread, warps) = (gpu::thread(), count.div_ceil(WARP));
    let (warp, lane) = (thread / WARP, thread % WARP);
    // SAFETY: the caller's promise. Lane 0 of each warp has its total, which the exchange moves to the first warp.
    unsafe {
        if thread < count {
            reduce_warp(&mut mine, (count - warp * WARP).min(WARP), merge);
        }
        exchange(mine.all(), size, (lane == 0).then_some(warp), (thread < warps).then_some(thread));
        if thread < warps {
            reduce_warp(&mut mine, warps, merge);
        }
        (thread == 0).then(|| ManuallyDrop::take(&mut mine.value))
    }
}

/// Merges the values of the first `size` threads of the team in their order. Thread 0 gets the total.
///
/// # Safety
/// Those threads, and no others, call this now, with the same `T`, and the values may go to other threads.
#[inline(always)]
pub unsafe fn reduce_team<T>(size: u32, value: T, merge: impl Fn(&mut T, T)) -> Option<T> {
    if size_of::<T>() == 0 {
        return (gpu::thread() == 0).then_some(value);
    }
    // SAFETY: the caller's promise.
    unsafe { reduce_first(size, size, Words::new(value), &merge) }
}

/// Gives the first `size` threads of the team a copy of the bits of the value that one of them has.
///
/// # Safety
/// As for [`reduce_team`], and exactly one thread has a value.
#[inline(always)]
pub unsafe fn broadcast<T>(size: u32, value: Option<T>) -> ManuallyDrop<T> {
    let to = value.is_some().then_some(0);
    let mut words = value.map_or(Words::GARBAGE, Words::new);
    // SAFETY: the caller's promise.
    unsafe {
        exchange(words.all(), size, to, Some(0));
        words.value
    }
}

/// Room for a value from each team of the grid.
pub struct Partials<T>(*mut T);

impl<T> Partials<T> {
    /// It may ask for a grant, so it comes before the kernel has any effect.
    #[inline(always)]
    pub fn new() -> Self {
        let bytes = size_of::<T>() as u64 * u64::from(gpu::teams());
        // SAFETY: the control block is valid throughout a launch.
        let scratch = || unsafe { (*gpu::control()).scratch } as *mut u8;
        Self(if bytes <= SCRATCH_BYTES as u64 { scratch() } else { prologue::grant(0, bytes) }.cast())
    }

    /// Leaves the team's value. It is true for the last team to do so, which may then take them all.
    #[inline(always)]
    unsafe fn leave(&self, value: T) -> bool {
        // SAFETY: the caller is its team's only one. The control block is valid throughout a launch.
        let done = unsafe {
            self.0.add(gpu::team() as usize).write(value);
            AtomicU32::from_ptr(&raw mut (*gpu::control()).teams_done)
        };
        let is_last = done.fetch_add(1, Ordering::AcqRel) == gpu::teams() - 1;
        if is_last {
            done.store(0, Ordering::Relaxed);
        }
        is_last
    }

    /// Merges the value of team `first` with those of every `step`th after it.
    #[inline(always)]
    unsafe fn take(&self, first: u32, step: u32, merge: &impl Fn(&mut T, T)) -> T {
        // SAFETY: every team has left its value, and the callers take different ones.
        let read = |team: u32| unsafe { self.0.add(team as usize).read() };
        let (mut total, mut team) = (read(first), first + step);
        while team < gpu::teams() {
            merge(&mut total, read(team));
            team += step;
        }
        total
    }

    /// Merges a value from each team, in their order. The team that ends last gets the total.
    ///
    /// # Safety
    /// One thread of every team calls this, once in the kernel, with the same `T`.
    #[inline(always)]
    pub unsafe fn reduce_league(self, value: T, merge: impl Fn(&mut T, T)) -> Option<T> {
        // SAFETY: the caller's promise.
        unsafe { self.leave(value).then(|| self.take(0, 1, &merge)) }
    }

    /// Merges a value from each thread of the grid. Thread 0 of the team that ends last gets the total.
    ///
    /// # Safety
    /// Every thread calls this, once in the kernel, with the same `T`.
    #[inline(always)]
    pub unsafe fn reduce_grid(self, value: T, merge: impl Fn(&mut T, T)) -> Option<T> {
        let (thread, size) = (gpu::thread(), gpu::threads());
        // SAFETY: the caller's promise.
        unsafe {
            let is_last = reduce_team(size, value, &merge).is_some_and(|total| self.leave(total));
            if gpu::barrier(is_last.into()) == 0 {
                return None;
            }
            let count = size.min(gpu::teams());
            let share = if thread < count { Words::new(self.take(thread, size, &merge)) } else { Words::GARBAGE };
            reduce_first(count, size, share, &merge)
        }
    }
}
