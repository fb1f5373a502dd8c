//! Explicit tasks, on the threads of the team that creates them.
#![doc = include_str!("README.md")]

mod accumulator;
mod capture;
mod clauses;
mod depend;
mod deque;
mod event;
mod family;
mod group;
mod guarded;
mod help;
mod job;
mod local;
#[cfg(all(test, loom))]
mod models;
mod pace;
mod pool;
mod scope;
mod slot;
mod taskloop;

pub use accumulator::Accumulator;
pub use capture::{Carried, Ended, Length, clone_of, default_like, once, run_to_end, start_of, token};
pub use clauses::Clauses;
pub use depend::{Container, Holding, Ledger, Lend, Loan, Loans, Measure, Part, Project, Split, View, wait_for};
pub use event::Event;
pub use family::taskwait;
pub use group::{Group, GroupGuard, cancel, is_cancelled};
pub use guarded::{GuardExclusive, GuardShared, Guarded};
pub use help::taskyield;
pub(crate) use help::{Reach, Worker};
pub(crate) use local::Local;
pub use local::undeferred;
pub(crate) use pool::Pool;
pub use scope::{Scope, ScopeGuard};
pub use slot::{Slot, SlotGuard};
pub use taskloop::{Division, Taskloop};
