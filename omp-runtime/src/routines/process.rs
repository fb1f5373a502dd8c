//! The routines that act on the runtime as a whole.

use crate::team::{self, context};
use crate::{device, env};

/// How much [`pause_resource`] gives up.
///
/// ```
/// assert!(omp::pause_resource_all(omp::PauseKind::Soft));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseKind {
    /// Only what loses no state: the memory that a device keeps for reuse. Idle threads are asleep anyway.
    Soft,
    /// Also the calling thread's workers, which drop their `threadprivate` copies. The next region starts new ones.
    Hard,
}

/// Gives back what the runtime holds on `device` between regions.
///
/// Returns `false`, and does nothing, inside a region or if there is no such device.
///
/// ```
/// assert!(omp::pause_resource(omp::PauseKind::Hard, omp::initial_device()));
/// ```
#[doc(alias = "omp_pause_resource")]
#[must_use]
pub fn pause_resource(kind: PauseKind, device: usize) -> bool {
    if context::level() > 0 || context::num_teams() > 1 {
        return false;
    }
    match device::all().get(device) {
        Some(device) => device.release_spare_memory(),
        None if device > device::count() => return false,
        None if kind == PauseKind::Hard => team::dismiss_workers(),
        None => {}
    }
    true
}

/// [`pause_resource`] for the host and every device.
///
/// ```
/// assert!(omp::pause_resource_all(omp::PauseKind::Hard));
/// ```
#[doc(alias = "omp_pause_resource_all")]
#[must_use]
pub fn pause_resource_all(kind: PauseKind) -> bool {
    (0..=device::count()).all(|device| pause_resource(kind, device))
}

/// Prints the settings that the program started with on standard error, as `OMP_DISPLAY_ENV` does.
///
/// ```
/// omp::display_env(false);
/// ```
#[doc(alias = "omp_display_env")]
pub fn display_env(verbose: bool) {
    env::settings().display(verbose);
}
