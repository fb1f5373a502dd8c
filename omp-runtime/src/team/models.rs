//! Models of the protocols, which loom runs under every interleaving with a bounded number of preemptions.
//!
//! Run them with `RUSTFLAGS="--cfg loom" cargo test --release -p omp-runtime --lib models`. loom fails a model on a
//! data race in a [`Plain`], on a deadlock, which is what a lost wake-up becomes, and on a leaked `Arc`.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::claim::{Access, Claim};
use super::tenure::{SharedTable, Tenure};
use super::wait::{Patience, Sleeper};
use super::{Fork, Member, Request, Stop, dismiss_workers};
use crate::site::Site;
use crate::sync::atomic::{AtomicBool, Ordering};
use crate::sync::{Arc, UnsafeCell};

static FIRST: Site = Site { directive: "first", file: file!(), line: line!() };
static SECOND: Site = Site { directive: "second", file: file!(), line: line!() };

/// A variable with no synchronisation of its own.
#[derive(Default)]
pub(crate) struct Plain(UnsafeCell<usize>);

// SAFETY: loom runs one thread at a time, and stops the model before an access that would race.
unsafe impl Sync for Plain {}

impl Plain {
    pub(crate) fn get(&self) -> usize {
        // SAFETY: as for `Sync`.
        self.0.with(|value| unsafe { *value })
    }

    pub(crate) fn add(&self, amount: usize) {
        // SAFETY: as for `Sync`.
        self.0.with_mut(|value| unsafe { *value += amount });
    }
}

/// Explores `model` with up to `preemptions` preemptions, or as many as `LOOM_MAX_PREEMPTIONS` says.
pub(crate) fn check(preemptions: usize, model: impl Fn() + Copy + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.max_branches = 20_000;
    builder.check(move || {
        model();
        dismiss_workers();
    });
}

/// Runs `body` on a team of `size`, and appends the results.
pub(crate) fn region<R: Send>(size: usize, body: impl Fn(&Member) -> R + Sync) -> Option<Vec<R>> {
    // SAFETY: the fork is run at once.
    let fork = unsafe { Fork::parallel(&FIRST, Request { size: Some(size), ..Request::default() }) };
    fork.run(|member| vec![body(member)], |all, more| all.extend(more))
}

/// The message with which `code` panics.
fn refusal<R>(code: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(code)).err().expect("the region must panic");
    *payload.downcast().expect("a fault is text")
}

#[test]
fn a_sleeper_misses_no_wake_up() {
    check(usize::from(u8::MAX), || {
        let shared = Arc::new((Sleeper::default(), [AtomicBool::new(false), AtomicBool::new(false)]));
        let waker = shared.clone();
        loom::thread::spawn(move || {
            for flag in &waker.1 {
                flag.store(true, Ordering::Relaxed);
                waker.0.wake();
            }
        });
        for flag in &shared.1 {
            shared.0.wait(Patience::NONE, || flag.load(Ordering::Relaxed));
        }
    });
}

#[test]
fn fork_and_join_order_the_region_with_its_caller() {
    check(2, || {
        let (input, outputs) = (Plain::default(), <[Plain; 3]>::default());
        input.add(10);
        let numbers = region(3, |member| {
            outputs[member.number()].add(input.get() + member.number());
            member.number()
        });
        input.add(1);
        assert_eq!(numbers, Some(vec![0, 1, 2]));
        assert_eq!(outputs.each_ref().map(Plain::get), [10, 11, 12]);
    });
}

#[test]
fn a_crew_serves_region_after_region() {
    check(3, || {
        let turns = Plain::default();
        for writer in [1, 0] {
            region(2, |member| (member.number() == writer).then(|| turns.add(1)));
        }
        assert_eq!(turns.get(), 2);
    });
}

#[test]
fn a_worker_may_sit_a_region_out() {
    check(1, || {
        for size in [3, 2, 3] {
            assert_eq!(region(size, Member::number), Some((0..size).collect()));
        }
    });
}

#[test]
fn a_barrier_orders_all_before_it_with_all_after() {
    for (size, preemptions) in [(2, 3), (3, 1)] {
        check(preemptions, move || {
            let slots = <[Plain; 3]>::default();
            region(size, |member| {
                let (mine, next) = (&slots[member.number()], &slots[(member.number() + 1) % size]);
                mine.add(1);
                member.barrier(&FIRST);
                assert_eq!(next.get(), 1);
                member.barrier(&SECOND);
                mine.add(1);
            });
        });
    }
}

#[test]
fn every_thread_reads_each_total() {
    check(2, || {
        let totals = region(2, |member| {
            // SAFETY: the values borrow nothing.
            [1, 10, 100].map(|scale| unsafe {
                member.all_reduce(&FIRST, scale * (member.number() + 1), |a, b| *a += b, |sum| sum, |&sum| sum)
            })
        });
        assert_eq!(totals, Some(vec![[3, 30, 300]; 2]));
    });
}

#[test]
fn one_thread_wins_each_single() {
    check(3, || {
        let runs = <[Plain; 2]>::default();
        region(2, |member| runs.iter().filter(|_| member.elect(true)).for_each(|runs| runs.add(1)));
        assert_eq!(runs.each_ref().map(Plain::get), [1, 1]);
    });
}

#[test]
fn a_panic_frees_the_barrier_and_spares_the_crew() {
    for culprit in 0..2 {
        check(2, move || {
            let message = refusal(|| {
                region(2, |member| {
                    if member.number() == culprit {
                        resume_unwind(Box::new(String::from("lost")));
                    }
                    member.barrier(&FIRST);
                })
            });
            assert_eq!(message, "lost");
            assert_eq!(region(2, |member| member.barrier(&FIRST)), Some(vec![(); 2]));
        });
    }
}

#[test]
fn a_cancelled_region_drops_each_partial_result_once() {
    for canceller in 0..3 {
        check(1, move || {
            let token = Arc::new(());
            let result = region(3, |member| {
                if member.number() == canceller {
                    member.stop(Stop::Cancelled);
                } else {
                    // SAFETY: the values borrow nothing.
                    unsafe { member.reduce(&FIRST, token.clone(), |_, _| (), drop) };
                }
                token.clone()
            });
            assert!(result.is_none());
            assert_eq!(Arc::strong_count(&token), 1);
        });
    }
}

#[test]
fn a_barrier_that_one_thread_skips_is_a_fault() {
    for waiter in 0..2 {
        check(2, move || {
            let message = refusal(|| region(2, |member| (member.number() == waiter).then(|| member.barrier(&FIRST))));
            assert!(message.contains("different"), "{message}");
        });
    }
}

/// A place of a region, with what its threads share about it.
#[derive(Default)]
struct Place {
    value: Plain,
    claim: Claim,
    table: SharedTable,
}

impl Place {
    fn run(&self, body: impl Fn(&Member, &Tenure) + Sync) {
        region(2, |member| {
            // SAFETY: the place outlives the region, and every thread uses the same.
            let tenures = [unsafe { Tenure::new("place", &self.claim, &self.table) }];
            member.with_tenures(&tenures, || body(member, &tenures[0]));
        });
    }
}

fn holding(member: &Member, tenure: &Tenure, access: Access, touch: impl FnOnce()) {
    tenure.hold(member, &FIRST, access);
    touch();
    tenure.release(access);
}

#[test]
fn a_place_changes_hands_at_the_barriers_that_are_added() {
    check(2, || {
        let place = Place::default();
        place.run(|member, tenure| {
            for writer in 0..2 {
                let write = Access::whole(writer as u64 + 1, true);
                tenure.note(member, &FIRST, write, true);
                if member.number() == writer {
                    holding(member, tenure, write, || place.value.add(1));
                }
            }
            tenure.note(member, &SECOND, Access::READ, true);
            holding(member, tenure, Access::READ, || assert_eq!(place.value.get(), 2));
        });
    });
}

#[test]
fn threads_that_disagree_on_a_right_never_both_get_it() {
    for other in [Access::READ, Access::whole(2, true)] {
        check(3, move || {
            let place = Place::default();
            let message = refusal(|| {
                place.run(|member, tenure| {
                    let access = [Access::whole(1, true), other][member.number()];
                    tenure.note(member, &FIRST, access, true);
                    holding(member, tenure, access, || place.value.add(1));
                });
            });
            assert!(message.contains("`place`"), "{message}");
            assert_eq!(place.value.get(), 1);
        });
    }
}

#[test]
fn a_subtree_grants_only_what_the_team_has() {
    let writer = |guard| Access::elements(guard, true);
    for (outsider, guards, expected) in
        [(Access::MEASURE, [1, 1], 2), (Access::MEASURE, [1, 2], 1), (writer(3), [1, 1], 0)]
    {
        check(2, move || {
            let claims = std::sync::Arc::<[Claim; 2]>::default();
            assert!(claims[0].add(1, outsider));
            let ask = move |guard| usize::from(claims[1].relay(1, writer(guard), || claims[0].add(1, writer(guard))));
            let other = loom::thread::spawn({
                let ask = ask.clone();
                move || ask(guards[1])
            });
            assert_eq!(ask(guards[0]) + other.join().unwrap(), expected);
        });
    }
}
