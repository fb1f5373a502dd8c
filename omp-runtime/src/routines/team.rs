//! The thread team routines.

use crate::env::{self, MAX_ACTIVE_LEVELS, MAX_THREADS, Schedule};
use crate::team::context;

/// The calling thread's number in its team, from 0. Outside any region it is 0.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel]
///     println!("thread {} of {}", omp::thread_num(), omp::num_threads());
/// }
/// ```
#[doc(alias("omp_get_thread_num", "get_thread_num"))]
#[inline]
#[must_use]
pub fn thread_num() -> usize {
    context::thread_num()
}

/// The size of the calling thread's team. Outside any region it is 1; [`max_threads`] gives the size of the next team.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     assert_eq!(omp::num_threads(), 1);
///     #[omp::parallel(num_threads(3))]
///     assert_eq!(omp::num_threads(), 3);
/// }
/// ```
#[doc(alias("omp_get_num_threads", "get_num_threads"))]
#[inline]
#[must_use]
pub fn num_threads() -> usize {
    context::num_threads()
}

/// The most threads that the next region will have, unless it has a `num_threads` clause.
///
/// ```
/// let per_thread = vec![0.0; omp::max_threads()];
/// assert!(!per_thread.is_empty());
/// ```
#[doc(alias("omp_get_max_threads", "get_max_threads"))]
#[inline]
#[must_use]
pub fn max_threads() -> usize {
    context::icvs().threads as usize
}

/// Sets the size of the teams that the calling thread starts from now on, as `OMP_NUM_THREADS` does for all threads.
///
/// # Panics
///
/// Unless `threads` is from 1 to 4096.
///
/// ```
/// omp::set_num_threads(6);
/// assert_eq!(omp::max_threads(), 6);
/// ```
#[doc(alias = "omp_set_num_threads")]
#[track_caller]
pub fn set_num_threads(threads: usize) {
    let threads = team_size_argument("set_num_threads", threads);
    context::update_icvs(|icvs| icvs.threads = threads as u32);
}

/// Whether any region around the calling thread has more than one thread.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     assert!(!omp::in_parallel());
///     #[omp::parallel(num_threads(2))]
///     assert!(omp::in_parallel());
/// }
/// ```
#[doc(alias = "omp_in_parallel")]
#[inline]
#[must_use]
pub fn in_parallel() -> bool {
    active_level() > 0
}

/// Whether a team may be smaller than asked, so that there are no more threads than processors.
///
/// ```
/// omp::set_dynamic(false);
/// assert!(!omp::dynamic());
/// ```
#[doc(alias("omp_get_dynamic", "get_dynamic"))]
#[must_use]
pub fn dynamic() -> bool {
    context::icvs().dynamic
}

/// Sets [`dynamic`] for the teams that the calling thread starts, as `OMP_DYNAMIC` does for all threads.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     omp::set_dynamic(true);
///     #[omp::parallel(num_threads(1000))]
///     assert!(omp::num_threads() <= omp::num_procs());
/// }
/// ```
#[doc(alias = "omp_set_dynamic")]
pub fn set_dynamic(dynamic: bool) {
    context::update_icvs(|icvs| icvs.dynamic = dynamic);
}

/// Whether `OMP_CANCELLATION` lets `cancel!` take effect.
///
/// ```
/// if !omp::cancellation() {
///     println!("set OMP_CANCELLATION=true to stop at the first match");
/// }
/// ```
#[doc(alias("omp_get_cancellation", "get_cancellation"))]
#[must_use]
pub fn cancellation() -> bool {
    !cfg!(omp_device) && env::settings().cancellation
}

/// What `schedule(runtime)` means for the calling thread.
///
/// ```
/// println!("OMP_SCHEDULE={}", omp::schedule());
/// ```
#[doc(alias("omp_get_schedule", "get_schedule"))]
#[must_use]
pub fn schedule() -> Schedule {
    context::icvs().schedule
}

/// Sets [`schedule`] for the calling thread and the teams that it starts, as `OMP_SCHEDULE` does for all threads.
///
/// ```
/// omp::set_schedule(omp::Schedule::new(omp::ScheduleKind::Dynamic, 64));
/// assert_eq!(omp::schedule().to_string(), "dynamic,64");
/// ```
#[doc(alias = "omp_set_schedule")]
pub fn set_schedule(schedule: Schedule) {
    context::update_icvs(|icvs| icvs.schedule = schedule);
}

/// The most threads that a region and those nested in it may have together.
///
/// `OMP_THREAD_LIMIT` and the `thread_limit` clause set it.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel]
///     assert!(omp::num_threads() <= omp::thread_limit());
/// }
/// ```
#[doc(alias("omp_get_thread_limit", "get_thread_limit"))]
#[must_use]
pub fn thread_limit() -> usize {
    context::icvs().thread_limit as usize
}

/// The highest value that [`max_active_levels`] can have.
///
/// ```
/// omp::set_max_active_levels(omp::supported_active_levels());
/// ```
#[doc(alias("omp_get_supported_active_levels", "get_supported_active_levels"))]
#[must_use]
pub fn supported_active_levels() -> usize {
    MAX_ACTIVE_LEVELS.into()
}

/// How many nested regions may have more than one thread. A region deeper than that has a team of one.
///
/// ```
/// println!("{} levels of regions run in parallel", omp::max_active_levels());
/// ```
#[doc(alias("omp_get_max_active_levels", "get_max_active_levels"))]
#[must_use]
pub fn max_active_levels() -> usize {
    context::icvs().max_active_levels.into()
}

/// Sets [`max_active_levels`] for the calling thread and the teams that it starts, up to [`supported_active_levels`].
///
/// ```
/// #[omp::enable]
/// fn main() {
///     omp::set_max_active_levels(2);
///     #[omp::parallel(num_threads(2))]
///     #[omp::parallel(num_threads(3))]
///     assert_eq!(omp::num_threads(), 3);
/// }
/// ```
#[doc(alias = "omp_set_max_active_levels")]
pub fn set_max_active_levels(levels: usize) {
    context::update_icvs(|icvs| icvs.max_active_levels = u8::try_from(levels).unwrap_or(MAX_ACTIVE_LEVELS));
}

/// Whether a region that the calling thread starts inside another may have more than one thread.
///
/// ```
/// # #![allow(deprecated)]
/// omp::set_max_active_levels(2);
/// assert!(omp::nested());
/// ```
#[doc(alias("omp_get_nested", "get_nested"))]
#[deprecated = "OpenMP 5.0 replaced it with `max_active_levels`"]
#[must_use]
pub fn nested() -> bool {
    max_active_levels() > active_level().max(1)
}

/// Allows all levels of nested regions to have more than one thread, or only one level.
///
/// ```
/// # #![allow(deprecated)]
/// omp::set_nested(true);
/// assert_eq!(omp::max_active_levels(), omp::supported_active_levels());
/// ```
#[doc(alias = "omp_set_nested")]
#[deprecated = "OpenMP 5.0 replaced it with `set_max_active_levels`"]
pub fn set_nested(nested: bool) {
    set_max_active_levels(if nested { supported_active_levels() } else { max_active_levels().min(1) });
}

/// The number of `parallel` regions around the calling thread.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel(num_threads(1))]
///     assert_eq!(omp::level(), 1);
/// }
/// ```
#[doc(alias("omp_get_level", "get_level"))]
#[inline]
#[must_use]
pub fn level() -> usize {
    context::level()
}

/// The number of `parallel` regions around the calling thread that have more than one thread.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel(num_threads(1))]
///     assert_eq!(omp::active_level(), 0);
/// }
/// ```
#[doc(alias("omp_get_active_level", "get_active_level"))]
#[inline]
#[must_use]
pub fn active_level() -> usize {
    context::active_level()
}

/// The number of the calling thread's ancestor in the region at `level`, or `None` if that is above [`level()`].
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel]
///     {
///         let outer = omp::thread_num();
///         #[omp::parallel]
///         assert_eq!(omp::ancestor_thread_num(1), Some(outer));
///     }
/// }
/// ```
#[doc(alias("omp_get_ancestor_thread_num", "get_ancestor_thread_num"))]
#[must_use]
pub fn ancestor_thread_num(level: usize) -> Option<usize> {
    context::ancestor(level).map(|(number, _)| number)
}

/// The size of the team at `level` around the calling thread, or `None` if that is above [`level()`].
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::parallel(num_threads(2))]
///     assert_eq!([0, 1, 2].map(omp::team_size), [Some(1), Some(2), None]);
/// }
/// ```
#[doc(alias("omp_get_team_size", "get_team_size"))]
#[must_use]
pub fn team_size(level: usize) -> Option<usize> {
    context::ancestor(level).map(|(_, size)| size)
}

#[track_caller]
pub(super) fn team_size_argument(routine: &str, size: usize) -> usize {
    assert!((1..=MAX_THREADS).contains(&size), "`{routine}` takes a number from 1 to {MAX_THREADS}, not {size}");
    size
}
