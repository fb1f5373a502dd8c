//! Devices, and the kernels that run on them.

mod backend;
#[cfg(all(feature = "cuda", not(omp_device)))]
mod cuda;
mod emulated;
mod error;
mod handle;
mod image;
mod kernel;
mod lane;
mod launch;
mod list;
mod output;
mod pool;
mod queue;
mod report;
#[cfg(omp_device)]
mod start;

pub use backend::{ALIGNMENT, Rows};
pub use error::{Error, Result};
pub use handle::Device;
pub use image::{Key, requirements};
pub use kernel::{Kernel, Launch};
pub use launch::{Shape, fix_threads, run_on_host};
pub use list::{all, count, describe, get, note_fallback};
pub use pool::Buffer;
pub use queue::Queue;
#[cfg(omp_device)]
pub use start::{device_number, static_address};
