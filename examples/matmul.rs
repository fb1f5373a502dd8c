//! A tiled matrix product on a device. Each team stages tiles of both factors in its shared memory.
//!
//! `cargo run --release --example matmul`
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop)]

use clap::Parser;
use omp_examples::console;
use std::time::Instant;

const TILE: usize = 16;

/// Multiplies two square matrices on the default device.
#[derive(Parser)]
#[command(name = "matmul")]
struct Arguments {
    /// The number of rows, and of columns
    #[arg(default_value_t = 500, value_parser = clap::value_parser!(u16).range(1..=32768))]
    order: u16,
}

/// `c = a b`, for matrices of `n` rows and columns.
#[omp::enable]
fn multiply(n: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    let tiles = n.div_ceil(TILE);
    #[omp::target_teams_distribute(collapse(2), thread_limit(TILE * TILE), map(to: a, b), map(from: c))]
    for bi in 0..tiles {
        for bj in 0..tiles {
            // What a team declares, its threads share.
            let mut left = [0.0f32; TILE * TILE];
            let mut right = [0.0f32; TILE * TILE];
            let mut sums = [0.0f32; TILE * TILE];
            #[omp::parallel]
            for bk in 0..tiles {
                #[omp::for_loop]
                for cell in 0..TILE * TILE {
                    let (i, j) = (cell / TILE, cell % TILE);
                    left[cell] = element(a, n, bi * TILE + i, bk * TILE + j);
                    right[cell] = element(b, n, bk * TILE + i, bj * TILE + j);
                }
                #[omp::for_loop]
                for cell in 0..TILE * TILE {
                    let (i, j) = (cell / TILE, cell % TILE);
                    sums[cell] += (0..TILE).map(|k| left[i * TILE + k] * right[k * TILE + j]).sum::<f32>();
                }
            }
            #[omp::parallel_for(collapse(2))]
            for i in 0..TILE.min(n - bi * TILE) {
                for j in 0..TILE.min(n - bj * TILE) {
                    c[(bi * TILE + i) * n + bj * TILE + j] = sums[i * TILE + j];
                }
            }
        }
    }
}

/// An element of a matrix that is padded with zeros to whole tiles.
fn element(matrix: &[f32], n: usize, i: usize, j: usize) -> f32 {
    if i < n && j < n { matrix[i * n + j] } else { 0.0 }
}

/// The product of a matrix and a vector.
fn apply(matrix: &[f32], x: &[f64]) -> Vec<f64> {
    matrix.chunks(x.len()).map(|row| row.iter().zip(x).map(|(&m, x)| f64::from(m) * x).sum()).collect()
}

fn main() {
    let n = usize::from(Arguments::parse().order);
    // Small whole numbers make every sum exact, in any order.
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b] = [(); 2].map(|()| (0..n * n).map(|_| f32::from(random.i8(-8..=8))).collect::<Vec<_>>());
    let mut c = vec![0.0; n * n];
    let place = console::device();

    let spinner = console::spinner("Multiplying".to_owned());
    let start = Instant::now();
    multiply(n, &a, &b, &mut c);
    let seconds = start.elapsed().as_secs_f64();
    drop(spinner);

    // Freivalds' check: `c x = a (b x)` for a random `x`.
    let x: Vec<f64> = (0..n).map(|_| f64::from(random.u8(1..))).collect();
    assert!(apply(&c, &x) == apply(&a, &apply(&b, &x)), "the product is wrong");
    let gigaflops = 2e-9 * (n as f64).powi(3) / seconds;
    println!("Multiplied matrices of order {n} in {seconds:.3} s, {gigaflops:.2} Gflop/s with transfers, on {place}.");
    println!("The product passes Freivalds' check.");
}
