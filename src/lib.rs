//! OpenMP for stable Rust.

mod directives;
#[cfg(doctest)]
mod manual;

#[doc(hidden)]
pub use omp_runtime as __private;

pub use directives::*;
pub use omp_macros::{Map, declare_target, map_fields, requires, threadprivate};
pub use omp_runtime::data::reduction::Reduction;
pub use omp_runtime::env::{ProcBind, Schedule, ScheduleKind};
pub use omp_runtime::lock::{Lock, LockGuard, NestLock};
pub use omp_runtime::mapping::public::*;
pub use omp_runtime::memory::{AllocError, Allocated, Allocator, Fallback, predefined as allocators};
pub use omp_runtime::routines::*;
pub use omp_runtime::sharing::Shared;
pub use omp_runtime::task::Event;
