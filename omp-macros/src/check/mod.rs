//! The rules that hold whatever a directive expands to.

pub mod c_routines;
pub mod combinations;
pub mod lists;
pub mod nesting;
