//! CG on the host, in one parallel region.

use super::{Estimate, INNER_STEPS, Matrix};

/// Takes `steps` steps of inverse iteration on all cores.
///
/// The scalars are private. A reduction gives every thread the total, so none waits for a `single` to compute them.
#[omp::enable]
pub fn solve_on_host(a: &Matrix, steps: usize) -> Estimate {
    let n = a.order();
    let mut x = vec![1.0; n];
    let (mut z, mut g, mut p, mut q) = (vec![0.0; n], vec![0.0; n], vec![0.0; n], vec![0.0; n]);
    let mut estimate = Estimate::default();
    #[omp::parallel]
    for _ in 0..steps {
        let mut rho = 0.0;
        #[omp::for_loop(reduction(+: rho))]
        for i in 0..n {
            z[i] = 0.0;
            g[i] = x[i];
            p[i] = x[i];
            rho += x[i] * x[i];
        }

        for _ in 0..INNER_STEPS {
            let mut pq = 0.0;
            #[omp::for_loop(schedule(auto), reduction(+: pq))]
            for i in 0..n {
                q[i] = a.row_times(i, &p);
                pq += p[i] * q[i];
            }
            let alpha: f64 = rho / pq;
            let mut next_rho = 0.0;
            #[omp::for_loop(reduction(+: next_rho))]
            for i in 0..n {
                z[i] += alpha * p[i];
                g[i] -= alpha * q[i];
                next_rho += g[i] * g[i];
            }
            let beta: f64 = next_rho / rho;
            #[omp::for_loop]
            for i in 0..n {
                p[i] = g[i] + beta * p[i];
            }
            rho = next_rho;
        }

        let (mut error, mut xz, mut zz) = (0.0f64, 0.0, 0.0f64);
        #[omp::for_loop(schedule(auto), reduction(+: error, xz, zz))]
        for i in 0..n {
            error += (x[i] - a.row_times(i, &z)).powi(2);
            xz += x[i] * z[i];
            zz += z[i] * z[i];
        }
        #[omp::masked]
        {
            estimate = Estimate { eigenvalue: 1.0 / xz, residual: error.sqrt() };
        }
        let scale = 1.0 / zz.sqrt();
        #[omp::for_loop]
        for i in 0..n {
            x[i] = scale * z[i];
        }
    }
    estimate
}
