//! One device, whatever its kind.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::backend::{Backend, Code, Found};
use super::error::Result;
use super::image::{self, Identity};
use super::lane::Lane;
use super::pool::{Buffer, Pool};

/// A GPU or an emulated device.
pub struct Device {
    number: usize,
    name: String,
    is_emulated: bool,
    shares_host_memory: bool,
    pub(super) backend: &'static dyn Backend,
    pool: Pool,
    #[expect(clippy::vec_box, reason = "a queue takes its lane out, and moves only the pointer")]
    idle: Mutex<Vec<Box<Lane>>>,
    /// The lean and the full form, by the entry's number. Each is loaded when it is first used.
    code: Box<[[OnceLock<Code>; 2]]>,
    /// Whether the device can run the program's kernels.
    verdict: OnceLock<Result<()>>,
    statics: Mutex<BTreeMap<&'static str, u64>>,
}

impl Device {
    pub(super) fn new(number: usize, found: Found) -> Self {
        let Found { name, is_emulated, shares_host_memory, backend } = found;
        let backend = &*Box::leak(backend);
        Self {
            number,
            name,
            is_emulated,
            shares_host_memory,
            backend,
            pool: Pool::new(backend),
            idle: Mutex::default(),
            code: image::get()
                .map_or(&[][..], |image| image.entries.items())
                .iter()
                .map(|_| Default::default())
                .collect(),
            verdict: OnceLock::new(),
            statics: Mutex::default(),
        }
    }

    /// The number that a `device` clause gives.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The name to show to a user.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the host's cores stand in for a GPU.
    pub fn is_emulated(&self) -> bool {
        self.is_emulated
    }

    /// Whether kernels can use any host address, as `unified_shared_memory` requires.
    pub fn shares_host_memory(&self) -> bool {
        self.shares_host_memory
    }

    /// Device memory with undefined contents, aligned to [`ALIGNMENT`](super::ALIGNMENT).
    pub fn allocate(&'static self, bytes: usize) -> Result<Buffer> {
        self.pool.allocate(bytes)
    }

    /// Frees the memory that is kept for reuse.
    pub fn release_spare_memory(&self) {
        self.pool.release_all();
    }

    /// A lane that no other thread is using.
    pub(super) fn take_lane(&self) -> Result<Box<Lane>> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        idle.map_or_else(|| self.backend.stream().map(Lane::new), Ok)
    }

    pub(super) fn give_back(&self, lane: Box<Lane>) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(lane);
    }

    /// Whether the program has kernels that this device can run.
    pub fn check_code(&self) -> Result<()> {
        self.verdict.get_or_init(|| self.backend.accepts(image::get()?)).clone()
    }

    /// The kernel's full form if that is asked for, or ever was, and else its lean one.
    pub(super) fn load(&self, kernel: &Identity, is_full: bool) -> Result<&Code> {
        let (number, entry) = image::get()?.find(kernel)?;
        let [lean, full] = &self.code[number];
        let (code, entry) = if is_full || full.get().is_some() { (full, entry.full()) } else { (lean, entry) };
        if let Some(code) = code.get() {
            return Ok(code);
        }
        self.check_code()?;
        let loaded = self.backend.load(entry)?;
        Ok(code.get_or_init(|| loaded))
    }

    /// Sets what `static_address` gives for `key` in later kernels.
    pub fn bind_static(&self, key: &'static str, address: u64) {
        self.statics.lock().unwrap_or_else(PoisonError::into_inner).insert(key, address);
    }

    pub(super) fn static_address(&self, key: &str) -> Option<u64> {
        self.statics.lock().unwrap_or_else(PoisonError::into_inner).get(key).copied()
    }
}
