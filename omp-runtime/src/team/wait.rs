//! How a thread waits: it spins, then yields, then parks.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::env::{self, WaitPolicy};
use crate::sync::atomic::{AtomicBool, Ordering, fence};
use crate::sync::{Mutex, lock, thread};

/// About 5 µs on current x86, which covers the skew of a balanced loop. A yield is cheap enough for the rest.
const SPINS: u32 = 256;
/// Waking a parked thread takes some 50 µs, so after this long it adds little to a gap between regions.
const YIELD_FOR: Duration = Duration::from_millis(2);

/// A yield that takes longer than this has run another thread. One that has not takes a few hundred nanoseconds.
const SWITCH: Duration = Duration::from_micros(1);

thread_local! {
    /// Whether the last wait ended while another thread had this CPU. If so, the one that is waited for probably shares
    /// it, as beside a busy process, and spinning would only delay it.
    static SHARES_CPU: Cell<bool> = const { Cell::new(false) };
}

/// How long a thread keeps its CPU while it waits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Patience {
    spins: u32,
    yield_for: Duration,
}

impl Patience {
    pub(crate) const NONE: Self = Self { spins: 0, yield_for: Duration::ZERO };

    /// The patience that suits `threads` running at once. With more threads than CPUs, spinning only delays the thread
    /// that is waited for.
    #[inline]
    pub(crate) fn among(threads: usize) -> Self {
        let settings = env::settings();
        let spins = if threads <= settings.num_procs { SPINS } else { 0 };
        match settings.wait_policy {
            _ if cfg!(loom) => Self::NONE,
            Some(WaitPolicy::Passive) => Self::NONE,
            Some(WaitPolicy::Active) => Self { spins, yield_for: Duration::MAX },
            None => Self { spins, yield_for: YIELD_FOR },
        }
    }

    /// Polls `ready` until it holds, or patience runs out. Returns whether it held.
    #[inline]
    pub(crate) fn poll(self, mut ready: impl FnMut() -> bool) -> bool {
        let spins = if cfg!(any(loom, omp_device)) || !SHARES_CPU.get() { self.spins } else { 0 };
        Self { spins, ..self }.spin(&mut ready) || self.keep_yielding(&mut ready)
    }

    #[inline]
    fn spin(self, ready: &mut impl FnMut() -> bool) -> bool {
        for _ in 0..self.spins {
            if ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        ready()
    }

    #[cold]
    fn keep_yielding(self, mut ready: &mut dyn FnMut() -> bool) -> bool {
        let start = Instant::now();
        let mut waited = Duration::ZERO;
        while waited < self.yield_for {
            thread::yield_now();
            let was_ready = ready();
            SHARES_CPU.set(was_ready && start.elapsed() - waited > SWITCH);
            if was_ready || self.spin(&mut ready) {
                return true;
            }
            waited = start.elapsed();
        }
        false
    }
}

/// Where one thread parks. See "Sleeping" in the module's documentation.
#[derive(Default)]
pub(crate) struct Sleeper {
    asleep: AtomicBool,
    thread: Mutex<Option<thread::Thread>>,
}

impl Sleeper {
    /// Returns once `ready` holds. Whoever makes it hold must call [`Self::wake`] afterwards.
    #[inline]
    pub(crate) fn wait(&self, patience: Patience, mut ready: impl FnMut() -> bool) {
        if !patience.poll(&mut ready) {
            self.sleep(&mut ready);
        }
    }

    #[cold]
    fn sleep(&self, ready: &mut dyn FnMut() -> bool) {
        *lock(&self.thread) = Some(thread::current());
        loop {
            self.asleep.store(true, Ordering::Relaxed);
            fence(Ordering::SeqCst);
            if ready() {
                break;
            }
            thread::park();
        }
        self.asleep.store(false, Ordering::Relaxed);
    }

    #[inline]
    pub(crate) fn wake(&self) {
        fence(Ordering::SeqCst);
        self.wake_after_fence();
    }

    /// [`Self::wake`] for a caller that has fenced since its store, as one that wakes many does.
    #[inline]
    pub(crate) fn wake_after_fence(&self) {
        if self.asleep.load(Ordering::Relaxed) {
            self.unpark();
        }
    }

    #[cold]
    fn unpark(&self) {
        if let Some(thread) = &*lock(&self.thread) {
            thread.unpark();
        }
    }
}

/// Gives up the CPU for a moment.
pub(super) fn nap() {
    if cfg!(loom) { thread::yield_now() } else { std::thread::sleep(Duration::from_micros(50)) }
}
