//! Which thread runs which task, and when.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use omp_tests::with_env;

use crate::Signal;

/// Returns only if `threads` tasks run at the same time.
#[omp::enable]
pub fn meet(threads: usize) -> HashSet<usize> {
    let (arrived, all, numbers) = (AtomicUsize::new(0), Signal::default(), Mutex::new(HashSet::new()));
    for _ in 0..threads {
        #[omp::task]
        {
            numbers.lock().unwrap().insert(omp::thread_num());
            if arrived.fetch_add(1, SeqCst) + 1 == threads {
                all.give();
            }
            all.expect();
        }
    }
    omp::taskwait!();
    numbers.into_inner().unwrap()
}

#[test]
fn tasks_outside_any_region_use_the_default_team() {
    omp_tests::on_each_team(|| {
        for _ in 0..2 {
            assert_eq!(meet(omp::max_threads()), (0..omp::max_threads()).collect());
            assert_eq!((omp::level(), omp::num_threads()), (0, 1));
        }
    });
}

#[test]
#[omp::enable]
fn on_a_rayon_worker_tasks_start_no_threads() {
    rayon::scope(|_| {
        omp::set_num_threads(4);
        let creator = thread::current().id();
        for _ in 0..50 {
            #[omp::task]
            assert_eq!(thread::current().id(), creator);
        }
    });
}

#[test]
#[omp::enable]
fn the_highest_priority_runs_first() {
    with_env(&[("OMP_MAX_TASK_PRIORITY", "5"), ("OMP_NUM_THREADS", "2")], || {
        let (busy, done, order) = (Signal::default(), Signal::default(), Mutex::new(Vec::new()));
        #[omp::task]
        {
            busy.give();
            done.expect();
        }
        busy.expect();
        #[omp::taskgroup]
        for priority in [2, 0, 9, 1, 5, 3] {
            #[omp::task(priority(priority))]
            order.lock().unwrap().push(priority);
        }
        done.give();
        assert_eq!(*order.lock().unwrap(), [9, 5, 3, 2, 1, 0]);
    });
}

/// Counts how many of its kind exist at once.
struct Pending<'a>(&'a AtomicUsize);

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

#[test]
#[omp::enable]
fn a_producer_is_held_back_when_its_tasks_pile_up() {
    omp::set_num_threads(2);
    let (pending, mut most, mut chain) = (AtomicUsize::new(0), 0, 0);
    for i in 0..100_000 {
        most = most.max(pending.fetch_add(1, SeqCst));
        let ticket = Pending(&pending);
        #[omp::task(depend(inout: chain))]
        {
            if i == 0 {
                thread::sleep(std::time::Duration::from_millis(200));
            }
            chain += 1;
            drop(ticket);
        }
    }
    assert!(chain == 100_000 && most < 20_000, "{most} tasks were pending");
}
