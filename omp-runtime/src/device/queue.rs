//! A stream of copies and launches, borrowed from its device.

use std::mem::ManuallyDrop;

use super::backend::Stream;
use super::error::Result;
use super::handle::Device;

/// Work for one device. It runs in order, at the latest in [`Queue::finish`] or when the queue is dropped.
pub struct Queue {
    device: &'static Device,
    stream: ManuallyDrop<Box<dyn Stream>>,
    pending: bool,
}

impl Queue {
    pub(super) fn new(device: &'static Device, stream: Box<dyn Stream>) -> Self {
        Self { device, stream: ManuallyDrop::new(stream), pending: false }
    }

    /// The device that does the work.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// Copies from the host to the device.
    ///
    /// # Safety
    /// Both ranges stay valid until the queue finishes, and nothing else writes the first or uses the second.
    pub unsafe fn upload(&mut self, to: u64, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.submit(bytes, |stream| unsafe { stream.upload(to, from, bytes) })
    }

    /// Copies from the device to the host.
    ///
    /// # Safety
    /// As for [`Queue::upload`].
    pub unsafe fn download(&mut self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.submit(bytes, |stream| unsafe { stream.download(to, from, bytes) })
    }

    /// Copies within the device.
    ///
    /// # Safety
    /// As for [`Queue::upload`], and the ranges do not overlap.
    pub unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.submit(bytes, |stream| unsafe { stream.copy(to, from, bytes) })
    }

    /// Fills device memory with zeros.
    ///
    /// # Safety
    /// The range stays valid until the queue finishes, and nothing else uses it.
    pub unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.submit(bytes, |stream| unsafe { stream.zero(to, bytes) })
    }

    /// Waits for all the work so far.
    pub fn finish(&mut self) -> Result<()> {
        if std::mem::take(&mut self.pending) { self.stream.wait() } else { Ok(()) }
    }

    fn submit(&mut self, bytes: usize, work: impl FnOnce(&mut dyn Stream) -> Result<()>) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.pending = true;
        work(&mut **self.stream)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // An error that nobody waited for stays with the driver, which reports it to the next call.
        let _ = self.finish();
        // SAFETY: the field is not used again.
        self.device.give_back(unsafe { ManuallyDrop::take(&mut self.stream) });
    }
}
