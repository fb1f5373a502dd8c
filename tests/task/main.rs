//! Tasks, their dependences and their reductions.
#![forbid(unsafe_code)]

mod borrows;
mod clauses;
mod dependences;
mod failure;
mod graphs;
mod loops;
mod places;
mod reductions;
mod regions;
mod scheduling;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// Runs `test` with each team size, both outside any region and on one thread of a region.
#[omp::enable]
fn everywhere(test: impl Fn() + Sync) {
    omp_tests::on_each_team(|| {
        test();
        #[omp::parallel]
        #[omp::single]
        test();
    });
}

/// Gives a task that ought to wait for this one the time to overtake it.
fn dawdle() {
    std::thread::sleep(Duration::from_millis(3));
}

/// Something that one task tells another, which must be running at the same time.
#[derive(Default)]
struct Signal(AtomicBool);

impl Signal {
    fn give(&self) {
        self.0.store(true, SeqCst);
    }

    fn is_given(&self) -> bool {
        self.0.load(SeqCst)
    }

    #[track_caller]
    fn expect(&self) {
        let start = Instant::now();
        while !self.is_given() {
            assert!(start.elapsed() < Duration::from_secs(60), "the signal never came");
            std::thread::sleep(Duration::from_micros(100));
        }
    }
}

/// Counts the clones and the drops of its [`Counted`] values.
#[derive(Default)]
struct Census {
    clones: AtomicUsize,
    drops: AtomicUsize,
}

impl Census {
    fn totals(&self) -> (usize, usize) {
        (self.clones.load(SeqCst), self.drops.load(SeqCst))
    }
}

struct Counted<'a>(&'a Census);

impl Clone for Counted<'_> {
    fn clone(&self) -> Self {
        self.0.clones.fetch_add(1, SeqCst);
        Self(self.0)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.drops.fetch_add(1, SeqCst);
    }
}
