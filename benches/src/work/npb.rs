//! The NAS kernels of the examples, and the same inner code under rayon's loops.

use crate::sample::{Measurement, typical_time};
use omp_examples::npb::cg::{self, Estimate, Matrix};
use omp_examples::npb::mg::{self, planes};
use omp_examples::npb::{Class, Report, ep, ft, is};
use rayon::prelude::*;

/// The least that one of rayon's jobs does, in elements of a vector or grid.
const GRAIN: usize = 2048;

pub fn time(run: fn(Class) -> Report) -> Measurement {
    let mut checksum = 0.0;
    let seconds = typical_time(1, || {
        let report = run(Class::W);
        assert!(report.verified, "{report}");
        checksum = report.checksum;
        report.time
    });
    Measurement { seconds, checksum }
}

pub fn rayon_ep(class: Class) -> Report {
    ep::run(class, |pairs| {
        (0..pairs / ep::BATCH).into_par_iter().map(ep::tally_batch).reduce(ep::Tally::default, |mut tally, more| {
            tally += more;
            tally
        })
    })
}

pub fn rayon_is(class: Class) -> Report {
    is::run(class, |keys, counts| {
        let histogram = |keys: &[u32]| {
            let mut histogram = vec![0; counts.len()];
            keys.iter().for_each(|&key| histogram[key as usize] += 1);
            histogram
        };
        let share = keys.len().div_ceil(rayon::current_num_threads());
        for histogram in keys.par_chunks(share).map(histogram).collect::<Vec<Vec<u32>>>() {
            counts.iter_mut().zip(histogram).for_each(|(count, more)| *count += more);
        }
    })
}

pub fn rayon_cg(class: Class) -> Report {
    cg::run(class, |a, steps| {
        let mut x = vec![1.0; a.order()];
        (0..steps).map(|_| inverse_iteration(a, &mut x)).last().unwrap_or_default()
    })
}

fn inverse_iteration(a: &Matrix, x: &mut [f64]) -> Estimate {
    let dot = |x: &[f64], y: &[f64]| x.par_iter().zip(y).with_min_len(GRAIN).map(|(x, y)| x * y).sum::<f64>();
    let (mut z, mut q, mut g, mut p) = (vec![0.0; x.len()], vec![0.0; x.len()], x.to_vec(), x.to_vec());
    let mut rho = dot(x, x);
    for _ in 0..cg::INNER_STEPS {
        let multiply = |(i, q): (usize, &mut f64)| {
            *q = a.row_times(i, &p);
            p[i] * *q
        };
        let alpha = rho / q.par_iter_mut().enumerate().map(multiply).sum::<f64>();
        let descend = |(z, g, p, q): (&mut f64, &mut f64, &f64, &f64)| {
            *z += alpha * p;
            *g -= alpha * q;
            *g * *g
        };
        let next_rho: f64 = (&mut z, &mut g, &p, &q).into_par_iter().with_min_len(GRAIN).map(descend).sum();
        let beta = next_rho / rho;
        p.par_iter_mut().zip(&g).with_min_len(GRAIN).for_each(|(p, g)| *p = g + beta * *p);
        rho = next_rho;
    }
    let error: f64 = x.par_iter().enumerate().map(|(i, x)| (x - a.row_times(i, &z)).powi(2)).sum();
    let estimate = Estimate { eigenvalue: 1.0 / dot(x, &z), residual: error.sqrt() };
    let scale = 1.0 / dot(&z, &z).sqrt();
    x.par_iter_mut().zip(&z).with_min_len(GRAIN).for_each(|(x, z)| *x = scale * z);
    estimate
}

pub fn rayon_mg(class: Class) -> Report {
    mg::run::<Rayon>(class)
}

pub fn rayon_ft(class: Class) -> Report {
    ft::run::<Rayon>(class)
}

struct Rayon;

fn for_each_plane(n: usize, grid: &mut [f64], sweep: impl Fn(usize, &mut [f64]) + Sync) {
    grid.par_chunks_mut(n * n).with_min_len(GRAIN / (n * n)).enumerate().for_each(|(k, plane)| sweep(k, plane));
}

impl mg::Sweeps for Rayon {
    fn clear(n: usize, u: &mut [f64]) {
        for_each_plane(n, u, |_, plane| plane.fill(0.0));
    }

    fn restrict(n: usize, fine: &[f64], coarse: &mut [f64]) {
        for_each_plane(n, coarse, |k, plane| planes::restrict(n, k, fine, plane));
    }

    fn prolong(n: usize, coarse: &[f64], fine: &mut [f64]) {
        for_each_plane(n, fine, |k, plane| planes::prolong(n, k, coarse, plane));
    }

    fn residual(n: usize, u: &[f64], v: &[f64], residual: &mut [f64]) {
        for_each_plane(n, residual, |k, plane| planes::residual(n, k, u, v, plane));
    }

    fn smooth(n: usize, residual: &[f64], u: &mut [f64]) {
        for_each_plane(n, u, |k, plane| planes::smooth(n, k, residual, plane));
    }

    fn sum_of_squares(grid: &[f64]) -> f64 {
        grid.par_iter().map(|value| value * value).sum()
    }
}

impl ft::Passes for Rayon {
    fn for_each_part(field: &mut [ft::Block], len: usize, pass: impl Fn(usize, &mut [ft::Block]) + Sync) {
        field.par_chunks_mut(len).enumerate().for_each(|(index, part)| pass(index, part));
    }
}
