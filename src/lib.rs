//! OpenMP for stable Rust. Put a directive on ordinary code, and it runs on all cores or on a GPU. Code that could race
//! fails to compile, panics before the conflicting access, or gets the barrier that it lacked.
//!
//! ```
//! #[omp::enable]
//! fn scale(x: &mut [f64], factor: f64) {
//!     #[omp::parallel_for]
//!     for i in 0..x.len() {
//!         x[i] *= factor;
//!     }
//! }
//!
//! let mut x = [1.0, 2.0];
//! scale(&mut x, 3.0);
//! assert_eq!(x, [3.0, 6.0]);
//! ```
//!
//! | To find | Look at |
//! |---|---|
//! | How directives are written | [`macro@enable`] |
//! | The directives that sit on code | The attribute macros, such as [`macro@parallel_for`], [`macro@task`] and [`macro@target`] |
//! | The stand-alone directives | The macros, such as [`barrier!`] and [`taskwait!`] |
//! | OpenMP's routines | The functions, such as [`thread_num`]. A search for the C name finds each. |
//! | The rules of sharing, devices and porting | The manual, in the package's `docs` folder |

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
