//! The host constructs: regions, loops and the other ways to share work in a team.
//!
//! A loop directive becomes a [`Job`], which knows what to do with a chunk of iterations, and a [`Driver`], which
//! decides who runs which chunk.

#[cfg(not(omp_device))]
mod balance;
mod cancel;
mod captures;
mod chunks;
mod combined;
mod copies;
#[cfg(omp_device)]
mod device;
mod dispatch;
mod forking;
mod job;
mod league;
#[cfg(all(test, loom))]
mod models;
mod ordered;
#[cfg(not(omp_device))]
mod prebuilt;
mod region;
mod schedule;
mod single;
mod team_loop;
#[cfg_attr(any(omp_device, not(target_arch = "x86_64")), expect(dead_code))]
mod width;

pub use cancel::{cancel_region, cancellation_is_on};
pub use captures::Captures;
pub use combined::{ParallelFor, TeamsLoop};
pub(crate) use copies::inlined;
pub use forking::{DistributeParallelFor, Simd};
pub use job::{Driver, Job, Manner, Outcome};
pub use ordered::Turn;
#[cfg(not(omp_device))]
pub use prebuilt::prebuilt;
pub use region::{Outlived, Region, Team, region};
pub use schedule::{Policy, positive};
pub use single::{broadcast, elect};
pub use team_loop::{Conclusion, TeamLoop};
pub use width::{Computing, Slight, Streaming};

pub use crate::space::{Flow, Iteration, Try, Worker};
