//! The host constructs: regions, loops and the other ways to share work in a team.
//!
//! A loop directive becomes a [`Job`], which knows what to do with a chunk of iterations, and a [`Driver`], which
//! decides who runs which chunk.

mod cancel;
#[cfg(omp_device)]
mod device;
mod dispatch;
mod doacross;
mod exit;
mod forking;
mod job;
#[cfg(all(test, loom))]
mod models;
mod ordered;
mod region;
mod schedule;
mod single;
mod team_loop;
#[cfg_attr(any(omp_device, not(target_arch = "x86_64")), expect(dead_code))]
mod width;

pub use cancel::{cancel_region, cancellation_is_on};
pub use doacross::{Posting, Wavefront};
pub use exit::{Flow, FromResidual, Try};
pub use forking::{DistributeParallelFor, ParallelFor, Simd, TeamsLoop};
pub(crate) use job::inlined;
pub use job::{Driver, Iteration, Job, Manner, Outcome, Worker};
pub use ordered::Turn;
pub use region::{Outlived, Region, Team, region};
pub use schedule::{Policy, positive};
pub use single::{broadcast, elect};
pub use team_loop::{Conclusion, TeamLoop};
