//! The tasking routines.

use crate::env;

/// The highest value of a `priority` clause that makes a difference. `OMP_MAX_TASK_PRIORITY` sets it.
///
/// ```
/// println!("task priorities go from 0 to {}", omp::max_task_priority());
/// ```
#[doc(alias("omp_get_max_task_priority", "get_max_task_priority"))]
#[must_use]
pub fn max_task_priority() -> usize {
    env::settings().max_task_priority
}
