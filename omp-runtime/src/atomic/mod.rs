//! Atomic operations on plain variables.
//!
//! A construct that grants the atomic right makes a [`Spot`] for the shared place. An `atomic` directive narrows it
//! to one [`Atom`], and operates on that. Only `core` is used, so the same code runs on devices.

mod atom;
mod default_order;
mod elements;
mod operations;
mod spot;

pub use core::sync::atomic::{Ordering, fence};

pub use atom::{Atom, Instruction, Operand};
pub use default_order::{DefaultOrder, Orders};
pub use elements::Elements;
pub use operations::{Change, same_function};
pub use spot::{Direct, Spot};
