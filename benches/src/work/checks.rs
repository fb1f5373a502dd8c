//! What the safety checks cost: each loop beside the very same loop without them.

use super::data::{pattern, weighted_sum};
use crate::sample::{Measurement, timed, typical_time};
use std::hint::black_box;

/// Makes a module that holds a function twice, as `ours` and as `baseline`, each under its own attributes.
macro_rules! twice {
    ($name:ident, ours: [$($ours:tt)*], baseline: [$($baseline:tt)*], fn $($function:tt)*) => {
        pub mod $name {
            $($ours)* #[inline(never)] pub fn ours $($function)*
            $($baseline)* #[inline(never)] pub fn baseline $($function)*
        }
    };
}

twice!(axpy, ours: [#[omp::parallel_for]], baseline: [], fn(x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] += 0.4 * x[i];
    }
});

twice!(stencil, ours: [#[omp::parallel_for]], baseline: [], fn(n: usize, u: &[f64], next: &mut [f64]) {
    for i in 1..n - 1 {
        for j in 1..n - 1 {
            next[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
        }
    }
});

// A closure gives the subscripts, and an `if` guards them.
twice!(guarded, ours: [#[omp::parallel_for]], baseline: [], fn(n: usize, u: &[f64], next: &mut [f64]) {
    let at = |i, j| i * n + j;
    for i in 1..n - 1 {
        for j in 0..n {
            if j > 0 && j < n - 1 {
                next[at(i, j)] = 0.25 * (u[at(i - 1, j)] + u[at(i + 1, j)] + u[at(i, j - 1)] + u[at(i, j + 1)]);
            }
        }
    }
});

// Wider vectors cannot hide an overhead in this one.
twice!(gather, ours: [#[omp::parallel_for]], baseline: [], fn(order: &[usize], x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] += x[order[i]];
    }
});

twice!(
    scatter,
    ours: [#[omp::parallel_for(disjoint(y))]],
    // SAFETY: `time_shuffle` passes a permutation.
    baseline: [#[omp::parallel_for(unsafe(disjoint(y)))]],
    fn(order: &[usize], x: &[f64], y: &mut [f64]) {
        for i in 0..x.len() {
            y[order[i]] += x[i];
        }
    }
);

twice!(
    red_sweep,
    ours: [#[omp::parallel_for(disjoint(u))]],
    // SAFETY: it writes red points, each in one iteration, and reads only black ones.
    baseline: [#[omp::parallel_for(unsafe(disjoint(u)))]],
    fn(n: usize, source: &[f64], u: &mut [f64]) {
        for i in 1..n - 1 {
            for j in (1 + i % 2..n - 1).step_by(2) {
                let around = u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1];
                u[i * n + j] = 0.25 * (around + source[i * n + j]);
            }
        }
    }
);

/// Times `update`, which reads one array of `len` elements and writes another.
fn measure(len: usize, update: impl Fn(&[f64], &mut [f64])) -> Measurement {
    const REPEATS: usize = 10;
    let [x, initial, mut y] = [1, 2, 2].map(|seed| pattern(len, seed));
    let seconds = typical_time(REPEATS, || {
        y.copy_from_slice(&initial);
        timed(|| (0..REPEATS).for_each(|_| update(&x, &mut y)))
    });
    Measurement { seconds, checksum: weighted_sum(&y) }
}

pub fn time_axpy(axpy: fn(&[f64], &mut [f64])) -> Measurement {
    measure(1 << 14, axpy)
}

pub fn time_grid(sweep: fn(usize, &[f64], &mut [f64])) -> Measurement {
    let n = black_box(500);
    measure(n * n, |x, y| sweep(n, x, y))
}

/// The order is a permutation that scrambles each block of 1,024 elements, as the numbering of a mesh might.
pub fn time_shuffle(shuffle: fn(&[usize], &[f64], &mut [f64])) -> Measurement {
    let order: Vec<_> = (0..1 << 17).map(|i| i / 1024 * 1024 + i * 389 % 1024).collect();
    measure(order.len(), |x, y| shuffle(&order, x, y))
}
