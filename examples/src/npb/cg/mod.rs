//! CG: estimates an eigenvalue of a sparse matrix by inverse iteration with conjugate gradients.

mod device;
mod host;
mod matrix;

pub use device::solve_on_device;
pub use host::solve_on_host;
pub use matrix::Matrix;

use super::{Class, Report};
use std::time::Instant;

/// The steps of conjugate gradients in each step of the inverse iteration.
pub const INNER_STEPS: usize = 25;
const OUTER_STEPS: usize = 15;

/// The state after the last step of the inverse iteration.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    /// `1 / (x . z)`, the eigenvalue nearest to zero.
    pub eigenvalue: f64,
    /// The norm of `x - A z`.
    pub residual: f64,
}

/// Runs `solve` for the given number of outer steps on the class's matrix, and checks the eigenvalue.
pub fn run(class: Class, solve: fn(&Matrix, usize) -> Estimate) -> Report {
    let (order, entries, shift, zeta) = match class {
        Class::S => (1400, 7, 10.0, 8.5971775078648),
        Class::W => (7000, 8, 12.0, 10.362595087124),
        Class::A => (14000, 11, 20.0, 17.130235054029),
    };
    let matrix = Matrix::random(order, entries, shift);
    solve(&matrix, 1);
    let start = Instant::now();
    let estimate = solve(&matrix, OUTER_STEPS);
    let mut report = Report::new(start.elapsed(), shift + estimate.eigenvalue);
    report.check_near("zeta", [shift + estimate.eigenvalue], [zeta], 1e-10);
    report.note("residual", format_args!("{:.3e}", estimate.residual));
    report
}
