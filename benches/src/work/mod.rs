//! The Rust sides of the rows. The twins in `c/` follow them function by function.
// Worksharing loops are written over indices, as they are in C and Fortran.
#![allow(clippy::needless_range_loop)]

pub mod checks;
mod data;
pub mod loops;
pub mod npb;
pub mod overheads;
pub mod tasks;
