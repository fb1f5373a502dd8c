//! One launch: its grid, its control block, and what comes back.

use super::backend::{Code, Grid};
use super::control::{Cause, Control, GRANTS, Grant, OUTPUT_BYTES};
use super::error::{Error, Result};
use super::image::{Entry, Need};
use super::kernel::Key;
use super::queue::Queue;
use super::{output, report};
use crate::env;
use crate::site::Site;

/// Starts the key of a lock, which tells it from that of a static.
pub(super) const LOCK_PREFIX: char = '\u{1f}';
/// The memory for the tables of a kernel's nested constructs.
const ARENA_BYTES: usize = 256 << 20;
/// CUDA's limit on the blocks of a grid.
const MAX_TEAMS: usize = i32::MAX as usize;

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
        let threads = if is_combined || code.entry.needs(Need::Workers) {
            let asked = self.threads.or(limit).unwrap_or(code.default_threads);
            asked.min(limit.unwrap_or(asked)).clamp(1, code.max_threads)
        } else {
            1
        };
        let teams = self.teams.or_else(env::num_teams).unwrap_or_else(|| {
            let resident = code.resident_teams * code.default_threads / threads.max(code.default_threads);
            let each = if is_combined { threads as u64 } else { 1 };
            self.iterations.map_or(resident, |count| count.div_ceil(each).min(resident as u64) as usize)
        });
        Grid { teams: teams.clamp(1, MAX_TEAMS) as u32, threads: threads as u32 }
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
    code: &Code,
    shape: Shape,
    arguments: *const u8,
) -> Result<()> {
    let (device, entry, grid) = (queue.device(), code.entry, shape.grid(code));
    let mut control = Control::EMPTY;
    for (slot, key) in statics(entry) {
        control.slots[slot] = device.static_address(key).ok_or_else(|| Error::BadEntry {
            cause: format!("the region uses the static `{key}`, of which the device has no copy"),
        })?;
    }
    let buffer = |need, bytes| entry.needs(need).then(|| device.allocate(bytes)).transpose();
    let (printed, arena) = (buffer(Need::Output, OUTPUT_BYTES)?, buffer(Need::Arena, ARENA_BYTES)?);
    control.output = printed.as_ref().map_or(0, |buffer| buffer.address());
    (control.arena, control.arena_bytes) = arena.as_ref().map_or((0, 0), |arena| (arena.address(), ARENA_BYTES as u64));

    let mut granted = Vec::new();
    loop {
        // SAFETY: the caller's promise. The buffers outlive the call, which waits for the kernel.
        let stopped = unsafe { queue.run(code, grid, control, arguments) }?;
        if let Some(printed) = &printed {
            output::print(queue, site, printed)?;
        }
        let Some(report) = stopped else { return Ok(()) };
        if report.cause != Cause::Grant {
            return Err(Error::Panic(report::message(queue, site, &report)?));
        }
        if granted.len() == GRANTS {
            return Err(Error::Panic(format!("{site} checks or reduces more than {GRANTS} arrays; split the loop")));
        }
        let (key, bytes) = (report::number(&report, 0), report::number(&report, 1) as usize);
        let table = device.allocate(bytes)?;
        // SAFETY: the table is new, and lives until the kernel has ended.
        unsafe { queue.zero(table.address(), bytes) }?;
        control.grants[granted.len()] = Grant { key, address: table.address() };
        granted.push(table);
    }
}

/// Runs a region that has fallen back to the host, under its `thread_limit`.
pub fn run_on_host<R>(_shape: Shape, body: impl FnOnce() -> R) -> R {
    body()
}
