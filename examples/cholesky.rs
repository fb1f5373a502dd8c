//! Factorises a matrix with tasks and dependences. The algorithm is in `src/cholesky.rs`.
//!
//! `cargo run --release --example cholesky`
#![forbid(unsafe_code)]

use omp_examples::cholesky::{TILE, factorise, lehmer_matrix, upper_triangle};
use omp_examples::console;
use std::time::Instant;

const TILES: usize = 48;

fn main() {
    let mut tiles = lehmer_matrix(TILES);
    let start = Instant::now();
    factorise(&mut tiles);
    let seconds = start.elapsed().as_secs_f64();

    // The Lehmer matrix has a factor in closed form.
    for (i, j, found) in upper_triangle(&tiles) {
        let exact = ((2 * i + 1) as f64).sqrt() / (j + 1) as f64;
        assert!((found - exact).abs() < 1e-9, "U[{i}][{j}] is {found}, not {exact}");
    }
    let order = TILES * TILE;
    let gigaflops = (order as f64).powi(3) / 3e9 / seconds;
    println!("Factorised a matrix of order {order} in {seconds:.3} s, {gigaflops:.1} Gflop/s, on {}.", console::host());
    println!("Every element matches the exact factor.");
}
