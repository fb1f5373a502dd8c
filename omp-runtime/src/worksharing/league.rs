//! Deals a loop to the teams of a league, each of which starts threads of its own.

use std::ops::Range;

use super::team_loop::Share;
use super::{Manner, ParallelFor, Policy};
use crate::env::ScheduleKind;
use crate::team::{Member, Progress};

/// A loop as a league sees it. On the host, all loops with one type of result then share the league's code.
pub(super) trait Distributed<R>: Sync {
    fn manner(&self) -> &Manner;

    fn count(&self) -> u64;

    /// The result of no iterations.
    fn nothing(&self) -> R;

    fn merge(&self) -> fn(&mut R, R);

    /// # Safety
    /// No one else runs those iterations, or has that number.
    unsafe fn fork_for(&self, how: ParallelFor, iterations: Range<u64>, team: usize) -> R;
}

/// Forks a team for each chunk that `leader` gets.
///
/// # Safety
/// The leaders of the league agree on the loop.
pub(super) unsafe fn distribute<R>(
    shared: &(impl Distributed<R> + ?Sized),
    leader: &Member,
    distribution: Policy,
    how: ParallelFor,
) -> R {
    let (policy, progress) = (Policy { kind: ScheduleKind::Static, ..distribution }, &Progress::default());
    let mut total = shared.nothing();
    let share = Share { member: leader, iterations: 0..shared.count(), policy, progress, slot: None };
    share.run(&Manner { grain: 0, ..*shared.manner() }, |chunks| {
        // SAFETY: each chunk goes to one leader.
        chunks.for_each(|chunk| shared.merge()(&mut total, unsafe { shared.fork_for(how, chunk, leader.number()) }));
    });
    total
}

/// Starts a league for the loop.
#[cfg(not(omp_device))]
#[inline(never)]
pub(super) fn run_league<R: Send>(shared: &dyn Distributed<R>, how: &super::TeamsLoop) -> R {
    // SAFETY: the fork is run at once, and its leaders share the loop.
    let outcome = unsafe {
        let lead = |leader: &Member| distribute(shared, leader, how.distribution, how.team);
        crate::team::Fork::teams(shared.manner().site, how.league, true).run(lead, shared.merge())
    };
    outcome.expect("a loop's body cannot cancel its region")
}
