//! Systems on which threads are not bound.

use std::io;

pub(in crate::env) fn affinity() -> Option<Vec<usize>> {
    None
}

pub(in crate::env) fn set_affinity(_processors: &[usize]) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "only Linux is supported"))
}

pub(in crate::env) fn thread_id() -> Option<usize> {
    None
}
