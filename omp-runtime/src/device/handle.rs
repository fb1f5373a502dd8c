//! One device, whatever its kind.

use std::sync::{Mutex, PoisonError};

use super::backend::{Backend, Stream};
use super::error::Result;
use super::pool::{Buffer, Pool};
use super::queue::Queue;

/// What a back end says of a device that it found.
pub(super) struct Found {
    pub name: String,
    pub is_emulated: bool,
    pub shares_host_memory: bool,
    pub backend: Box<dyn Backend>,
}

/// A GPU or an emulated device.
pub struct Device {
    number: usize,
    name: String,
    is_emulated: bool,
    shares_host_memory: bool,
    backend: &'static dyn Backend,
    pool: Pool,
    idle: Mutex<Vec<Box<dyn Stream>>>,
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

    /// A queue that no other thread is using.
    pub fn queue(&'static self) -> Result<Queue> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let stream = idle.map_or_else(|| self.backend.stream(), Ok)?;
        Ok(Queue::new(self, stream))
    }

    pub(super) fn give_back(&self, stream: Box<dyn Stream>) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(stream);
    }
}
