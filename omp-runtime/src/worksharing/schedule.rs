//! The `schedule` clause.

use crate::env::ScheduleKind;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::space::Integer;
use crate::team::{Fingerprint, context};

/// The schedule of one loop.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// On the host, `auto` starts from the static blocks, and may balance them. On a device it deals iterations in turn.
    pub kind: ScheduleKind,
    /// The chunk size, or zero if none was given.
    pub chunk: u64,
    /// Whether each thread takes its chunks in increasing order.
    pub monotonic: bool,
}

impl Policy {
    /// That of a loop with no clause: a block for each thread, or on a device an iteration for each in turn.
    pub const STATIC: Self = Self {
        kind: if cfg!(omp_device) { ScheduleKind::Auto } else { ScheduleKind::Static },
        chunk: 0,
        monotonic: false,
    };

    /// `schedule(auto)`.
    pub const AUTO: Self = Self { kind: ScheduleKind::Auto, ..Self::STATIC };

    /// `schedule(runtime)`.
    #[inline]
    pub fn runtime(monotonic: bool) -> Self {
        let schedule = context::icvs().schedule;
        let chunk = schedule.chunk.map_or(0, |chunk| chunk.get().into());
        Self { kind: schedule.kind, chunk, monotonic: monotonic || schedule.monotonic }
    }

    /// Whether the threads take chunks as they go.
    #[inline]
    pub(super) fn is_dynamic(self) -> bool {
        !cfg!(omp_device) && matches!(self.kind, ScheduleKind::Dynamic | ScheduleKind::Guided)
    }

    /// Whether a thread that has finished its block may take over the end of a neighbour's.
    #[inline]
    pub(super) fn may_balance(self) -> bool {
        !cfg!(omp_device) && matches!(self.kind, ScheduleKind::Auto) && !self.monotonic
    }

    #[inline(always)]
    pub(super) fn in_order_if(self, is_monotonic: bool) -> Self {
        Self { monotonic: self.monotonic | is_monotonic, ..self }
    }

    #[inline]
    pub(super) fn describe(self, history: Fingerprint) -> Fingerprint {
        history.and(self.chunk).and(self.kind as u64 * 2 + u64::from(self.monotonic))
    }
}

/// The value of a clause that must be positive.
#[inline(always)]
pub fn positive(site: &'static Site, clause: &'static str, value: impl Integer) -> u64 {
    match value.as_count() {
        0 => raise(site, clause, Fault::NotPositive),
        count => count,
    }
}
