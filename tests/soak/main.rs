//! A million mixed regions on teams of up to 64 threads, with panics and cancellation. It takes minutes, so only this
//! command runs it: `cargo test --release --test soak [-- REGIONS [SEED]]`.
//!
//! It fails on a wrong result, on a region that hangs, and if the heap keeps growing.

mod heap;
mod regions;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use fastrand::Rng;
use regions::{Case, REGIONS};

const MAX_TEAM: f64 = 64.0;
const STAGES: u64 = 10;
/// What caches and queues may still add to the heap after the first stage.
const HEAP_SLACK: isize = 1 << 20;
const HANG: Duration = Duration::from_secs(60);

/// The seed of the region that is running.
static CURRENT: AtomicU64 = AtomicU64::new(0);

fn main() {
    // SAFETY: the process has no other thread yet.
    unsafe { std::env::set_var("OMP_CANCELLATION", "true") };
    let mut numbers = std::env::args().skip(1).map(|text| text.parse().expect("the arguments are [REGIONS [SEED]]"));
    let (count, first): (u64, u64) = (numbers.next().unwrap_or(1_000_000), numbers.next().unwrap_or(0));
    omp::set_max_active_levels(2);
    std::thread::spawn(watch_for_a_hang);

    let (start, mut settled) = (Instant::now(), None);
    for stage in 0..STAGES {
        let done = count * (stage + 1) / STAGES;
        (first + count * stage / STAGES..first + done).for_each(run);
        let heap = heap::bytes();
        println!("{done:>9} regions in {:>4} s, {heap} bytes on the heap", start.elapsed().as_secs());
        assert!(count < 100_000 || heap <= *settled.get_or_insert(heap) + HEAP_SLACK, "the heap keeps growing");
    }
    assert!(omp::pause_resource_all(omp::PauseKind::Hard));
    println!("{} bytes on the heap without the workers", heap::bytes());
    assert!(heap::bytes() <= HEAP_SLACK, "the workers left memory behind");
}

/// Runs the region that `seed` picks. One in sixteen has a panic put in.
fn run(seed: u64) {
    CURRENT.store(seed, Relaxed);
    let mut random = Rng::with_seed(seed);
    let (name, region) = REGIONS[random.usize(..REGIONS.len())];
    // Small teams are the more likely: only they run at full speed on few cores, where timing is tightest.
    let threads = (MAX_TEAM.powf(random.f64().powi(2)) + 0.5) as usize;
    let len = random.usize(1..200);
    let panic_at = (random.u8(..16) == 0).then(|| random.usize(..len));
    let case = Case { len, chunk: random.usize(1..9), panic_at };

    omp::set_num_threads(threads);
    let outcome = catch_unwind(AssertUnwindSafe(|| region(&case)));
    let as_expected = match outcome {
        Ok(()) => panic_at.is_none(),
        Err(payload) => payload.is::<regions::Injected>(),
    };
    assert!(as_expected, "`{name}` went wrong with seed {seed}: {threads} threads, {case:?}");
}

fn watch_for_a_hang() {
    loop {
        let before = CURRENT.load(Relaxed);
        std::thread::sleep(HANG);
        if CURRENT.load(Relaxed) == before {
            eprintln!("the region with seed {before} hangs");
            std::process::abort();
        }
    }
}
