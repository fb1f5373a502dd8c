//! Systems on which threads are not bound.

use std::io;

pub(super) fn affinity() -> Option<Vec<usize>> {
    None
}

pub(super) fn set_affinity(_processors: &[usize]) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "only Linux is supported"))
}

pub(super) fn thread_id() -> Option<usize> {
    None
}
