//! The code that the examples share with each other, with their tests and with the benchmarks.
#![forbid(unsafe_code)]
// Worksharing loops are written over indices, as they are in C and Fortran.
#![allow(clippy::needless_range_loop)]

pub mod cholesky;
pub mod console;
pub mod npb;
