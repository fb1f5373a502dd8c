//! OpenMP's simple and nestable locks.

use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;

/// OpenMP's simple lock. It is held until its guard is dropped, and a panic releases it.
///
/// It guards code, not data: a plain variable cannot be written under it. For that, use `critical` or a
/// [`Mutex`](std::sync::Mutex).
///
/// ```
/// let output = omp::Lock::new();
/// std::thread::scope(|threads| {
///     for name in ["left", "right"] {
///         let output = &output;
///         threads.spawn(move || {
///             let _held = output.lock();
///             println!("{name} begins");
///             println!("{name} ends");
///         });
///     }
/// });
/// ```
#[doc(alias = "omp_lock_t")]
#[derive(Debug, Default)]
pub struct Lock(NestLock);

/// OpenMP's nestable lock. Its holder may take it again, and it is free once all the guards are dropped.
///
/// ```
/// static LOG: omp::NestLock = omp::NestLock::new();
///
/// fn print_tree(depth: usize) {
///     let _held = LOG.lock();
///     println!("{depth}");
///     if depth > 0 {
///         print_tree(depth - 1);
///     }
/// }
/// print_tree(3);
/// ```
#[doc(alias = "omp_nest_lock_t")]
pub struct NestLock {
    mutex: RawMutex,
    /// Only the holder writes these. Another thread may read a stale `holder`, but never its own identity.
    holder: AtomicUsize,
    depth: AtomicUsize,
}

/// Holds a [`Lock`] or a [`NestLock`] until it is dropped.
///
/// ```
/// let lock = omp::Lock::new();
/// let guard: omp::LockGuard = lock.lock();
/// drop(guard);
/// assert!(lock.try_lock().is_some());
/// ```
#[doc(alias("omp_unset_lock", "omp_unset_nest_lock"))]
#[must_use = "the lock is released when the guard is dropped"]
#[derive(Debug)]
pub struct LockGuard<'a> {
    lock: &'a NestLock,
    stays_on_its_thread: PhantomData<*const ()>,
}

const NOBODY: usize = 0;

/// A number for the calling thread that no other thread ever has.
#[inline]
fn this_thread() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(NOBODY + 1);
    thread_local!(static NUMBER: usize = NEXT.fetch_add(1, Relaxed));
    NUMBER.with(|number| *number)
}

impl Lock {
    /// A lock that nobody holds.
    ///
    /// ```
    /// static OUTPUT: omp::Lock = omp::Lock::new();
    /// ```
    #[doc(alias("omp_init_lock", "omp_init_lock_with_hint"))]
    #[must_use]
    pub const fn new() -> Lock {
        Lock(NestLock::new())
    }

    /// Waits until the lock is free, and takes it.
    ///
    /// # Panics
    ///
    /// If the calling thread holds it already, since it would wait for ever.
    ///
    /// ```
    /// let lock = omp::Lock::new();
    /// let _held = lock.lock();
    /// ```
    #[doc(alias = "omp_set_lock")]
    #[inline]
    #[track_caller]
    pub fn lock(&self) -> LockGuard<'_> {
        assert!(
            !self.0.is_ours(),
            "this thread already holds this `omp::Lock`; drop its guard first, or use an `omp::NestLock`"
        );
        self.0.lock()
    }

    /// Takes the lock if it is free.
    ///
    /// ```
    /// let lock = omp::Lock::new();
    /// let held = lock.try_lock();
    /// assert!(held.is_some() && lock.try_lock().is_none());
    /// ```
    #[doc(alias = "omp_test_lock")]
    #[inline]
    #[must_use]
    pub fn try_lock(&self) -> Option<LockGuard<'_>> {
        self.0.mutex.try_lock().then(|| self.0.enter())
    }
}

impl NestLock {
    /// A lock that nobody holds.
    ///
    /// ```
    /// static LOG: omp::NestLock = omp::NestLock::new();
    /// ```
    #[doc(alias("omp_init_nest_lock", "omp_init_nest_lock_with_hint"))]
    #[must_use]
    pub const fn new() -> NestLock {
        NestLock { mutex: RawMutex::INIT, holder: AtomicUsize::new(NOBODY), depth: AtomicUsize::new(0) }
    }

    /// Waits until no other thread holds the lock, and takes it.
    ///
    /// ```
    /// let lock = omp::NestLock::new();
    /// let (_outer, _inner) = (lock.lock(), lock.lock());
    /// ```
    #[doc(alias = "omp_set_nest_lock")]
    #[inline]
    pub fn lock(&self) -> LockGuard<'_> {
        if !self.is_ours() {
            self.mutex.lock();
        }
        self.enter()
    }

    /// Takes the lock if no other thread holds it.
    ///
    /// ```
    /// let lock = omp::NestLock::new();
    /// let _outer = lock.lock();
    /// assert!(lock.try_lock().is_some());
    /// ```
    #[doc(alias = "omp_test_nest_lock")]
    #[inline]
    #[must_use]
    pub fn try_lock(&self) -> Option<LockGuard<'_>> {
        (self.is_ours() || self.mutex.try_lock()).then(|| self.enter())
    }

    #[inline]
    fn is_ours(&self) -> bool {
        self.holder.load(Relaxed) == this_thread()
    }

    /// The calling thread holds the mutex.
    #[inline]
    fn enter(&self) -> LockGuard<'_> {
        self.holder.store(this_thread(), Relaxed);
        self.depth.store(self.depth.load(Relaxed) + 1, Relaxed);
        LockGuard { lock: self, stays_on_its_thread: PhantomData }
    }
}

impl LockGuard<'_> {
    /// How many guards of this lock exist, which is what C's `omp_test_nest_lock` returns.
    ///
    /// ```
    /// let lock = omp::NestLock::new();
    /// let _outer = lock.lock();
    /// assert_eq!(lock.lock().depth(), 2);
    /// ```
    #[inline]
    #[must_use]
    pub fn depth(&self) -> usize {
        self.lock.depth.load(Relaxed)
    }
}

impl Drop for LockGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        let depth = self.depth() - 1;
        self.lock.depth.store(depth, Relaxed);
        if depth == 0 {
            self.lock.holder.store(NOBODY, Relaxed);
            // SAFETY: this was the last guard, and guards stay on the thread that locked the mutex.
            unsafe { self.lock.mutex.unlock() }
        }
    }
}

impl Default for NestLock {
    fn default() -> NestLock {
        NestLock::new()
    }
}

impl fmt::Debug for NestLock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NestLock").field("depth", &self.depth).finish_non_exhaustive()
    }
}
