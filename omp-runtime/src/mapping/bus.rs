//! One directive's way to one device: memory, and traced copies that finish before they return.

use std::ptr;

use super::claims::Claims;
use crate::device::{ALIGNMENT, Buffer, Device, Queue, Result, Rows};
use crate::site::Site;
use crate::trace::{self, Direction, Kind};

/// A device, and the directive to which its transfers are charged.
#[derive(Clone, Copy)]
pub(super) struct Bus {
    pub device: &'static Device,
    pub claims: &'static Claims,
    pub site: &'static Site,
}

/// Device memory with a given alignment.
pub(super) struct Memory {
    address: u64,
    _buffer: Buffer,
}

impl Memory {
    pub fn as_ptr(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.address as usize)
    }
}

impl Bus {
    /// Memory with undefined contents.
    pub fn allocate(&self, bytes: usize, align: usize) -> Result<Memory> {
        let buffer = self.device.allocate(bytes.saturating_add(align.saturating_sub(ALIGNMENT)))?;
        Ok(Memory { address: buffer.address().next_multiple_of(align as u64), _buffer: buffer })
    }

    /// # Safety
    /// Both ranges must be valid, and nothing else may write the first or use the second.
    pub unsafe fn upload(&self, host: *const u8, device: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.transfer(Direction::ToDevice, bytes, |queue| unsafe { queue.upload(address(device), host, bytes) })
    }

    /// # Safety
    /// As for [`Self::upload`].
    pub unsafe fn download(&self, device: *mut u8, host: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.transfer(Direction::FromDevice, bytes, |queue| unsafe { queue.download(host, address(device), bytes) })
    }

    /// Copies rows as one transfer.
    ///
    /// # Safety
    /// As for [`Self::upload`], for every row.
    pub unsafe fn copy_rows(&self, direction: Direction, rows: Rows) -> Result<()> {
        let rows =
            if rows.pitch == rows.width { Rows { width: rows.width * rows.count, count: 1, ..rows } } else { rows };
        // SAFETY: the caller's promise.
        self.transfer(direction, rows.width * rows.count, |queue| unsafe { queue.copy_rows(direction, rows) })
    }

    /// Copies within the device.
    ///
    /// # Safety
    /// As for [`Self::upload`].
    pub unsafe fn copy(&self, source: *mut u8, destination: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.run(|queue| unsafe { queue.copy(address(destination), address(source), bytes) })
    }

    /// # Safety
    /// The range must be valid, and nothing else may use it.
    pub unsafe fn zero(&self, device: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.run(|queue| unsafe { queue.zero(address(device), bytes) })
    }

    fn transfer(&self, direction: Direction, bytes: usize, work: impl FnOnce(&mut Queue) -> Result<()>) -> Result<()> {
        let _span = trace::span(Kind::Transfer { bytes, direction }, self.site);
        self.run(work)
    }

    fn run(&self, work: impl FnOnce(&mut Queue) -> Result<()>) -> Result<()> {
        let mut queue = self.device.queue()?;
        work(&mut queue)?;
        queue.finish()
    }
}

pub(super) fn address(device: *mut u8) -> u64 {
    device.expose_provenance() as u64
}
