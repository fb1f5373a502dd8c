//! Explicit tasks, what they borrow and what they wait for. `team::scheduler` runs them.

mod accumulator;
mod capture;
mod clauses;
mod depend;
mod event;
mod guarded;
#[cfg(all(test, loom))]
mod models;
mod scope;
mod slot;
mod taskloop;

pub use accumulator::Accumulator;
pub use capture::{Carried, Ended, Length, clone_of, default_like, once, run_to_end, start_of, token};
pub use clauses::Clauses;
pub use depend::{Container, Holding, Ledger, Lend, Loan, Loans, Measure, Part, Project, Split, View, wait_for};
pub use event::Event;
pub use guarded::{GuardExclusive, GuardShared, Guarded};
pub use scope::{Scope, ScopeGuard};
pub use slot::{Slot, SlotGuard};
pub use taskloop::{Division, Taskloop};

pub use crate::team::scheduler::family::taskwait;
pub use crate::team::scheduler::group::{Group, GroupGuard, cancel, is_cancelled};
pub use crate::team::scheduler::help::taskyield;
pub use crate::team::scheduler::local::undeferred;
