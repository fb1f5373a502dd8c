//! `cancel!` and `cancellation_point!`.

use crate::env;
use crate::team::{Member, Stop};

/// Whether `OMP_CANCELLATION` lets `cancel!` act.
#[inline]
pub fn cancellation_is_on() -> bool {
    !cfg!(omp_device) && env::settings().cancellation
}

/// Makes the other threads leave the region at their next barrier or cancellation point.
pub fn cancel_region(member: &Member) {
    member.stop(Stop::Cancelled);
}
