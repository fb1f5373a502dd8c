//! loom's models of how a loop's iterations are handed out. See `team::models`.

use super::{Flow, Job, Manner, ParallelFor, Policy, Slight, TeamLoop, Turn};
use crate::env::ScheduleKind::{Dynamic, Guided};
use crate::site::Site;
use crate::space::{Header, Source};
use crate::team::models::{Plain, check, region};
use crate::team::{Request, context};

static LOOP: Site = Site { directive: "loop", file: file!(), line: line!() };

const MANNER: Manner = Manner { site: &LOOP, tracked: false, covered: true, ordered: false, waits: false, grain: 0 };
const NOTHING: ((), ((), (), (), (), (), (), (), ()), Slight) = ((), ((), (), (), (), (), (), (), ()), Slight);
const STEALING: Policy = Policy { kind: Dynamic, chunk: 1, monotonic: false };

fn team(size: usize, policy: Policy) -> ParallelFor {
    ParallelFor { request: Request { size: Some(size), ..Request::default() }, policy }
}

fn below(end: usize) -> impl Source<Item = (i64, usize)> {
    Header::new(0..end).split(&LOOP)
}

fn count(runs: &Plain) -> Flow<()> {
    runs.add(1);
    Flow::Next
}

#[test]
fn each_iteration_runs_once() {
    let counter = Policy { monotonic: true, ..STEALING };
    let guided = Policy { kind: Guided, ..STEALING };
    for (threads, policy, preemptions) in [(2, STEALING, 2), (3, STEALING, 0), (2, counter, 2), (2, guided, 2)] {
        check(preemptions, move || {
            let runs = <[Plain; 6]>::default();
            let job = Job::<_, _, false> { manner: MANNER, env: NOTHING, clauses: () };
            job.run_shared(below(runs.len()), team(threads, policy), |_, (_, i), _, ()| count(&runs[i]));
            assert_eq!(runs.each_ref().map(Plain::get), [1; 6]);
        });
    }
}

#[test]
fn a_slot_is_clear_when_its_turn_comes_again() {
    check(1, || {
        let runs = <[Plain; 2]>::default();
        region(2, |member| {
            for _ in 0..3 {
                member.begin(&LOOP, false);
                let (job, source) =
                    (Job::<_, _, false> { manner: MANNER, env: NOTHING, clauses: () }, below(runs.len()));
                let driver = TeamLoop::new(member, &source, STEALING);
                job.run_own(source, driver, |_, (_, i), _, ()| count(&runs[i]));
                member.end(&LOOP, true);
            }
        });
        assert_eq!(runs.each_ref().map(Plain::get), [3; 2]);
    });
}

#[test]
fn the_lowest_iteration_that_leaves_gives_the_value() {
    check(3, || {
        let job = Job::<_, _, true> { manner: MANNER, env: NOTHING, clauses: () };
        let leave_after_one = |i| if i > 1 { Flow::Exit(i) } else { Flow::Next };
        let outcome = job.run_shared(below(4), team(2, STEALING), |_, (_, i), _, ()| leave_after_one(i));
        assert_eq!(outcome.exit, Some((2, 2)));
    });
}

#[test]
fn ordered_blocks_follow_each_other() {
    check(2, || {
        let passed = Plain::default();
        let job =
            Job::<_, _, false> { manner: Manner { ordered: true, waits: true, ..MANNER }, env: NOTHING, clauses: () };
        job.run_shared(below(3), team(2, STEALING), |_, (_, i), _, ()| {
            context::with(|member| {
                // SAFETY: the turn is dropped at the end of this closure.
                let _turn = unsafe { Turn::take(member, &LOOP) };
                assert_eq!(passed.get(), i);
                count(&passed)
            })
        });
    });
}
