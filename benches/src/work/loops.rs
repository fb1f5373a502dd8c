//! Numerical loops: for each, its timing, its form under omp, and its form under rayon.

use super::data::{pattern, weighted_sum};
use crate::sample::{Measurement, time_each, timed, typical_time};
use omp_examples::npb::cg::Matrix;
use rayon::prelude::*;
use std::hint::black_box;

type Dot = fn(&[f64], &[f64]) -> f64;

pub fn short_dot(dot: Dot) -> Measurement {
    time_dot(dot, 4096, 200)
}

pub fn long_dot(dot: Dot) -> Measurement {
    time_dot(dot, 1_000_000, 1)
}

fn time_dot(dot: Dot, n: usize, repeats: usize) -> Measurement {
    let (x, y, mut checksum) = (pattern(n, 1), pattern(n, 2), 0.0);
    let seconds = time_each(repeats, || checksum = dot(&x, &y));
    Measurement { seconds, checksum }
}

#[omp::enable]
pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    let mut sum = 0.0;
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..x.len() {
        sum += x[i] * y[i];
    }
    sum
}

pub fn rayon_dot(x: &[f64], y: &[f64]) -> f64 {
    x.par_iter().zip(y).map(|(x, y)| x * y).sum()
}

pub fn time_triad(triad: fn(&mut [f64], &[f64], &[f64])) -> Measurement {
    let [mut a, b, c] = [1, 2, 3].map(|seed| pattern(8_000_000, seed));
    let seconds = time_each(1, || triad(&mut a, &b, &c));
    Measurement { seconds, checksum: weighted_sum(&a) }
}

#[omp::parallel_for]
pub fn triad(a: &mut [f64], b: &[f64], c: &[f64]) {
    for i in 0..a.len() {
        a[i] = b[i] + 0.4 * c[i];
    }
}

pub fn rayon_triad(a: &mut [f64], b: &[f64], c: &[f64]) {
    (a, b, c).into_par_iter().for_each(|(a, b, c)| *a = b + 0.4 * c);
}

pub fn time_sparse(product: fn(&Matrix, &[f64], &mut [f64])) -> Measurement {
    let n = 50_000;
    let entry = |row: usize, entry: usize| (((row + 17 * entry * entry) % n) as u32, 1.0 / (1 + entry) as f64);
    let a = Matrix::from_rows((0..n).map(|row| (0..8 + row % 25).map(move |index| entry(row, index))));
    let (x, mut y) = (pattern(n, 1), pattern(n, 2));
    let seconds = time_each(1, || product(&a, &x, &mut y));
    Measurement { seconds, checksum: weighted_sum(&y) }
}

#[omp::parallel_for]
pub fn sparse_product(a: &Matrix, x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        let mut sum = 0.0;
        for k in a.row_starts[i]..a.row_starts[i + 1] {
            sum += a.values[k] * x[a.columns[k] as usize];
        }
        y[i] = sum;
    }
}

#[omp::parallel_for]
pub fn simd_sparse_product(a: &Matrix, x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        let mut sum = 0.0;
        #[omp::simd(reduction(+: sum))]
        for k in a.row_starts[i]..a.row_starts[i + 1] {
            sum += a.values[k] * x[a.columns[k] as usize];
        }
        y[i] = sum;
    }
}

pub fn rayon_sparse_product(a: &Matrix, x: &[f64], y: &mut [f64]) {
    y.par_iter_mut().enumerate().for_each(|(i, y)| *y = a.row_times(i, x));
}

const SWEEPS: usize = 100;

pub fn time_jacobi(jacobi: fn(usize, &mut [f64], &mut [f64])) -> Measurement {
    let n = black_box(128);
    let [initial, mut u, mut next] = [1; 3].map(|seed| pattern(n * n, seed));
    let seconds = typical_time(SWEEPS, || {
        u.copy_from_slice(&initial);
        timed(|| jacobi(n, &mut u, &mut next))
    });
    Measurement { seconds, checksum: weighted_sum(&u) }
}

#[omp::enable]
pub fn jacobi(n: usize, u: &mut [f64], next: &mut [f64]) {
    #[omp::parallel]
    for _ in 0..SWEEPS / 2 {
        #[omp::for_loop]
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                next[i * n + j] =
                    0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
            }
        }
        #[omp::for_loop]
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                u[i * n + j] =
                    0.25 * (next[(i - 1) * n + j] + next[(i + 1) * n + j] + next[i * n + j - 1] + next[i * n + j + 1]);
            }
        }
    }
}

pub fn time_residual() -> Measurement {
    let n = black_box(128);
    let (u, mut next, mut change) = (pattern(n * n, 1), pattern(n * n, 2), 0.0);
    let seconds = time_each(SWEEPS, || change = residual(n, &u, &mut next));
    Measurement { seconds, checksum: change + weighted_sum(&next) }
}

#[omp::enable]
fn residual(n: usize, u: &[f64], next: &mut [f64]) -> f64 {
    let mut change = 0f64;
    #[omp::parallel_for(collapse(2), reduction(max: change))]
    for i in 1..n - 1 {
        for j in 1..n - 1 {
            next[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
            change = change.max((next[i * n + j] - u[i * n + j]).abs());
        }
    }
    change
}

pub fn rayon_jacobi(n: usize, u: &mut [f64], next: &mut [f64]) {
    let sweep = |u: &[f64], next: &mut [f64]| {
        next.par_chunks_mut(n).skip(1).zip(u.par_windows(3 * n).step_by(n)).for_each(|(next, rows)| {
            let (above, here, below) = (&rows[..n], &rows[n..][..n], &rows[2 * n..][..n]);
            for j in 1..n - 1 {
                next[j] = 0.25 * (above[j] + below[j] + here[j - 1] + here[j + 1]);
            }
        });
    };
    for _ in 0..SWEEPS / 2 {
        sweep(u, next);
        sweep(next, u);
    }
}

/// The three coordinates of the bodies, and their masses.
type Bodies = [Vec<f64>; 4];

pub fn time_nbody(accelerate: fn(&Bodies, &mut [[f64; 3]])) -> Measurement {
    let bodies = [1, 2, 3, 4].map(|seed| pattern(128, seed));
    let mut accelerations = vec![[0.0; 3]; 128];
    let seconds = time_each(50, || accelerate(&bodies, &mut accelerations));
    Measurement { seconds, checksum: weighted_sum(accelerations.as_flattened()) }
}

#[omp::enable]
pub fn nbody([x, y, z, mass]: &Bodies, accelerations: &mut [[f64; 3]]) {
    #[omp::parallel_for]
    for i in 0..x.len() {
        let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
        #[omp::simd(reduction(+: ax, ay, az))]
        for j in 0..x.len() {
            let (dx, dy, dz) = (x[j] - x[i], y[j] - y[i], z[j] - z[i]);
            let pull = pull(mass[j], dx, dy, dz);
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        accelerations[i] = [ax, ay, az];
    }
}

pub fn rayon_nbody([x, y, z, mass]: &Bodies, accelerations: &mut [[f64; 3]]) {
    accelerations.par_iter_mut().enumerate().for_each(|(i, acceleration)| {
        *acceleration = (0..x.len()).fold([0.0; 3], |[ax, ay, az], j| {
            let (dx, dy, dz) = (x[j] - x[i], y[j] - y[i], z[j] - z[i]);
            let pull = pull(mass[j], dx, dy, dz);
            [ax + pull * dx, ay + pull * dy, az + pull * dz]
        });
    });
}

/// The softened attraction of a mass, per unit of its distance.
#[inline]
fn pull(mass: f64, dx: f64, dy: f64, dz: f64) -> f64 {
    let square = dx * dx + dy * dy + dz * dz + 0.01;
    mass / (square * square.sqrt())
}
