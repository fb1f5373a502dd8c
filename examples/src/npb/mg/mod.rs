//! MG: multigrid V-cycles for the Poisson equation on a periodic cube.
//!
//! A grid of side `n`, a power of two, holds point `(i, j, k)` at `(k * n + j) * n + i`. Indices wrap around, so there
//! are no ghost cells to exchange.

mod device;
mod host;
pub mod planes;
mod stencil;

pub use device::Device;
pub use host::Host;

use super::random::Stream;
use super::{Class, Report};
use std::time::Instant;

const CYCLES: usize = 4;

/// One level of the hierarchy, on which `A u = v` is solved approximately.
#[derive(omp::Map)]
pub struct Level {
    n: usize,
    u: Vec<f64>,
    v: Vec<f64>,
    residual: Vec<f64>,
}

/// The parallel loops of a V-cycle. In each, `n` is the side of the grid that is written.
pub trait Sweeps {
    /// Runs `solve` with the levels in the memory that the sweeps use.
    fn with_resident<T>(levels: &mut [Level], solve: impl FnOnce(&mut [Level]) -> T) -> T {
        solve(levels)
    }
    /// `u = 0`
    fn clear(n: usize, u: &mut [f64]);
    /// `coarse = R fine`
    fn restrict(n: usize, fine: &[f64], coarse: &mut [f64]);
    /// `fine += P coarse`
    fn prolong(n: usize, coarse: &[f64], fine: &mut [f64]);
    /// `residual = v - A u`
    fn residual(n: usize, u: &[f64], v: &[f64], residual: &mut [f64]);
    /// `u += M residual`
    fn smooth(n: usize, residual: &[f64], u: &mut [f64]);
    /// The sum of the squares of a grid.
    fn sum_of_squares(grid: &[f64]) -> f64;
}

/// Runs four V-cycles on the class's cube, and checks the norm of the residual.
pub fn run<S: Sweeps>(class: Class) -> Report {
    let (depth, reference) = match class {
        Class::S => (5, 5.307707005734e-5),
        Class::W => (7, 6.467329375339e-6),
        Class::A => (8, 2.433365309069e-6),
    };
    let grid = |n: usize| vec![0.0; n * n * n];
    let sides = (1..=depth).rev().map(|level| 1 << level);
    let mut levels: Vec<_> = sides.map(|n| Level { n, u: grid(n), v: grid(n), residual: grid(n) }).collect();
    place_charges(&mut levels[0].v);

    let (norm, time) = S::with_resident(&mut levels, |levels| {
        // As in the reference code, one untimed cycle first touches all the memory.
        solve::<S>(levels, 1);
        let start = Instant::now();
        (solve::<S>(levels, CYCLES), start.elapsed())
    });
    let mut report = Report::new(time, norm);
    report.check_near("norm", [norm], [reference], 1e-8);
    report
}

/// Starts from zero, and returns the norm of the last residual. The finest level comes first.
fn solve<S: Sweeps>(levels: &mut [Level], cycles: usize) -> f64 {
    let (Level { n, u, v, residual }, coarser) = levels.split_first_mut().expect("there is a level");
    S::clear(*n, u);
    S::residual(*n, u, v, residual);
    for _ in 0..cycles {
        S::prolong(*n, correction::<S>(residual, coarser), u);
        S::residual(*n, u, v, residual);
        S::smooth(*n, residual, u);
        S::residual(*n, u, v, residual);
    }
    (S::sum_of_squares(residual) / residual.len() as f64).sqrt()
}

/// Restricts `fine_residual` to the first of `levels`, and solves for it there by one V-cycle.
fn correction<'a, S: Sweeps>(fine_residual: &[f64], levels: &'a mut [Level]) -> &'a [f64] {
    let (Level { n, u, v, residual }, coarser) = levels.split_first_mut().expect("there is a level");
    S::restrict(*n, fine_residual, v);
    S::clear(*n, u);
    if coarser.is_empty() {
        S::smooth(*n, v, u);
    } else {
        S::prolong(*n, correction::<S>(v, coarser), u);
        S::residual(*n, u, v, residual);
        S::smooth(*n, residual, u);
    }
    u
}

/// Puts +1 at the ten points that draw the largest random numbers, and -1 at the ten that draw the smallest.
fn place_charges(v: &mut [f64]) {
    const CHARGES: usize = 10;
    for sign in [1.0, -1.0] {
        let mut stream = Stream::PI;
        let mut largest = [(f64::NEG_INFINITY, 0); CHARGES];
        for point in 0..v.len() {
            let number = sign * stream.draw();
            if number > largest[0].0 {
                largest[0] = (number, point);
                largest.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        largest.into_iter().for_each(|(_, point)| v[point] = sign);
    }
}
