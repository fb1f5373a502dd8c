//! A recursive quicksort whose two sides are tasks.
//!
//! `cargo run --release --example sort`
#![forbid(unsafe_code)]

use omp_examples::console;
use std::time::Instant;

/// A slice this short is sorted sooner than another thread could fetch it into its cache.
const SERIAL_LEN: usize = 4096;

#[omp::enable]
fn sort<T: Ord + Send>(items: &mut [T]) {
    if items.len() <= SERIAL_LEN {
        return items.sort_unstable();
    }
    let middle = items.len() / 2;
    let (smaller, _, larger) = items.select_nth_unstable(middle);
    #[omp::task]
    sort(smaller);
    #[omp::task]
    sort(larger);
    omp::taskwait!();
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut numbers: Vec<u64> = (0..10_000_000).map(|_| random.u64(..)).collect();
    let mut expected = numbers.clone();

    let start = Instant::now();
    sort(&mut numbers);
    let with_tasks = start.elapsed();
    let start = Instant::now();
    expected.sort_unstable();
    let serial = start.elapsed();

    assert!(numbers == expected, "the two sorts disagree");
    println!("Sorted {} numbers in {with_tasks:.0?} on {}.", numbers.len(), console::host());
    println!("The result matches that of `sort_unstable`, which took {serial:.0?}.");
}
