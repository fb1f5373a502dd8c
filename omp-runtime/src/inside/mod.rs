//! The runtime that kernels are linked with. It exists only in the nested build, and uses no heap and no `std`.
//!
//! omp-codegen finds the `no_mangle` functions by name, and supplies the functions that [`gpu`] declares.

pub mod collective;
pub mod fork;
pub mod gpu;
mod heap;
pub mod lock;
mod math;
mod panic;
mod print;
pub mod prologue;

pub use panic::report;
