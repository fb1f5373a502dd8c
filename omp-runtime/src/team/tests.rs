//! Fork, barrier, reduction, nesting and panics, on real threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Fork, Member, Request, Stop, context};
use crate::site::Site;

static SITE: Site = Site { directive: "parallel", file: file!(), line: line!() };
static OTHER: Site = Site { directive: "barrier", file: file!(), line: line!() };
const SIZES: [usize; 7] = [1, 2, 3, 4, 5, 16, 21];

fn fork(size: usize) -> Fork {
    // SAFETY: every caller runs the fork at once.
    unsafe { Fork::parallel(&SITE, Request { size: Some(size), ..Request::default() }) }
}

fn region(size: usize, body: impl Fn(&Member) + Sync) -> Option<()> {
    fork(size).run(body, |(), ()| ())
}

fn message(code: impl FnOnce() -> Option<()>) -> String {
    *catch_unwind(AssertUnwindSafe(code)).unwrap_err().downcast().unwrap()
}

#[test]
fn results_merge_in_thread_order() {
    for size in SIZES.into_iter().chain(SIZES.into_iter().rev()) {
        let numbers = fork(size).run(|member| vec![member.number()], |all, more| all.extend(more));
        assert_eq!(numbers, Some((0..size).collect()));
    }
}

#[test]
fn no_thread_passes_a_barrier_early() {
    for size in SIZES {
        let arrived = AtomicUsize::new(0);
        region(size, |member| {
            for round in 1..=20 {
                arrived.fetch_add(1, Relaxed);
                member.barrier(&SITE);
                assert_eq!(arrived.load(Relaxed), round * size);
                member.barrier(&OTHER);
            }
        });
    }
}

#[test]
fn every_thread_reads_the_total() {
    for size in SIZES {
        region(size, |member| {
            for _ in 0..5 {
                // SAFETY: the values borrow nothing.
                let (sum, all) = unsafe {
                    let sum = member.all_reduce(&SITE, member.number(), |a, b| *a += b, |sum| sum, |sum| *sum);
                    (sum, member.all_reduce(&SITE, vec![member.number()], |a, b| a.extend(b), |all| all, Vec::clone))
                };
                assert_eq!((sum, all), ((0..size).sum(), (0..size).collect()));
            }
        });
    }
}

#[test]
fn regions_nest_as_deep_as_allowed() {
    for (levels, inner) in [(1, 1), (2, 3)] {
        context::update_icvs(|icvs| icvs.max_active_levels = levels);
        let count = AtomicUsize::new(0);
        region(2, |outer| {
            let number = outer.number();
            region(3, |member| {
                member.barrier(&SITE);
                assert_eq!((member.size(), context::ancestor(1)), (inner, Some((number, 2))));
                count.fetch_add(1, Relaxed);
            });
            outer.barrier(&SITE);
        });
        assert_eq!(count.into_inner(), 2 * inner);
    }
}

#[test]
fn a_panic_frees_the_team_and_leaves_it_usable() {
    for size in SIZES {
        for culprit in [0, size / 2, size - 1] {
            let body = |member: &Member| {
                member.barrier(&SITE);
                assert!(member.number() != culprit, "thread {culprit}");
                member.barrier(&SITE);
            };
            assert_eq!(message(|| region(size, body)), format!("thread {culprit}"));
            assert_eq!(region(size, |member| member.barrier(&SITE)), Some(()));
        }
    }
}

#[test]
fn a_cancelled_region_has_no_result() {
    for size in &SIZES[1..] {
        let body = |member: &Member| {
            if member.number() == size - 1 { member.stop(Stop::Cancelled) } else { member.barrier(&SITE) }
        };
        assert_eq!(region(*size, body), None);
    }
}

#[test]
fn threads_that_meet_different_barriers_panic() {
    for &size in &SIZES[1..] {
        for odd in [0, size - 1] {
            let other = |member: &Member| member.barrier(if member.number() == odd { &OTHER } else { &SITE });
            let fewer = |member: &Member| _ = (member.number() != odd).then(|| member.barrier(&SITE));
            assert!(message(|| region(size, other)).contains("different constructs"));
            assert!(message(|| region(size, fewer)).contains("different constructs"));
        }
    }
}
