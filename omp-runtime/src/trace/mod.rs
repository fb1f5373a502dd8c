//! The timeline of `OMP_TRACE` and the profile of `OMP_PROFILE`.
//!
//! Each thread keeps a log of its own, and the reports are written when the process exits.

mod log;
mod profile;
mod session;
mod timeline;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(crate) use session::start;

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
    !cfg!(omp_device) && ENABLED.load(Relaxed)
}

/// Counts one execution of a directive that a whole team runs. One thread of the team calls it.
#[inline]
pub fn count_call(site: &'static Site) {
    if enabled() {
        log::count_call(site);
    }
}

/// Records the time until the guard is dropped, on the calling thread.
#[inline]
pub fn span(kind: Kind, site: &'static Site) -> Span {
    Span(if enabled() { log::open(kind, site) } else { None })
}

/// The guard that [`span`] gives. It is one word, so that it costs a hot loop no more than a register.
#[must_use = "the span ends when it is dropped"]
pub struct Span(Option<Box<log::Open>>);

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if !cfg!(omp_device)
            && let Some(open) = self.0.take()
        {
            log::close(open);
        }
    }
}
