//! A device made of the host's cores, with memory of its own.

cfg_select! {
    // Only these hosts build kernels.
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"), not(omp_device)) => {
        mod team;
        pub(super) use team::emulator;
        use team::run_grid;
    }
    _ => {
        pub(super) fn emulator() -> u64 {
            0
        }

        unsafe fn run_grid(_: &'static Entry, _: Grid, _: u64, _: *const u8) -> Result<(), String> {
            Err("this host has no emulator".to_owned())
        }
    }
}

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};

use super::backend::{ALIGNMENT, Backend, Code, Found, Grid, Rows, Stream};
use super::error::{Error, Result};
use super::image::{Entry, Image};
use crate::control::Report;
use crate::trace::Direction;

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

    fn report(&self) -> Result<(NonNull<Report>, u64)> {
        let report = NonNull::from(Box::leak(Box::<Report>::new_zeroed())).cast::<Report>();
        Ok((report, report.expose_provenance().get() as u64))
    }

    fn accepts(&self, _image: &Image) -> Result<()> {
        Ok(())
    }

    fn load(&self, entry: &'static Entry) -> Result<Code> {
        // Several teams of several warps, so that a region which counts on there being one goes wrong here too.
        let resident_teams = crate::env::settings().num_procs.max(4);
        Ok(Code { entry, handle: 0, default_threads: 64, max_threads: 1024, resident_teams })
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

    unsafe fn copy_rows(&mut self, direction: Direction, rows: Rows) -> Result<()> {
        // SAFETY: the caller vouches for every row.
        unsafe { rows.copy_each(self, direction) }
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

    unsafe fn launch(&mut self, code: &Code, grid: Grid, control: u64, arguments: *const u8) -> Result<()> {
        // SAFETY: the caller vouches for the kernel.
        let result = unsafe { run_grid(code.entry, grid, control, arguments) };
        result.map_err(|message| Error::Driver { action: "run a kernel", message })
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}
