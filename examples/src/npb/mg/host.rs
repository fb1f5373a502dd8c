//! MG on the host, a plane to an iteration.

use super::{Sweeps, planes};

/// A grid with a shorter side is swept sooner than a team can share it out.
const PARALLEL_SIDE: usize = 16;

/// The sweeps on all cores.
pub struct Host;

#[omp::enable]
impl Sweeps for Host {
    fn clear(n: usize, u: &mut [f64]) {
        #[omp::parallel_for(schedule(auto), if(n >= PARALLEL_SIDE))]
        for plane in u.chunks_mut(n * n) {
            plane.fill(0.0);
        }
    }

    fn restrict(n: usize, fine: &[f64], coarse: &mut [f64]) {
        #[omp::parallel_for(schedule(auto), if(n >= PARALLEL_SIDE))]
        for (k, plane) in coarse.chunks_mut(n * n).enumerate() {
            planes::restrict(n, k, fine, plane);
        }
    }

    fn prolong(n: usize, coarse: &[f64], fine: &mut [f64]) {
        #[omp::parallel_for(schedule(auto), if(n >= PARALLEL_SIDE))]
        for (k, plane) in fine.chunks_mut(n * n).enumerate() {
            planes::prolong(n, k, coarse, plane);
        }
    }

    fn residual(n: usize, u: &[f64], v: &[f64], residual: &mut [f64]) {
        #[omp::parallel_for(schedule(auto), if(n >= PARALLEL_SIDE))]
        for (k, plane) in residual.chunks_mut(n * n).enumerate() {
            planes::residual(n, k, u, v, plane);
        }
    }

    fn smooth(n: usize, residual: &[f64], u: &mut [f64]) {
        #[omp::parallel_for(schedule(auto), if(n >= PARALLEL_SIDE))]
        for (k, plane) in u.chunks_mut(n * n).enumerate() {
            planes::smooth(n, k, residual, plane);
        }
    }

    fn sum_of_squares(grid: &[f64]) -> f64 {
        let mut sum = 0.0;
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..grid.len() {
            sum += grid[i] * grid[i];
        }
        sum
    }
}
