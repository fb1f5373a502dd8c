//! Zeroed memory that the whole grid shares, and whose size only the kernel knows.

use super::{gpu, panic};

/// The memory under `key`. If the launch has none, the thread ends, and the host launches the kernel again with it.
/// So every thread must ask, for the same size, before the kernel has any effect.
#[inline]
pub fn memory(key: u64, bytes: u64) -> *mut u8 {
    // SAFETY: the control block is valid throughout a launch, and only the host writes the grants.
    let grants = unsafe { &(*gpu::control()).grants };
    match grants.iter().find(|grant| grant.key == key && grant.address != 0) {
        Some(grant) => grant.address as *mut u8,
        None => panic::ask_for_grant(key, bytes),
    }
}
