//! The middle stage: which outer places a construct writes, and under which right.
//!
//! It sees syntax only, so it merely chooses wrappers. The runtime's `sharing` module says why that is enough.

pub mod accumulation;
pub mod atomic;
pub mod bindings;
pub mod enclosing;
pub mod expressions;
pub mod formulas;
pub mod macro_writes;
pub mod methods;
pub mod parts;
pub mod polynomial;
pub mod reach;
pub mod rights;
pub mod scan;
pub mod search;
pub mod subscripts;
pub mod sweeps;
pub mod uses;
pub mod width;
