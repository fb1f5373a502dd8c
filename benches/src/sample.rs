//! The timing inside one process. `c/harness.h` does the same for the twins.

use std::time::{Duration, Instant};

const BUDGET: Duration = Duration::from_millis(120);
const MAX_SAMPLES: usize = 1000;
/// Set where threads compete for CPUs. A median would there leave out the samples in which a thread has lost its own.
pub const MEAN_VARIABLE: &str = "BENCH_MEAN";

/// What one process found.
#[derive(Clone, Copy)]
pub struct Measurement {
    /// The time of one operation.
    pub seconds: f64,
    /// A result that every side must agree on, or zero where the work computes nothing.
    pub checksum: f64,
}

/// Takes samples until the budget is spent, and returns the median time of one of a sample's `operations`, or under
/// [`MEAN_VARIABLE`] the mean.
///
/// A sample reports its own time, so it can leave its set-up out.
pub fn typical_time(operations: usize, mut sample: impl FnMut() -> Duration) -> f64 {
    let began = Instant::now();
    let mut samples = Vec::new();
    while samples.is_empty() || (samples.len() < MAX_SAMPLES && began.elapsed() < BUDGET) {
        samples.push(sample().as_secs_f64());
    }
    let seconds = match std::env::var_os(MEAN_VARIABLE) {
        Some(_) => samples.iter().sum::<f64>() / samples.len() as f64,
        None => median(samples),
    };
    seconds / operations as f64
}

/// The typical time of `work`, which each sample calls `repeats` times.
pub fn time_each(repeats: usize, mut work: impl FnMut()) -> f64 {
    typical_time(repeats, || timed(|| (0..repeats).for_each(|_| work())))
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Of two middle values this is the lower, so a cold first sample counts only when it stands alone.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2]
}
