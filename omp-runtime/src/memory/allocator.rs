//! An allocator's traits and its pool.

use std::alloc::Layout;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fmt, ptr};

/// The longest chain of fallbacks that is followed, since statics can name each other in a circle.
const MAX_FALLBACKS: usize = 64;

/// A source of memory with an alignment, a limit on its size, and a plan for when it is full.
///
/// It is built in a `const` expression, so it can be a `static`. Two allocators are equal if they are the same one.
///
/// ```
/// use omp::{Allocator, Fallback};
///
/// static SCRATCH: Allocator = Allocator::new().alignment(64).pool_size(1 << 20).fallback(Fallback::Null);
///
/// let row = SCRATCH.alloc_slice(1000, |_| 0.0f64)?;
/// assert_eq!(row.as_ptr().addr() % 64, 0);
/// assert!(SCRATCH.alloc_slice(1 << 20, |_| 0u8).is_err());
/// # Ok::<(), omp::AllocError>(())
/// ```
#[doc(alias = "omp_allocator_handle_t")]
pub struct Allocator {
    name: Option<&'static str>,
    alignment: usize,
    pool_size: Option<usize>,
    fallback: Fallback,
    /// The bytes taken from the pool, if there is one.
    used: AtomicUsize,
}

/// What an [`Allocator`] does with a request that it cannot meet.
///
/// ```
/// use omp::{Allocator, Fallback};
///
/// static LARGE: Allocator = Allocator::new().pool_size(1 << 30).fallback(Fallback::Abort);
/// static SMALL: Allocator = Allocator::new().pool_size(16).fallback(Fallback::Allocator(&LARGE));
///
/// assert!(SMALL.alloc([0u8; 100]).is_ok());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fallback {
    /// Takes ordinary memory, and returns an error if there is none.
    #[default]
    DefaultMem,
    /// Returns an error.
    Null,
    /// Ends the program.
    Abort,
    /// Asks another allocator.
    Allocator(&'static Allocator),
}

/// The error of an [`Allocator`] that has no room.
///
/// ```
/// let tiny = omp::Allocator::new().pool_size(4).fallback(omp::Fallback::Null);
/// assert_eq!(tiny.alloc(0u64).unwrap_err().to_string(), "the allocator has no room for 8 bytes");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocError {
    pub(super) bytes: u128,
}

impl Allocator {
    /// An allocator with no limit, which aligns each value as its type asks.
    ///
    /// ```
    /// assert_eq!(*omp::Allocator::new().alloc(7)?, 7);
    /// # Ok::<(), omp::AllocError>(())
    /// ```
    #[doc(alias = "omp_init_allocator")]
    #[must_use]
    pub const fn new() -> Allocator {
        Allocator {
            name: None,
            alignment: 1,
            pool_size: None,
            fallback: Fallback::DefaultMem,
            used: AtomicUsize::new(0),
        }
    }

    pub(super) const fn predefined(name: &'static str) -> Allocator {
        Allocator { name: Some(name), ..Allocator::new() }
    }

    /// Aligns every allocation to at least `bytes`, also one that falls back.
    ///
    /// # Panics
    ///
    /// If `bytes` is not a power of two.
    ///
    /// ```
    /// static PAGES: omp::Allocator = omp::Allocator::new().alignment(4096);
    /// ```
    #[doc(alias = "omp_aligned_alloc")]
    #[must_use]
    #[track_caller]
    pub const fn alignment(self, bytes: usize) -> Allocator {
        assert!(bytes.is_power_of_two(), "an allocator's alignment must be a power of two");
        Allocator { alignment: bytes, ..self }
    }

    /// Limits the total size of the live allocations to `bytes`.
    ///
    /// ```
    /// static ONE_MEGABYTE: omp::Allocator = omp::Allocator::new().pool_size(1 << 20);
    /// ```
    #[must_use]
    pub const fn pool_size(self, bytes: usize) -> Allocator {
        Allocator { pool_size: Some(bytes), ..self }
    }

    /// Says what happens to a request that cannot be met.
    ///
    /// ```
    /// static STRICT: omp::Allocator = omp::Allocator::new().pool_size(4096).fallback(omp::Fallback::Null);
    /// ```
    #[must_use]
    pub const fn fallback(self, fallback: Fallback) -> Allocator {
        Allocator { fallback, ..self }
    }

    /// Calls `take` for this allocator and then for its fallbacks, until one has room and `take` finds memory.
    pub(super) fn serve<'a, T>(
        &'a self,
        mut layout: Layout,
        take: impl Fn(Layout, Charge<'a>) -> Option<T>,
    ) -> Result<T, AllocError> {
        let error = AllocError { bytes: layout.size() as u128 };
        let mut allocator = self;
        for _ in 0..MAX_FALLBACKS {
            layout = layout.align_to(allocator.alignment).map_err(|_| error)?;
            if let Some(memory) = allocator.charge(layout.size()).and_then(|charge| take(layout, charge)) {
                return Ok(memory);
            }
            static ORDINARY: Allocator = Allocator::new().fallback(Fallback::Null);
            allocator = match allocator.fallback {
                Fallback::DefaultMem => &ORDINARY,
                Fallback::Allocator(next) => next,
                Fallback::Null => break,
                Fallback::Abort => std::alloc::handle_alloc_error(layout),
            };
        }
        Err(error)
    }

    fn charge(&self, bytes: usize) -> Option<Charge<'_>> {
        // Without a pool nothing is counted, so threads share no cache line.
        let Some(pool_size) = self.pool_size else { return Some(Charge { used: None, bytes }) };
        let add = |used: usize| used.checked_add(bytes).filter(|&total| total <= pool_size);
        self.used.try_update(Relaxed, Relaxed, add).ok().map(|_| Charge { used: Some(&self.used), bytes })
    }
}

/// A share of a pool, given back on drop.
pub(super) struct Charge<'a> {
    used: Option<&'a AtomicUsize>,
    bytes: usize,
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        if let Some(used) = self.used {
            used.fetch_sub(self.bytes, Relaxed);
        }
    }
}

impl Default for Allocator {
    fn default() -> Allocator {
        Allocator::new()
    }
}

impl PartialEq for Allocator {
    #[inline]
    fn eq(&self, other: &Allocator) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Allocator {}

/// Writes the allocator as `OMP_ALLOCATOR` takes it.
impl fmt::Display for Allocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name {
            return f.write_str(name);
        }
        write!(f, "omp_default_mem_space:alignment={}", self.alignment)?;
        if let Some(pool_size) = self.pool_size {
            write!(f, ",pool_size={pool_size}")?;
        }
        f.write_str(match self.fallback {
            Fallback::DefaultMem => "",
            Fallback::Null => ",fallback=null_fb",
            Fallback::Abort => ",fallback=abort_fb",
            Fallback::Allocator(_) => ",fallback=allocator_fb",
        })
    }
}

impl fmt::Debug for Allocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Allocator({self})")
    }
}

impl fmt::Display for AllocError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the allocator has no room for {} bytes", self.bytes)
    }
}

impl std::error::Error for AllocError {}
