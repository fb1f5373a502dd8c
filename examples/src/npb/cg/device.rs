//! CG on a device. The matrix and the vectors stay there, and only scalars cross over.

use super::{Estimate, INNER_STEPS, Matrix};

/// Takes `steps` steps of inverse iteration on the default device.
#[omp::enable]
pub fn solve_on_device(a: &Matrix, steps: usize) -> Estimate {
    let n = a.order();
    let mut x = vec![1.0; n];
    let (mut z, mut g, mut p, mut q) = (vec![0.0; n], vec![0.0; n], vec![0.0; n], vec![0.0; n]);
    let mut estimate = Estimate::default();
    #[omp::target_data(map(to: a, x), map(alloc: z, g, p, q))]
    for _ in 0..steps {
        axpby(0.0, &x, 0.0, &mut z);
        axpby(1.0, &x, 0.0, &mut g);
        axpby(1.0, &x, 0.0, &mut p);
        let mut rho = dot(&g, &g);
        for _ in 0..INNER_STEPS {
            multiply(a, &p, &mut q);
            let alpha = rho / dot(&p, &q);
            axpby(alpha, &p, 1.0, &mut z);
            axpby(-alpha, &q, 1.0, &mut g);
            let next_rho = dot(&g, &g);
            axpby(1.0, &g, next_rho / rho, &mut p);
            rho = next_rho;
        }
        multiply(a, &z, &mut q);
        axpby(1.0, &x, -1.0, &mut q);
        estimate = Estimate { eigenvalue: 1.0 / dot(&x, &z), residual: dot(&q, &q).sqrt() };
        axpby(1.0 / dot(&z, &z).sqrt(), &z, 0.0, &mut x);
    }
    estimate
}

/// `y = A x`
#[omp::target_teams_loop]
fn multiply(a: &Matrix, x: &[f64], y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] = a.row_times(i, x);
    }
}

/// `y = a x + b y`
#[omp::target_teams_loop]
fn axpby(a: f64, x: &[f64], b: f64, y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] = a * x[i] + b * y[i];
    }
}

#[omp::enable]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    let mut sum = 0.0;
    #[omp::target_teams_loop(reduction(+: sum))]
    for i in 0..x.len() {
        sum += x[i] * y[i];
    }
    sum
}
