//! The default allocator.

use crate::memory::Allocator;
use crate::team::context;

/// The allocator of an `allocate` directive or clause that names none.
///
/// ```
/// let counts = omp::default_allocator().alloc([0u32; 16])?;
/// assert_eq!(counts.len(), 16);
/// # Ok::<(), omp::AllocError>(())
/// ```
#[doc(alias("omp_get_default_allocator", "get_default_allocator"))]
#[must_use]
pub fn default_allocator() -> &'static Allocator {
    context::icvs().default_allocator
}

/// Sets [`default_allocator`] for the calling thread and the teams that it starts, as `OMP_ALLOCATOR` does for all.
///
/// ```
/// static CACHE_LINES: omp::Allocator = omp::Allocator::new().alignment(64);
///
/// omp::set_default_allocator(&CACHE_LINES);
/// assert_eq!(omp::default_allocator(), &CACHE_LINES);
/// ```
#[doc(alias = "omp_set_default_allocator")]
pub fn set_default_allocator(allocator: &'static Allocator) {
    context::update_icvs(|icvs| icvs.default_allocator = allocator);
}
