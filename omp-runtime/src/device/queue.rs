//! A stream of copies and launches, borrowed from its device.

use std::mem::{ManuallyDrop, offset_of};

use super::backend::{ALIGNMENT, Code, Grid, Rows, Stream};
use super::error::Result;
use super::handle::Device;
use super::image::Need;
use super::lane::{Lane, Station};
use crate::control::{Cause, Control, Report, SCRATCH_BYTES};
use crate::trace::Direction;

const SCRATCH_OFFSET: usize = size_of::<Control>().next_multiple_of(ALIGNMENT);

/// Work for one device. It runs in order, at the latest in [`Queue::finish`] or when the queue is dropped.
pub struct Queue {
    device: &'static Device,
    lane: ManuallyDrop<Box<Lane>>,
    pending: bool,
}

impl Device {
    /// A queue that no other thread is using.
    pub fn queue(&'static self) -> Result<Queue> {
        Ok(Queue { device: self, lane: ManuallyDrop::new(self.take_lane()?), pending: false })
    }
}

impl Queue {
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

    /// Copies rows between the host and the device.
    ///
    /// # Safety
    /// As for [`Queue::upload`], for every row.
    pub unsafe fn copy_rows(&mut self, direction: Direction, rows: Rows) -> Result<()> {
        // SAFETY: the caller's promise.
        self.submit(rows.width * rows.count, |stream| unsafe { stream.copy_rows(direction, rows) })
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
        if std::mem::take(&mut self.pending) { self.lane.stream.wait() } else { Ok(()) }
    }

    /// Fetches bytes now.
    ///
    /// # Safety
    /// The range is valid, and nothing is writing it.
    pub(super) unsafe fn read(&mut self, from: u64, bytes: usize) -> Result<Vec<u8>> {
        let mut copy = vec![0; bytes];
        // SAFETY: the caller's promise, and the copy outlives the wait.
        unsafe { self.download(copy.as_mut_ptr(), from, bytes) }?;
        self.finish().map(|()| copy)
    }

    /// Runs a kernel to its end, and gives its report if it stopped early.
    ///
    /// # Safety
    /// The kernel is sound with these arguments and this control block.
    pub(super) unsafe fn run(
        &mut self,
        code: &Code,
        grid: Grid,
        mut control: Control,
        arguments: *const u8,
    ) -> Result<Option<Box<Report>>> {
        let Lane { stream, station, control: uploaded } = &mut **self.lane;
        let station = match station {
            Some(station) => station,
            None => {
                let (report, report_address) = self.device.backend.report()?;
                station.insert(Station {
                    memory: self.device.allocate(SCRATCH_OFFSET + SCRATCH_BYTES)?,
                    report,
                    report_address,
                })
            }
        };
        let address = station.memory.address();
        control.emulator = super::emulated::emulator();
        (control.report, control.scratch) = (station.report_address, address + SCRATCH_OFFSET as u64);
        self.pending = false;
        // SAFETY: `control` outlives the wait, the station is idle, and the caller vouches for the kernel.
        let submitted = unsafe {
            let is_current = uploaded.take().is_some_and(|uploaded| uploaded == control);
            let sent = if is_current {
                Ok(())
            } else {
                stream.upload(address, (&raw const control).cast(), size_of::<Control>())
            };
            sent.and_then(|()| stream.launch(code, grid, address, arguments))
        };
        submitted.and(stream.wait())?;
        // SAFETY: the kernel has ended, and zeros are a report with no cause.
        unsafe {
            if station.report.as_ref().cause == Cause::None {
                let is_changed =
                    [Need::Output, Need::Heap, Need::Claims].into_iter().any(|need| code.entry.needs(need));
                *uploaded = (!is_changed).then_some(control);
                return Ok(None);
            }
            Ok(Some(Box::new(station.report.replace(std::mem::zeroed()))))
        }
    }

    /// How many bytes the last kernel printed.
    pub(super) fn take_printed(&mut self) -> Result<usize> {
        let Some(station) = &self.lane.station else { return Ok(0) };
        let address = station.memory.address() + offset_of!(Control, printed) as u64;
        // SAFETY: the kernel has ended.
        let count = bytemuck::pod_read_unaligned::<u64>(&unsafe { self.read(address, size_of::<u64>()) }?);
        Ok(count as usize)
    }

    fn submit(&mut self, bytes: usize, work: impl FnOnce(&mut dyn Stream) -> Result<()>) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.pending = true;
        work(&mut *self.lane.stream)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // An error that nobody waited for stays with the driver, which reports it to the next call.
        let _ = self.finish();
        // SAFETY: the field is not used again.
        self.device.give_back(unsafe { ManuallyDrop::take(&mut self.lane) });
    }
}
