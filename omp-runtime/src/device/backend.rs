//! What each kind of device provides. Addresses are the device's own, as `u64`.

use std::ptr::NonNull;

use super::error::Result;
use super::image::{Entry, Image};
pub use crate::control::ALIGNMENT;
use crate::control::Report;
use crate::trace::Direction;

/// A kernel that a device is ready to run.
pub(super) struct Code {
    pub entry: &'static Entry,
    /// The back end's name for it.
    #[cfg_attr(not(all(feature = "cuda", not(omp_device))), expect(dead_code))]
    pub handle: usize,
    pub default_threads: usize,
    pub max_threads: usize,
    /// How many teams of the default size run at once.
    pub resident_teams: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub teams: u32,
    pub threads: u32,
}

/// Runs of equal width at equal distances, on the host and on a device alike.
#[derive(Clone, Copy)]
pub struct Rows {
    /// The first run on the host.
    pub host: *mut u8,
    /// The first run on the device.
    pub device: u64,
    /// The bytes in each run.
    pub width: usize,
    /// The bytes from one run to the next, which are at least as many.
    pub pitch: usize,
    /// The number of runs.
    pub count: usize,
}

impl Rows {
    /// Copies one run at a time.
    ///
    /// # Safety
    /// As for the stream's own methods.
    pub(super) unsafe fn copy_each(self, stream: &mut impl Stream, direction: Direction) -> Result<()> {
        (0..self.count).map(|row| row * self.pitch).try_for_each(|offset| {
            let (host, device) = (self.host.wrapping_add(offset), self.device + offset as u64);
            // SAFETY: the caller's promise.
            unsafe {
                match direction {
                    Direction::ToDevice => stream.upload(device, host, self.width),
                    Direction::FromDevice => stream.download(host, device, self.width),
                }
            }
        })
    }
}

/// A device's memory, code and streams.
pub(super) trait Backend: Send + Sync {
    /// Allocates `bytes`, which is not zero, with undefined contents.
    fn allocate(&self, bytes: usize) -> Result<u64>;

    /// # Safety
    /// The pair came from [`Backend::allocate`], and no unfinished work uses the memory.
    unsafe fn free(&self, address: u64, bytes: usize);

    fn stream(&self) -> Result<Box<dyn Stream>>;

    /// A zeroed report in host memory that lasts for ever, and the address at which kernels can write it.
    fn report(&self) -> Result<(NonNull<Report>, u64)>;

    /// Whether the device can run the kernels of `image`.
    fn accepts(&self, image: &Image) -> Result<()>;

    fn load(&self, entry: &'static Entry) -> Result<Code>;
}

/// Work that runs in order, at the latest in [`Stream::wait`].
///
/// For each unsafe method, the ranges must be valid, and otherwise unused, until `wait` returns.
pub(super) trait Stream: Send {
    unsafe fn upload(&mut self, to: u64, from: *const u8, bytes: usize) -> Result<()>;
    unsafe fn download(&mut self, to: *mut u8, from: u64, bytes: usize) -> Result<()>;
    unsafe fn copy_rows(&mut self, direction: Direction, rows: Rows) -> Result<()>;
    unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()>;
    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<()>;
    unsafe fn launch(&mut self, code: &Code, grid: Grid, control: u64, arguments: *const u8) -> Result<()>;
    fn wait(&mut self) -> Result<()>;
}

/// What a back end says of a device that it found.
pub(super) struct Found {
    pub name: String,
    pub is_emulated: bool,
    pub shares_host_memory: bool,
    pub backend: Box<dyn Backend>,
}
