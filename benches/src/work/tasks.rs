//! Tasks, with and without dependences.

use super::data::{pattern, weighted_sum};
use crate::sample::{Measurement, time_each, timed, typical_time};
use omp_examples::cholesky::{factorise, lehmer_matrix, upper_triangle};
use std::hint::black_box;

const FIB: u32 = 25;

#[omp::enable]
fn fibonacci(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (mut a, mut b) = (0, 0);
    #[omp::task]
    {
        a = fibonacci(n - 1);
    }
    #[omp::task]
    {
        b = fibonacci(n - 2);
    }
    omp::taskwait!();
    a + b
}

#[omp::enable]
pub fn fib() -> Measurement {
    let mut result = 0;
    let seconds = time_each(1, || {
        #[omp::parallel]
        #[omp::single]
        {
            result = fibonacci(black_box(FIB));
        }
    });
    Measurement { seconds, checksum: result as f64 }
}

fn rayon_fibonacci(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = rayon::join(|| rayon_fibonacci(n - 1), || rayon_fibonacci(n - 2));
    a + b
}

pub fn rayon_fib() -> Measurement {
    let mut result = 0;
    let seconds = time_each(1, || result = rayon_fibonacci(black_box(FIB)));
    Measurement { seconds, checksum: result as f64 }
}

#[omp::enable]
fn run_chain(tasks: u32) -> u32 {
    let mut state = 0u32;
    #[omp::parallel]
    #[omp::single]
    for i in 0..tasks {
        #[omp::task(depend(inout: state))]
        {
            state = state.wrapping_mul(31).wrapping_add(i);
        }
    }
    state
}

pub fn chain<const TASKS: u32>() -> Measurement {
    let mut state = 0;
    let seconds = typical_time(TASKS as usize, || timed(|| state = run_chain(TASKS)));
    Measurement { seconds, checksum: state.into() }
}

/// Chains of different lengths end in different states, so this gives the distance from the serial result.
pub fn chain_against_serial<const TASKS: u32>() -> Measurement {
    let serial = (0..TASKS).fold(0u32, |state, i| state.wrapping_mul(31).wrapping_add(i));
    let Measurement { seconds, checksum } = chain::<TASKS>();
    Measurement { seconds, checksum: checksum - f64::from(serial) }
}

#[omp::enable]
fn run_wavefront(n: usize, a: &mut [f64]) {
    #[omp::parallel]
    #[omp::single]
    for i in 1..n {
        for j in 1..n {
            #[omp::task(depend(in: a[(i - 1) * n + j], a[i * n + j - 1]), depend(out: a[i * n + j]))]
            {
                a[i * n + j] = 0.5 * (a[(i - 1) * n + j] + a[i * n + j - 1]);
            }
        }
    }
}

pub fn wavefront() -> Measurement {
    let n = black_box(318);
    let mut a = pattern(n * n, 1);
    let seconds = typical_time((n - 1) * (n - 1), || timed(|| run_wavefront(n, &mut a)));
    Measurement { seconds, checksum: weighted_sum(&a) }
}

pub fn cholesky() -> Measurement {
    let matrix = lehmer_matrix(24);
    let mut tiles = Vec::new();
    let seconds = typical_time(1, || {
        tiles.clone_from(&matrix);
        timed(|| factorise(&mut tiles))
    });
    Measurement { seconds, checksum: upper_triangle(&tiles).map(|(_, _, value)| value).sum() }
}
