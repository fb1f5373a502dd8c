//! The inputs and checksums that `c/harness.h` also makes.

use std::hint::black_box;

/// Values between 0 and 1. The compiler knows neither them nor their number.
pub fn pattern(len: usize, seed: usize) -> Vec<f64> {
    (0..black_box(len)).map(|i| ((i + 1) * (2 * seed + 37) % 1009) as f64 / 1009.0).collect()
}

/// A checksum that depends on where each value lies.
pub fn weighted_sum(values: &[f64]) -> f64 {
    values.iter().enumerate().map(|(i, value)| value * (1 + i % 7) as f64).sum()
}
