//! One launch: its grid, its control block, and what comes back.

use bytemuck::Zeroable;

use super::backend::{Code, Grid};
use super::error::{Error, Result};
use super::handle::Device;
use super::image::{Entry, Identity, Key, Need};
use super::pool::Buffer;
use super::queue::Queue;
use super::{output, report};
use crate::control::{Cause, Control, GRANTS, Grant, HEAP_BYTES, OUTPUT_BYTES};
use crate::env;
use crate::site::Site;
use crate::team::context;

/// Starts the key of a lock, which tells it from that of a static.
pub(super) const LOCK_PREFIX: char = '\u{1f}';
/// With more, the numbers that the sharing checks give the threads would not fit their 30 bits.
const MAX_TEAMS: usize = 1 << 18;

/// What the clauses of a region say of its grid.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// `num_teams`. A region without `teams` has one.
    pub teams: Option<usize>,
    /// `thread_limit`.
    pub thread_limit: Option<usize>,
    /// `num_threads` of a combined loop.
    pub threads: Option<usize>,
    /// How many iterations the teams share, if the host can tell. It is only a hint.
    pub iterations: Option<u64>,
}

impl Shape {
    /// At most as many teams as the device holds at once, since each strides through the loop.
    fn grid(self, code: &Code) -> Grid {
        let is_combined = code.entry.needs(Need::Combined);
        let limit = self.thread_limit.or_else(env::teams_thread_limit);
        let threads = match code.entry.threads {
            0 if is_combined || code.entry.needs(Need::Workers) => {
                let asked = self.threads.or(limit).unwrap_or(code.default_threads);
                asked.min(limit.unwrap_or(asked)).clamp(1, code.max_threads)
            }
            fixed => fixed.max(1),
        };
        let teams = self.teams.or_else(env::num_teams).unwrap_or_else(|| {
            let resident = code.resident_teams * code.default_threads / threads.max(code.default_threads);
            let each = if is_combined { threads as u64 } else { 1 };
            self.iterations.map_or(resident, |count| count.div_ceil(each).min(resident as u64) as usize)
        });
        Grid { teams: teams.clamp(1, MAX_TEAMS) as u32, threads: threads as u32 }
    }
}

impl Grid {
    /// The part of the grid whose threads can each have `bytes` of the heap, and leave half of it for later.
    fn within_heap(self, heap: u64, bytes: u64) -> Self {
        let most = u32::try_from(heap / 2 / bytes.max(1)).unwrap_or(u32::MAX).max(1);
        let threads = self.threads.min(most);
        Self { teams: self.teams.min(most / threads), threads }
    }
}

/// The slot and the key of each static that a kernel uses.
pub(super) fn statics(entry: &Entry) -> impl Iterator<Item = (usize, Key)> + use<> {
    entry.slots.items().iter().map(|key| key.text()).enumerate().filter(|(_, key)| !key.starts_with(LOCK_PREFIX))
}

/// # Safety
/// The kernel is sound with these arguments.
pub(super) unsafe fn run(
    queue: &mut Queue,
    site: &Site,
    kernel: &Identity,
    shape: Shape,
    arguments: *const u8,
) -> Result<()> {
    let device = queue.device();
    // SAFETY: the caller's promise holds for both forms.
    unsafe {
        if !attempt(queue, site, device.load(kernel, false)?, shape, arguments)? {
            attempt(queue, site, device.load(kernel, true)?, shape, arguments)?;
        }
    }
    Ok(())
}

/// Launches the code until it has all that it asks for. It is false if the code is too lean for this loop.
unsafe fn attempt(queue: &mut Queue, site: &Site, code: &Code, shape: Shape, arguments: *const u8) -> Result<bool> {
    let (device, entry, mut grid) = (queue.device(), code.entry, shape.grid(code));
    let mut control = Control { device: device.number() as u32, ..Control::zeroed() };
    for (slot, key) in statics(entry) {
        control.slots[slot] = device.static_address(key).ok_or_else(|| Error::BadEntry {
            cause: format!("the region uses the static `{key}`, of which the device has no copy"),
        })?;
    }
    let printed = entry.needs(Need::Output).then(|| device.allocate(OUTPUT_BYTES)).transpose()?;
    let heap = entry.needs(Need::Heap).then(|| allocate_heap(device, HEAP_BYTES)).transpose()?;
    control.heap_bytes = heap.as_ref().map_or(0, |heap| heap.bytes() as u64);
    [control.output, control.heap] = [&printed, &heap].map(|buffer| buffer.as_ref().map_or(0, Buffer::address));
    control.is_measuring = (heap.is_some() && entry.needs(Need::Combined)).into();

    let mut granted = Vec::new();
    loop {
        let now = if control.is_measuring == 0 { grid } else { Grid { teams: 1, threads: 1 } };
        // SAFETY: the caller's promise. The buffers outlive the call, which waits for the kernel.
        let stopped = unsafe { queue.run(code, now, control, arguments) }?;
        if let Some(printed) = &printed {
            output::print(queue, site, printed)?;
        }
        let Some(report) = stopped else { return Ok(true) };
        match report.cause {
            Cause::Lean => return Ok(false),
            Cause::Measured => {
                (grid, control.is_measuring) = (grid.within_heap(control.heap_bytes, report::number(&report, 0)), 0)
            }
            Cause::Grant if granted.len() == GRANTS => {
                return Err(Error::Panic(format!("{site} checks more than {GRANTS} arrays; split the loop")));
            }
            Cause::Grant => {
                let (key, bytes) = (report::number(&report, 0), report::number(&report, 1) as usize);
                let table = device.allocate(bytes)?;
                // SAFETY: the table is new, and lives until the kernel has ended.
                unsafe { queue.zero(table.address(), bytes) }?;
                control.grants[granted.len()] = Grant { key, address: table.address() };
                granted.push(table);
            }
            _ => return Err(Error::Panic(report::message(queue, site, &report)?)),
        }
    }
}

/// A heap of `bytes`, or a smaller one if the program's data leaves no room for that.
fn allocate_heap(device: &'static Device, bytes: usize) -> Result<Buffer> {
    match device.allocate(bytes) {
        Err(Error::OutOfMemory { .. }) if bytes > 1 << 16 => allocate_heap(device, bytes / 4),
        result => result,
    }
}

/// Runs a region that has fallen back to the host. As on a device, it starts outside all other regions.
pub fn run_on_host<R>(shape: Shape, body: impl FnOnce() -> R) -> R {
    context::afresh(shape.thread_limit, body)
}

/// Starts a region whose `thread_limit` looks like a constant, so that its kernel can be built for teams of that size.
#[inline(always)]
pub fn fix_threads(#[cfg_attr(not(omp_device), expect(unused_variables))] threads: usize) {
    #[cfg(omp_device)]
    crate::inside::gpu::fix_threads(threads);
}
