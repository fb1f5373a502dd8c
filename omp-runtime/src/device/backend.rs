//! What each kind of device provides. Addresses are the device's own, as `u64`.

use super::error::Result;

/// The alignment of every allocation, which is CUDA's.
pub const ALIGNMENT: usize = 256;

/// A device's memory and streams.
pub(super) trait Backend: Send + Sync {
    /// Allocates `bytes`, which is not zero, with undefined contents.
    fn allocate(&self, bytes: usize) -> Result<u64>;

    /// # Safety
    /// The pair came from [`Backend::allocate`], and no unfinished work uses the memory.
    unsafe fn free(&self, address: u64, bytes: usize);

    fn stream(&self) -> Result<Box<dyn Stream>>;
}

/// Work that runs in order, at the latest in [`Stream::wait`].
///
/// For each unsafe method, the ranges must be valid, and otherwise unused, until `wait` returns.
pub(super) trait Stream: Send {
    unsafe fn upload(&mut self, to: u64, from: *const u8, bytes: usize) -> Result<()>;
    unsafe fn download(&mut self, to: *mut u8, from: u64, bytes: usize) -> Result<()>;
    unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()>;
    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<()>;
    fn wait(&mut self) -> Result<()>;
}
