//! Runs the tasks of a team on its threads. The constructs that create them are in [`crate::task`].
#![doc = include_str!("README.md")]

pub(crate) mod deque;
pub(crate) mod family;
pub(crate) mod gate;
pub(crate) mod group;
pub(crate) mod help;
pub(crate) mod job;
pub(crate) mod local;
pub(crate) mod node;
pub(crate) mod pace;
pub(crate) mod pool;
