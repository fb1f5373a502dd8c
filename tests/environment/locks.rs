//! Simple and nestable locks.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use omp_tests::{on_each_team, panic_message};

use crate::ask_team;

/// An increment that loses counts unless a lock is held.
fn bump(counter: &AtomicUsize) {
    let seen = counter.load(Relaxed);
    std::hint::spin_loop();
    counter.store(seen + 1, Relaxed);
}

#[test]
fn locks_admit_one_thread() {
    on_each_team(|| {
        let (simple, nestable) = (omp::Lock::new(), omp::NestLock::new());
        let counters = [AtomicUsize::new(0), AtomicUsize::new(0)];
        let team = ask_team(|| {
            for _ in 0..2000 {
                let held = simple.try_lock().unwrap_or_else(|| simple.lock());
                bump(&counters[0]);
                drop(held);
                let (outer, inner) = (nestable.lock(), nestable.lock());
                drop(outer);
                assert_eq!(inner.depth(), 1);
                bump(&counters[1]);
            }
        });
        assert_eq!(counters.map(AtomicUsize::into_inner), [2000 * team.len(); 2]);
    });
}

#[test]
fn another_thread_cannot_nest_in_a_held_lock() {
    let lock = omp::NestLock::new();
    let is_free_elsewhere = || std::thread::scope(|scope| scope.spawn(|| lock.try_lock().is_some()).join().unwrap());
    let held = lock.lock();
    assert!(!is_free_elsewhere());
    drop(held);
    assert!(is_free_elsewhere());
}

#[test]
fn taking_a_simple_lock_twice_panics_and_releases_it() {
    let lock = omp::Lock::new();
    assert!(panic_message(|| (lock.lock(), lock.lock())).contains("`omp::NestLock`"));
    assert!(lock.try_lock().is_some());
}
