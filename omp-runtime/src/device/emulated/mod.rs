//! A device made of the host's cores, with memory of its own.

use std::alloc::{self, Layout};
use std::ptr;

use super::backend::{ALIGNMENT, Backend, Stream};
use super::error::{Error, Result};
use super::handle::Found;

pub(super) fn device() -> Found {
    Found {
        name: "emulated device".to_owned(),
        is_emulated: true,
        shares_host_memory: true,
        backend: Box::new(Emulated),
    }
}

struct Emulated;

impl Backend for Emulated {
    fn allocate(&self, bytes: usize) -> Result<u64> {
        let layout = Layout::from_size_align(bytes, ALIGNMENT).map_err(|_| Error::OutOfMemory { bytes })?;
        // SAFETY: the pool never asks for zero bytes.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() { Err(Error::OutOfMemory { bytes }) } else { Ok(start.expose_provenance() as u64) }
    }

    unsafe fn free(&self, address: u64, bytes: usize) {
        // SAFETY: `allocate` returned this address for this layout.
        unsafe { alloc::dealloc(pointer(address), Layout::from_size_align_unchecked(bytes, ALIGNMENT)) }
    }

    fn stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(Immediate))
    }
}

/// A stream that does its work at once.
struct Immediate;

fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Stream for Immediate {
    unsafe fn upload(&mut self, to: u64, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { ptr::copy(from, pointer(to), bytes) };
        Ok(())
    }

    unsafe fn download(&mut self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { ptr::copy(pointer(from), to, bytes) };
        Ok(())
    }

    unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { self.upload(to, pointer(from), bytes) }
    }

    unsafe fn zero(&mut self, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        unsafe { pointer(to).write_bytes(0, bytes) };
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}
