//! OpenMP's runtime routines, in the groups of its specification.
//!
//! Each carries its C name as a doc alias, from which rustc suggests the right name and rustdoc finds it.

mod affinity;
mod devices;
mod league;
mod memory;
mod process;
mod tasks;
mod team;
mod timing;

pub use affinity::*;
pub use devices::*;
pub use league::*;
pub use memory::*;
pub use process::*;
pub use tasks::*;
pub use team::*;
pub use timing::*;
