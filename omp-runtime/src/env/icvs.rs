//! The control variables that each task carries.

use std::fmt;
use std::num::NonZeroU32;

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

/// What `schedule(runtime)` means. It prints as `OMP_SCHEDULE` is written.
///
/// ```
/// use omp::{Schedule, ScheduleKind};
///
/// let schedule = Schedule { monotonic: true, ..Schedule::new(ScheduleKind::Dynamic, 4) };
/// assert_eq!(schedule.to_string(), "monotonic:dynamic,4");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// How iterations are dealt to threads.
    pub kind: ScheduleKind,
    /// The chunk size, or `None` for the default of the kind.
    pub chunk: Option<NonZeroU32>,
    /// Whether each thread must run its chunks in increasing order.
    pub monotonic: bool,
}

impl Schedule {
    /// A schedule with no modifier. A `chunk` of 0 asks for the default of the kind.
    ///
    /// ```
    /// assert_eq!(omp::Schedule::new(omp::ScheduleKind::Guided, 0).chunk, None);
    /// ```
    #[must_use]
    pub fn new(kind: ScheduleKind, chunk: usize) -> Schedule {
        let chunk = NonZeroU32::new(u32::try_from(chunk).unwrap_or(u32::MAX));
        Schedule { kind, chunk: chunk.filter(|_| kind != ScheduleKind::Auto), monotonic: false }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let modifier = if self.monotonic { "monotonic:" } else { "" };
        write!(f, "{modifier}{}", format!("{:?}", self.kind).to_lowercase())?;
        self.chunk.map_or(Ok(()), |chunk| write!(f, ",{chunk}"))
    }
}

/// How the iterations of a loop are dealt to threads.
///
/// ```
/// omp::set_schedule(omp::Schedule::new(omp::ScheduleKind::Guided, 16));
/// assert_eq!(omp::schedule().kind, omp::ScheduleKind::Guided);
/// ```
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
///
/// ```
/// if omp::proc_bind() == omp::ProcBind::False {
///     println!("set OMP_PROC_BIND for steadier timings");
/// }
/// ```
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
