//! Models of stealing, completion and the release of dependences. See `team::models` for how to run them.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;

use super::{Clauses, Lend, Scope, Slot};
use crate::site::Site;
use crate::sync::{Arc, thread};
use crate::team::context;
use crate::team::models::{Plain, check, region};
use crate::team::scheduler::deque::Deque;

static SITE: Site = Site { directive: "task", file: file!(), line: line!() };

/// Runs `body` on one thread of a team of two. The other is at the end of the region.
fn on_thread(number: usize, body: impl Fn() + Sync) {
    region(2, |member| (member.number() == number).then(&body));
}

fn job(number: usize) -> NonNull<u8> {
    NonNull::without_provenance(number.try_into().unwrap())
}

#[test]
fn each_job_of_a_deque_is_taken_once() {
    race_for_jobs(4, &[|deque| deque.steal(|_| true)]);
    race_for_jobs(4, &[|deque| deque.search(|it| it != job(1))]);
    race_for_jobs(2, &[|deque| deque.steal(|_| true), |deque| deque.steal(|it| it != job(2))]);
}

type Thief = fn(&Deque<u8>) -> Option<NonNull<u8>>;

fn race_for_jobs(preemptions: usize, thieves: &'static [Thief]) {
    check(preemptions, move || {
        let deque = Arc::new(Deque::new());
        let number = |job: NonNull<u8>| job.addr().get();
        // SAFETY: this thread is the owner, and there is room.
        (1..=2).for_each(|number| unsafe { deque.push(job(number)) });
        let start = |thief: &'static Thief| {
            let deque = deque.clone();
            thread::spawn(move || thief(&deque).map(number))
        };
        let thieves: Vec<_> = thieves.iter().map(start).collect();
        // SAFETY: as above.
        let mut taken: Vec<_> = unsafe {
            let newest = deque.take_back(job(2)).then_some(job(2));
            deque.push(job(3));
            newest.into_iter().chain(std::iter::from_fn(|| deque.pop())).map(number).collect()
        };
        taken.extend(thieves.into_iter().filter_map(|thief| thief.join().unwrap()));
        taken.sort_unstable();
        assert_eq!(taken, [1, 2, 3]);
    });
}

#[test]
fn a_slot_is_ordered_with_its_creator_whoever_runs_it() {
    for creator in 0..2 {
        check(2, move || {
            on_thread(creator, || {
                let (value, mut slot) = (Plain::default(), Slot::new());
                value.add(1);
                // SAFETY: the guard ends in this block.
                unsafe { slot.spawn(&SITE, Clauses::default(), || value.add(10)) }.wait();
                assert_eq!(value.get(), 11);
            });
        });
    }
}

#[test]
fn a_barrier_completes_the_tasks_of_the_team() {
    check(2, || {
        let value = Plain::default();
        region(2, |member| {
            let mut scope = Scope::default();
            // SAFETY: the guard ends in this block.
            let tasks = unsafe { scope.open() };
            if member.number() == 1 {
                tasks.spawn(&SITE, Clauses::default(), (), |()| value.add(1));
            }
            member.barrier(&SITE);
            assert_eq!(value.get(), 1);
        });
    });
}

#[test]
fn a_sleeping_guest_is_woken_by_a_task_that_only_it_can_run() {
    check(2, || {
        context::update_icvs(|icvs| icvs.threads = 2);
        let ((sender, receiver), mut slot) = (loom::sync::mpsc::channel(), Slot::new());
        // SAFETY: the guard ends in this block.
        let task = unsafe { slot.spawn(&SITE, Clauses::default(), move || sender.send(7).unwrap()) };
        assert_eq!(receiver.recv(), Ok(7));
        task.wait();
        assert_eq!(region(2, |member| member.number()), Some(vec![0, 1]));
    });
}

#[test]
fn a_writer_follows_a_reader_that_follows_a_writer() {
    check(2, || {
        on_thread(0, || {
            let (mut value, mut scope) = (Plain::default(), Scope::default());
            let mut ledger = value.__omp_ledger(&SITE, "value");
            // SAFETY: the guard ends in this block.
            let tasks = unsafe { scope.open() };
            for (writes, expected) in [(true, 0), (false, 1), (true, 1)] {
                let mut loan = ledger.lend_mut(&SITE);
                if writes {
                    loan.inout(&())
                } else {
                    loan.r#in(&())
                }
                tasks.spawn(&SITE, Clauses::default(), (loan, ()), move |(value, ())| {
                    let value = value.split().read(());
                    assert_eq!(value.get(), expected);
                    writes.then(|| value.add(1));
                });
            }
            assert_eq!(ledger[()].get(), 2);
        });
    });
}

#[test]
fn the_tasks_of_a_mutexinoutset_take_turns() {
    check(2, || {
        on_thread(0, || {
            let (mut value, mut scope) = (Plain::default(), Scope::default());
            let mut ledger = value.__omp_ledger(&SITE, "value");
            // SAFETY: the guard ends in this block.
            let tasks = unsafe { scope.open() };
            for _ in 0..2 {
                let mut loan = ledger.lend_mut(&SITE);
                loan.mutexinoutset(&());
                tasks.spawn(&SITE, Clauses::default(), (loan, ()), |(value, ())| value.split().write(()).add(1));
            }
            tasks.wait();
            assert_eq!(value.get(), 2);
        });
    });
}

#[test]
fn an_event_from_outside_the_team_completes_its_task() {
    check(3, || {
        context::update_icvs(|icvs| icvs.threads = 1);
        let (value, mut scope) = (Arc::new(Plain::default()), Scope::default());
        // SAFETY: the guard ends in this block.
        let tasks = unsafe { scope.open() };
        let (event, theirs) = (tasks.detach(&SITE, "event", Clauses::default(), (), |(), _| ()), value.clone());
        thread::spawn(move || {
            theirs.add(1);
            event.fulfill();
        });
        tasks.wait();
        assert_eq!(value.get(), 1);
    });
}

#[test]
fn a_panic_comes_back_to_the_wait() {
    check(2, || {
        on_thread(0, || {
            let mut scope = Scope::default();
            // SAFETY: the guard ends in this block.
            let tasks = unsafe { scope.open() };
            tasks.spawn(&SITE, Clauses::default(), (), |()| resume_unwind(Box::new(7)));
            let payload = catch_unwind(AssertUnwindSafe(|| tasks.wait())).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&7));
        });
    });
}
