//! Loops on a device, in the nested build. Neighbouring threads take neighbouring iterations, so that their accesses
//! coalesce, and no thread asks another for work: `dynamic` and `guided` deal their chunks in turn, as `static` does.

use std::ops::Range;

use super::dispatch::block;
use super::ordered::Turns;
use super::{Captures, Flow, Iteration, Job, Manner, Outcome, Policy, TeamsLoop, Worker};
use crate::data::Clause;
use crate::env::ScheduleKind;
use crate::inside::collective::Partials;
use crate::inside::{gpu, prologue};
use crate::space::Space;
use crate::team::{Member, Progress, device};

/// No thread gets this far, so positions below it can be added without overflow.
const FAR: u64 = 1 << 63;

/// Evenly spaced chunks. It must not be asked again once it has ended.
pub(super) struct Stripes {
    next: u64,
    end: u64,
    size: u64,
    stride: u64,
}

impl Stripes {
    /// The chunks of `size` that fall to number `me` of `all`.
    #[inline(always)]
    fn cyclic(iterations: Range<u64>, size: u64, me: u64, all: u64) -> Self {
        let next = iterations.start.saturating_add(me.saturating_mul(size));
        Self { next, end: iterations.end.min(FAR), size, stride: all.saturating_mul(size).min(FAR) }
    }

    /// The chunks that `policy` gives to number `me` of `all`. With a `grain`, it has no say.
    #[inline(always)]
    fn new(iterations: Range<u64>, policy: Policy, grain: u64, me: u64, all: u64) -> Self {
        match (grain, policy.chunk, policy.kind) {
            (0, 0, ScheduleKind::Static) => {
                let Range { start, end } = block(iterations.end - iterations.start, me, all);
                Self::cyclic(iterations.start + start..iterations.start + end, FAR, 0, 1)
            }
            (0, size, _) => Self::cyclic(iterations, size.max(1), me, all),
            _ => Self::cyclic(iterations, grain, me, all),
        }
    }
}

impl Iterator for Stripes {
    type Item = Range<u64>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<u64>> {
        // With no branch, LLVM sees that a chunk of one iteration needs no loop.
        let start = self.next;
        self.next = start.wrapping_add(self.stride);
        let size = if self.size == 1 { 1 } else { self.size.min(self.end.wrapping_sub(start)) };
        // SAFETY: a start that is returned is below `FAR`, and so is the size.
        (start < self.end).then(|| start..unsafe { start.unchecked_add(size) })
    }
}

/// One thread's chunks of a team's loop.
pub(super) struct Chunks<'a> {
    stripes: Stripes,
    turns: Option<&'a Turns<'a>>,
}

impl<'a> Chunks<'a> {
    #[inline(always)]
    pub(super) fn new(
        member: &Member,
        manner: &Manner,
        iterations: Range<u64>,
        policy: Policy,
        turns: Option<&'a Turns<'a>>,
    ) -> Self {
        let (me, all) = (member.number() as u64, member.size() as u64);
        Self { stripes: Stripes::new(iterations, policy, manner.grain, me, all), turns }
    }
}

impl Iterator for Chunks<'_> {
    type Item = Range<u64>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<u64>> {
        match self.turns {
            None => self.stripes.next(),
            Some(turns) => turns.next(|| self.stripes.next()),
        }
    }
}

/// Runs this thread's part of a combined loop. If the loop has a result, only the thread that has it returns, since
/// all that follows is the writing of it.
#[inline(always)]
pub(super) fn run_grid<E: Captures, C: Clause, S: Space, X, const STOPS: bool>(
    how: &TeamsLoop,
    job: &Job<E, C, STOPS>,
    space: &S,
    body: impl Fn(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
) -> Outcome<C::Partial, X> {
    // One that some other construct of a kernel calls has only the calling thread.
    let is_grid = device::in_prologue();
    if is_grid {
        prologue::measure(|| job.clauses.start());
    }
    let has_result = is_grid && size_of::<C::Partial>() != 0;
    let (partials, outcomes) = ((has_result && !STOPS).then(Partials::new), (is_grid && STOPS).then(Partials::new));

    let (team, thread, id) = if is_grid { (gpu::team(), gpu::thread(), gpu::grid_thread() as u32) } else { (0, 0, 0) };
    let teams = if is_grid && !how.league.serial { gpu::teams() } else { 1 };
    let threads = if is_grid && !how.team.request.serial { gpu::threads() } else { 1 };
    let is_idle = how.league.serial && team != 0 || how.team.request.serial && thread != 0;
    let (iterations, grain) = (0..if is_idle { 0 } else { space.count() }, job.manner.grain);
    let worker = Worker { id, thread };
    let outcome = device::as_grid_thread((team, teams), (thread, threads), |member| {
        let _enclosure = member.enclose(job.manner.site);
        let [team, teams, thread, threads] = [team as u64, teams as u64, thread as u64, threads as u64];
        // Without `dist_schedule`, the schedule deals to the whole grid at once.
        let is_flat = grain != 0 || how.distribution.kind == ScheduleKind::Auto;
        let (me, all) = if is_flat { (team * threads + thread, teams * threads) } else { (thread, threads) };
        let own = |part| Stripes::new(part, how.team.policy, grain, me, all);
        let mut parts = (!is_flat).then(|| Stripes::new(iterations.clone(), how.distribution, 0, team, teams));
        let mut stripes = own(if is_flat { iterations } else { 0..0 });
        let chunks = std::iter::from_fn(|| {
            if is_flat {
                return stripes.next();
            }
            loop {
                match stripes.next() {
                    None => stripes = own(parts.as_mut()?.next()?),
                    chunk => return chunk,
                }
            }
        });
        // SAFETY: the stripes give each iteration to one thread of the grid.
        unsafe { job.run_share(space, worker, &Progress::default(), chunks, super::inlined(&body)) }
    });

    // SAFETY: every thread of the grid comes here, once.
    let total = unsafe {
        match (partials, outcomes) {
            (Some(partials), _) => {
                partials.reduce_grid(outcome.partial, C::merge).map(|partial| Outcome { partial, exit: None })
            }
            (_, Some(outcomes)) => outcomes.reduce_grid(outcome, Outcome::merge::<C>),
            _ => Some(outcome),
        }
    };
    total.unwrap_or_else(|| gpu::exit())
}
