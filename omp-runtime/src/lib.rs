//! The runtime that the directives of the `omp` crate expand to. Depend on `omp`, not on this crate.
//!
//! Nothing here is a stable interface. Each module uses only those that come before it in this list:
//!
//! | Modules | Job |
//! |---|---|
//! | `site`, `sync`, `cache`, `stderr`, `trace` | Where a directive stands, the loom shim, cache hints, warnings, and the timeline. |
//! | `control`, `inside` | What a kernel shares with its host, and the primitives that it runs on. |
//! | `fault`, `memory`, `env`, `global`, `atomic` | Messages, allocators, the `OMP_*` variables, statics and atomics. |
//! | `team` | Threads, barriers, and the scheduler that runs tasks while they wait. |
//! | `space`, `data`, `sharing` | What a loop runs over, its private copies, and its rights. |
//! | `worksharing`, `task`, `threadprivate`, `lock` | The host's constructs. |
//! | `device`, `mapping` | Launching kernels, and their data. |
//! | `routines` | OpenMP's routines. |
//!
//! The one call upwards is from `env`, which asks `device` for its part of `OMP_DISPLAY_ENV=verbose`.

// Rustdoc lists what users get under `omp`. The lints still ask for documentation here.
#![cfg_attr(doc, doc(hidden))]

pub mod atomic;
mod cache;
mod control;
pub mod data;
pub mod device;
pub mod env;
pub mod fault;
pub mod global;
#[cfg(omp_device)]
mod inside;
pub mod lock;
pub mod mapping;
pub mod memory;
pub mod routines;
pub mod sharing;
pub mod site;
pub mod space;
mod stderr;
mod sync;
pub mod task;
pub mod team;
pub mod threadprivate;
pub mod trace;
pub mod worksharing;
