//! Device memory that is kept for reuse, since a driver's allocation takes far longer than a launch.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::backend::{ALIGNMENT, Backend};
use super::error::{Error, Result};

/// The free blocks of one device, by size.
pub(super) struct Pool {
    backend: &'static dyn Backend,
    free: Mutex<Free>,
}

#[derive(Default)]
struct Free {
    blocks: BTreeMap<usize, Vec<u64>>,
    bytes: usize,
}

/// Past this many idle bytes, a request that finds no block empties the pool, so that other libraries can allocate.
const IDLE_LIMIT: usize = 1 << 30;

impl Pool {
    pub(super) fn new(backend: &'static dyn Backend) -> Self {
        Self { backend, free: Mutex::default() }
    }

    pub(super) fn allocate(&'static self, bytes: usize) -> Result<Buffer> {
        let capacity = size_class(bytes).ok_or(Error::OutOfMemory { bytes })?;
        let mut free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let address = if let Some(address) = free.blocks.get_mut(&capacity).and_then(Vec::pop) {
            free.bytes -= capacity;
            address
        } else {
            if free.bytes > IDLE_LIMIT {
                self.release(&mut free);
            }
            self.backend.allocate(capacity).or_else(|_| {
                self.release(&mut free);
                self.backend.allocate(capacity).map_err(|error| match error {
                    Error::OutOfMemory { .. } => Error::OutOfMemory { bytes },
                    other => other,
                })
            })?
        };
        Ok(Buffer { pool: self, address, bytes, capacity })
    }

    pub(super) fn release_all(&self) {
        self.release(&mut self.free.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn release(&self, free: &mut Free) {
        for (capacity, addresses) in std::mem::take(free).blocks {
            for address in addresses {
                // SAFETY: a block is in the pool only after its buffer, and so its work, has ended.
                unsafe { self.backend.free(address, capacity) };
            }
        }
    }
}

/// Rounds up to one of 16 sizes in each power of two, which wastes at most a sixteenth.
fn size_class(bytes: usize) -> Option<usize> {
    let bytes = bytes.max(1);
    bytes.checked_next_multiple_of(((1 << bytes.ilog2()) / 16).max(ALIGNMENT))
}

/// Device memory that goes back to its pool when dropped. The work that uses it must have finished by then.
pub struct Buffer {
    pool: &'static Pool,
    address: u64,
    bytes: usize,
    capacity: usize,
}

impl Buffer {
    /// The device's address of the first byte.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The size that was asked for.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl std::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes at {:#x}", self.bytes, self.address)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let mut free = self.pool.free.lock().unwrap_or_else(PoisonError::into_inner);
        free.blocks.entry(self.capacity).or_default().push(self.address);
        free.bytes += self.capacity;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_classes_fit_and_waste_little() {
        for bytes in [0, 1, 256, 257, 4097, 1_000_000, (1 << 33) + 1] {
            let capacity = size_class(bytes).unwrap();
            assert!(capacity >= bytes && capacity <= bytes + (bytes / 16).max(ALIGNMENT), "{bytes}: {capacity}");
        }
        assert_eq!(size_class(usize::MAX), None);
    }
}
