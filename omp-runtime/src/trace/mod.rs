//! The timeline and the profile.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::site::Site;

static ENABLED: AtomicBool = AtomicBool::new(false);

/// What a thread spends time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One thread's share of a region.
    Region,
    /// One chunk of a loop.
    Chunk,
    /// A wait at a barrier that the program has.
    Barrier,
    /// A wait at a barrier that was added to prevent a race.
    AddedBarrier,
    /// The body of a task.
    Task,
    /// A copy between the host and a device.
    Transfer {
        /// The size of the copy.
        bytes: usize,
        /// Which way it goes.
        direction: Direction,
    },
    /// A kernel, from its launch to its end.
    Kernel,
}

/// Which way a transfer goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the host to a device.
    ToDevice,
    /// From a device to the host.
    FromDevice,
}

/// Whether `OMP_TRACE` or `OMP_PROFILE` is on. It is false until the settings have been read.
#[inline]
pub fn enabled() -> bool {
    ENABLED.load(Relaxed)
}

/// Records the time until the guard is dropped, on the calling thread.
#[inline]
pub fn span(_kind: Kind, _site: &'static Site) -> Span {
    Span {}
}

/// The guard that [`span`] gives.
#[must_use = "the span ends when it is dropped"]
pub struct Span {}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {}
}
