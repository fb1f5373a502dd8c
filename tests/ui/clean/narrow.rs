//! Subscripts in 32 bits, and loops over components, draw no lint.

#![allow(clippy::cast_sign_loss, clippy::needless_range_loop)]

const SHIFT: i32 = 1;

#[omp::parallel_for(collapse(2))]
pub fn shifted(n: i32, next: &mut [f64], u: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            next[(i * n + j) as usize] = u[(j + SHIFT) as usize] - u[(i + 1) as usize];
        }
    }
}

#[omp::parallel_for]
pub fn components(forces: &mut [[f64; 3]], points: &[[f64; 3]], weights: &[f64]) {
    for i in 0..forces.len() {
        let mut force = [0.0; 3];
        for j in 0..points.len() {
            for k in 0..3 {
                force[k] += points[j][k] / weights[j];
            }
        }
        forces[i] = force;
    }
}
