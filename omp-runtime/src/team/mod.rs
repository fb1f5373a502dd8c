//! Teams of threads: fork and join, the barrier, and what the threads agree on between two barriers.
#![doc = include_str!("README.md")]

mod barrier;
mod claim;
pub mod context;
mod crew;
#[cfg(not(omp_device))]
mod critical;
#[cfg(omp_device)]
pub(crate) mod device;
mod fingerprint;
mod fork;
mod guest;
mod job;
mod mailbox;
mod member;
#[cfg(all(test, loom))]
pub(crate) mod models;
mod region;
pub(crate) mod scheduler;
mod seat;
mod stop;
mod tenure;
#[cfg(all(test, not(loom)))]
mod tests;
mod tree;
mod wait;
mod workshare;

pub(crate) use claim::{Access, Claim};
pub(crate) use crew::dismiss_workers;
#[cfg(not(omp_device))]
pub use critical::{Critical, CriticalName};
#[cfg(omp_device)]
pub use device::{Critical, CriticalName, Fork};
pub use fingerprint::Fingerprint;
#[cfg(not(omp_device))]
pub use fork::Fork;
pub use fork::Request;
pub(crate) use guest::Session;
#[cfg(not(omp_device))]
pub(crate) use job::Warm;
pub use member::{Enclosure, Member};
pub(crate) use seat::Seat;
pub(crate) use stop::Stop;
pub(crate) use tenure::SharedTable;
pub use tenure::Tenure;
pub(crate) use wait::{Patience, Sleeper};
pub use workshare::Progress;
