//! The control variables that each task carries.

use std::num::NonZeroU32;

use super::settings;
use crate::memory::Allocator;

/// OpenMP's per-task internal control variables. A team copies them at each fork.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Icvs {
    /// The size of the next team, from 1 to [`MAX_THREADS`](super::MAX_THREADS).
    pub threads: u32,
    /// The most threads that may run at once in this contention group.
    pub thread_limit: u32,
    /// How many nested regions may have more than one thread.
    pub max_active_levels: u8,
    /// Whether a team may be smaller than requested, to fit the free processors.
    pub dynamic: bool,
    /// What `schedule(runtime)` means.
    pub schedule: Schedule,
    /// How the next team is placed, unless it has a `proc_bind` clause.
    pub proc_bind: ProcBind,
    /// The device of a `target` construct with no `device` clause.
    pub default_device: u32,
    /// The allocator of an `allocate` clause that names none.
    pub default_allocator: &'static Allocator,
}

const _: () = assert!(size_of::<Icvs>() <= 32, "a fork copies these within one cache line");

impl Icvs {
    /// The values inside a region at nesting `level`, where the outermost region has level 1.
    #[inline]
    #[must_use]
    pub fn nested(self, level: usize) -> Icvs {
        let settings = settings();
        Icvs {
            threads: settings.threads_by_level.get(level).copied().unwrap_or(self.threads),
            proc_bind: settings.proc_bind_by_level.get(level).copied().unwrap_or(self.proc_bind),
            ..self
        }
    }
}

/// What `schedule(runtime)` means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// How iterations are dealt to threads.
    pub kind: ScheduleKind,
    /// The chunk size, or `None` for the default of the kind.
    pub chunk: Option<NonZeroU32>,
    /// Whether each thread must run its chunks in increasing order.
    pub monotonic: bool,
}

/// How the iterations of a loop are dealt to threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScheduleKind {
    /// In turn, and the same on every run.
    #[default]
    Static,
    /// A chunk to each thread that falls idle.
    Dynamic,
    /// As `Dynamic`, with chunks that shrink as the loop nears its end.
    Guided,
    /// As the runtime sees fit.
    Auto,
}

/// How the threads of a team are bound to places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ProcBind {
    /// Threads are not bound.
    #[default]
    False,
    /// Threads are bound, as with `Spread`.
    True,
    /// All threads share the place of thread 0.
    Primary,
    /// Threads take the places that follow that of thread 0.
    Close,
    /// Threads are as far apart as they can be, and split the places among their nested teams.
    Spread,
}
