//! The runtime that the directives of the `omp` crate expand to. Depend on `omp`, not on this crate.

pub mod device;
pub mod env;
pub mod mapping;
pub mod memory;
pub mod site;
pub mod trace;
