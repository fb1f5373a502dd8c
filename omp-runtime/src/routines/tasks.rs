//! The tasking routines.

use crate::env;
use crate::team::context;

/// The highest value of a `priority` clause that makes a difference. `OMP_MAX_TASK_PRIORITY` sets it.
///
/// ```
/// println!("task priorities go from 0 to {}", omp::max_task_priority());
/// ```
#[doc(alias("omp_get_max_task_priority", "get_max_task_priority"))]
#[must_use]
pub fn max_task_priority() -> usize {
    if cfg!(omp_device) { 0 } else { env::settings().max_task_priority }
}

/// Whether the current task is final, so that the tasks that it creates run at once.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::task(final(true))]
///     assert!(omp::in_final());
/// }
/// ```
#[doc(alias = "omp_in_final")]
#[must_use]
pub fn in_final() -> bool {
    !cfg!(omp_device) && context::with(|member| member.tasks.in_final())
}

/// Whether the caller is inside a `task` or `taskloop` of the innermost region.
///
/// ```
/// assert!(!omp::in_explicit_task());
/// ```
#[doc(alias = "omp_in_explicit_task")]
#[must_use]
pub fn in_explicit_task() -> bool {
    !cfg!(omp_device) && context::with(|member| member.tasks.explicit_task().is_some())
}
