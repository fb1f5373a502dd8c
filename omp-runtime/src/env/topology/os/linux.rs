//! Affinity masks on Linux.

use std::io;

use rustix::thread::{CpuSet, gettid, sched_getaffinity, sched_setaffinity};

/// The processors that the calling thread may run on.
pub(in crate::env) fn affinity() -> Option<Vec<usize>> {
    let mask = sched_getaffinity(None).ok()?;
    Some((0..CpuSet::MAX_CPU).filter(|&processor| mask.is_set(processor)).collect())
}

/// Keeps the calling thread on `processors`.
pub(in crate::env) fn set_affinity(processors: &[usize]) -> io::Result<()> {
    let mut mask = CpuSet::new();
    processors.iter().filter(|&&processor| processor < CpuSet::MAX_CPU).for_each(|&processor| mask.set(processor));
    Ok(sched_setaffinity(None, &mask)?)
}

/// The number by which `top` and debuggers know the calling thread.
pub(in crate::env) fn thread_id() -> Option<usize> {
    usize::try_from(gettid().as_raw_nonzero().get()).ok()
}
