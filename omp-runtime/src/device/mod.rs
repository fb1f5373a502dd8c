//! Devices, and the kernels that run on them.

mod backend;
pub(crate) mod control;
#[cfg(all(feature = "cuda", not(omp_device)))]
mod cuda;
mod emulated;
mod error;
mod handle;
mod image;
#[cfg(omp_device)]
pub mod inside;
mod kernel;
mod launch;
mod list;
mod output;
mod pool;
mod queue;
mod report;

pub use backend::{ALIGNMENT, Rows};
pub use error::{Error, Result};
pub use handle::Device;
#[cfg(omp_device)]
pub use inside::static_address;
pub use kernel::{Kernel, Key, Launch};
pub use launch::{Shape, run_on_host};
pub use list::{all, count, describe, get, note_fallback};
pub use pool::Buffer;
pub use queue::Queue;
