//! The clauses of the loops that start their own threads.

use super::schedule::Policy;
use crate::team::Request;

/// `parallel_for`.
#[derive(Clone, Copy)]
pub struct ParallelFor {
    /// The clauses of `parallel`.
    pub request: Request,
    /// The schedule.
    pub policy: Policy,
}

/// `teams_distribute_parallel_for` and `teams_loop`.
pub struct TeamsLoop {
    /// The clauses of `teams`.
    pub league: Request,
    /// `dist_schedule`.
    pub distribution: Policy,
    /// What each team does with a chunk.
    pub team: ParallelFor,
}
