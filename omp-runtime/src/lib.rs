//! The runtime that the directives of the `omp` crate expand to. Depend on `omp`, not on this crate.

pub mod atomic;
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
