//! Teams of threads: fork and join, the barrier, and what the threads agree on between two barriers.
#![doc = include_str!("README.md")]

mod barrier;
mod claim;
pub mod context;
mod crew;
mod critical;
mod fingerprint;
mod fork;
mod guest;
mod mailbox;
mod member;
#[cfg(all(test, loom))]
pub(crate) mod models;
mod seat;
#[cfg(all(test, not(loom)))]
mod tests;
mod tree;
mod wait;
mod workshare;

pub(crate) use barrier::Stop;
pub use claim::Tenure;
pub(crate) use claim::{Access, Claim, SharedTable};
pub(crate) use crew::dismiss_workers;
pub use critical::{Critical, CriticalName};
pub use fingerprint::Fingerprint;
pub use fork::{Fork, Request};
pub(crate) use guest::Session;
pub use member::{Enclosure, Member};
pub(crate) use seat::Seat;
pub(crate) use wait::{Patience, Sleeper};
pub use workshare::Progress;
