//! MG on a device, a point to an iteration. Every level stays there, and only the norm comes back.

use super::stencil::{Shells, Slice, around, parents};
use super::{Level, Sweeps};

/// The sweeps on the default device.
pub struct Device;

#[omp::enable]
impl Sweeps for Device {
    fn with_resident<T>(levels: &mut [Level], solve: impl FnOnce(&mut [Level]) -> T) -> T {
        #[omp::target_data(map(to: levels))]
        {
            solve(levels)
        }
    }

    fn clear(n: usize, u: &mut [f64]) {
        #[omp::target_teams_loop]
        for point in 0..n * n * n {
            u[point] = 0.0;
        }
    }

    fn restrict(n: usize, fine: &[f64], coarse: &mut [f64]) {
        #[omp::target_teams_loop]
        for point in 0..n * n * n {
            coarse[point] = shells(fine, 2 * n, indices(point, n).map(|index| 2 * index + 1)).restriction();
        }
    }

    fn prolong(n: usize, coarse: &[f64], fine: &mut [f64]) {
        #[omp::target_teams_loop]
        for point in 0..n * n * n {
            fine[point] += interpolate(coarse, n, indices(point, n));
        }
    }

    fn residual(n: usize, u: &[f64], v: &[f64], residual: &mut [f64]) {
        #[omp::target_teams_loop]
        for point in 0..n * n * n {
            residual[point] = v[point] - shells(u, n, indices(point, n)).operator();
        }
    }

    fn smooth(n: usize, residual: &[f64], u: &mut [f64]) {
        #[omp::target_teams_loop]
        for point in 0..n * n * n {
            u[point] += shells(residual, n, indices(point, n)).smoother();
        }
    }

    fn sum_of_squares(grid: &[f64]) -> f64 {
        let mut sum = 0.0;
        #[omp::target_teams_loop(reduction(+: sum))]
        for point in 0..grid.len() {
            sum += grid[point] * grid[point];
        }
        sum
    }
}

/// The indices `[i, j, k]` of a point. Shifts stand in for divisions, which a GPU does in software.
fn indices(point: usize, n: usize) -> [usize; 3] {
    [0, 1, 2].map(|axis| (point >> (axis * n.trailing_zeros())) & (n - 1))
}

fn shells(grid: &[f64], n: usize, [i, j, k]: [usize; 3]) -> Shells {
    let ([south, _, north], [below, _, above]) = (around(j, n), around(k, n));
    let [before, here, after] = around(i, n).map(|i| {
        let at = |j: usize, k: usize| grid[(k * n + j) * n + i];
        Slice {
            centre: at(j, k),
            sides: at(south, k) + at(north, k) + at(j, below) + at(j, above),
            diagonals: at(south, below) + at(north, below) + at(south, above) + at(north, above),
        }
    });
    Shells::new(before, here, after)
}

/// The value of `coarse` at a point of the grid of side `n` above it.
fn interpolate(coarse: &[f64], n: usize, [i, j, k]: [usize; 3]) -> f64 {
    let mut sum = 0.0;
    for k in parents(k, n) {
        for j in parents(j, n) {
            for i in parents(i, n) {
                sum += coarse[(k * (n / 2) + j) * (n / 2) + i];
            }
        }
    }
    sum / 8.0
}
