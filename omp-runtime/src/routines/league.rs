//! The teams region routines.

use super::team::team_size_argument;
use crate::env;
use crate::team::context;

/// The number of the calling thread's team in a `teams` region, from 0. Outside one it is 0.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::teams(num_teams(2))]
///     println!("team {} of {}", omp::team_num(), omp::num_teams());
/// }
/// ```
#[doc(alias("omp_get_team_num", "get_team_num"))]
#[inline]
#[must_use]
pub fn team_num() -> usize {
    context::team_num()
}

/// The number of teams in the `teams` region around the calling thread. Outside one it is 1.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     #[omp::teams(num_teams(2))]
///     assert_eq!(omp::num_teams(), 2);
/// }
/// ```
#[doc(alias("omp_get_num_teams", "get_num_teams"))]
#[inline]
#[must_use]
pub fn num_teams() -> usize {
    context::num_teams()
}

/// The number of teams in a `teams` region with no `num_teams` clause, or 0 if the runtime chooses.
///
/// ```
/// omp::set_num_teams(4);
/// assert_eq!(omp::max_teams(), 4);
/// ```
#[doc(alias("omp_get_max_teams", "get_max_teams"))]
#[must_use]
pub fn max_teams() -> usize {
    env::num_teams().unwrap_or(0)
}

/// Sets [`max_teams`] for the whole process, as `OMP_NUM_TEAMS` does.
///
/// # Panics
///
/// If `teams` is 0.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     omp::set_num_teams(3);
///     #[omp::teams]
///     assert_eq!(omp::num_teams(), 3);
/// }
/// ```
#[doc(alias = "omp_set_num_teams")]
#[track_caller]
pub fn set_num_teams(teams: usize) {
    assert!(teams > 0, "`set_num_teams` takes a number above 0");
    env::NUM_TEAMS.set(teams);
}

/// The most threads in each team of a `teams` region with no `thread_limit` clause, or 0 if the runtime chooses.
///
/// ```
/// omp::set_teams_thread_limit(8);
/// assert_eq!(omp::teams_thread_limit(), 8);
/// ```
#[doc(alias("omp_get_teams_thread_limit", "get_teams_thread_limit"))]
#[must_use]
pub fn teams_thread_limit() -> usize {
    env::teams_thread_limit().unwrap_or(0)
}

/// Sets [`teams_thread_limit`] for the whole process, as `OMP_TEAMS_THREAD_LIMIT` does.
///
/// # Panics
///
/// Unless `threads` is from 1 to 4096.
///
/// ```
/// #[omp::enable]
/// fn main() {
///     omp::set_teams_thread_limit(2);
///     #[omp::teams]
///     assert_eq!(omp::thread_limit(), 2);
/// }
/// ```
#[doc(alias = "omp_set_teams_thread_limit")]
#[track_caller]
pub fn set_teams_thread_limit(threads: usize) {
    env::TEAMS_THREAD_LIMIT.set(team_size_argument("set_teams_thread_limit", threads));
}
