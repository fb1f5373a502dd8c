//! Measures a device's memory bandwidth with the five STREAM kernels: McCalpin's four, and a dot product.
//!
//! `cargo run --release --example stream`
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

use clap::Parser;
use clap::builder::RangedU64ValueParser;
use omp_examples::console;
use std::time::Instant;

const SCALAR: f64 = 0.4;
const ROUNDS: usize = 10;
/// Each kernel's name, and the number of arrays that it moves.
const KERNELS: [(&str, usize); 5] = [("copy", 2), ("scale", 2), ("add", 3), ("triad", 3), ("dot", 2)];

/// Measures the default device's memory bandwidth with the five STREAM kernels.
#[derive(Parser)]
#[command(name = "stream")]
struct Arguments {
    /// The length of each of the three arrays
    #[arg(default_value_t = 1 << 23, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1 << 32))]
    len: usize,
}

#[omp::enable]
fn main() {
    let n = Arguments::parse().len;
    let (mut a, mut b, mut c) = (vec![0.1; n], vec![0.2; n], vec![0.0; n]);
    let mut dot = 0.0;
    let mut best = [f64::INFINITY; KERNELS.len()];
    let progress = console::progress_bar("STREAM", ROUNDS);

    #[omp::target_data(map(tofrom: a, b, c))]
    for _ in 0..ROUNDS {
        let mut clock = vec![Instant::now()];

        #[omp::target_teams_loop]
        for i in 0..n {
            c[i] = a[i];
        }
        clock.push(Instant::now());

        #[omp::target_teams_loop]
        for i in 0..n {
            b[i] = SCALAR * c[i];
        }
        clock.push(Instant::now());

        #[omp::target_teams_loop]
        for i in 0..n {
            c[i] = a[i] + b[i];
        }
        clock.push(Instant::now());

        #[omp::target_teams_loop]
        for i in 0..n {
            a[i] = b[i] + SCALAR * c[i];
        }
        clock.push(Instant::now());

        dot = 0.0;
        #[omp::target_teams_loop(reduction(+: dot))]
        for i in 0..n {
            dot += a[i] * b[i];
        }
        clock.push(Instant::now());

        for (best, lap) in best.iter_mut().zip(clock.windows(2)) {
            *best = best.min((lap[1] - lap[0]).as_secs_f64());
        }
        progress.inc(1);
    }
    drop(progress);

    check(&a, &b, &c, dot);
    println!("The best of {ROUNDS} rounds over {n} elements, on {}:", console::device());
    for ((name, arrays), seconds) in KERNELS.into_iter().zip(best) {
        println!("{name:<6}{:>9.2} GB/s", (arrays * n * size_of::<f64>()) as f64 / seconds / 1e9);
    }
    println!("Every element has the value that the same steps give on scalars.");
}

fn check(a: &[f64], b: &[f64], c: &[f64], dot: f64) {
    let (mut x, mut y, mut z) = (0.1, 0.2, 0.0);
    for _ in 0..ROUNDS {
        y = SCALAR * x;
        z = x + y;
        x = y + SCALAR * z;
    }
    for (name, values, exact) in [("a", a, x), ("b", b, y), ("c", c, z), ("dot", &[dot], x * y * a.len() as f64)] {
        assert!(values.iter().all(|value| (value / exact - 1.0).abs() < 1e-8), "`{name}` is not {exact}");
    }
}
