//! Devices, and the kernels that run on them.

mod backend;
#[cfg(all(feature = "cuda", not(omp_device)))]
mod cuda;
mod emulated;
mod error;
mod handle;
mod list;
mod pool;
mod queue;

pub use backend::ALIGNMENT;
pub use error::{Error, Result};
pub use handle::Device;
pub use list::{all, count, describe, get, note_fallback};
pub use pool::Buffer;
pub use queue::Queue;
