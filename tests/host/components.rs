//! Short loops over the components of a vector, inside a loop that divides.

use std::ops::Index;

use crate::table;

const N: usize = 40;
const WEIGHTS: [f64; N] = [2.0; N];

#[omp::enable]
fn total<const D: usize>(points: &[[f64; D]]) -> [f64; D] {
    let mut totals = [[0.0; D]];
    #[omp::parallel_for]
    for i in 0..1 {
        let mut force = [0.0; D];
        for j in 0..N {
            if D == 3 {
                for k in 0..3 {
                    force[k] += points[j][k] / WEIGHTS[j];
                }
            } else {
                force[0] += points[j][0] / WEIGHTS[j];
            }
        }
        totals[i] = force;
    }
    totals[0]
}

#[test]
fn a_component_under_an_if_need_not_exist() {
    assert_eq!(total(&[[1.0, 2.0]; N]), [20.0, 0.0]);
    assert_eq!(total(&[[1.0, 2.0, 3.0]; N]), [20.0, 40.0, 60.0]);
}

#[test]
#[omp::enable]
fn the_variable_may_take_part_in_arithmetic() {
    let (flat, steps, mut totals) = (table(3 * N, |i| (i % 3) as f64), [4.0, 8.0], [[0.0; 3]; 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        let mut force = [0.0; 3];
        for j in 0..N {
            for k in 0..3 {
                force[k] += (flat[3 * j + r#k] + if k > 0 { steps[k - 1] } else { 1.0 }) / WEIGHTS[j];
            }
        }
        totals[i] = force;
    }
    assert_eq!(totals, [[20.0, 100.0, 200.0]; 2]);
}

/// An `i32` counts from -1, as a Fortran array may.
struct Offset([f64; 4]);

impl Index<usize> for Offset {
    type Output = f64;

    fn index(&self, index: usize) -> &f64 {
        &self.0[index]
    }
}

impl Index<i32> for Offset {
    type Output = f64;

    fn index(&self, index: i32) -> &f64 {
        &self.0[(index + 1) as usize]
    }
}

#[test]
#[omp::enable]
fn the_variable_keeps_its_type() {
    let (offset, mut totals) = (Offset([1.0, 2.0, 4.0, 8.0]), [([0.0; 3], 0.0); 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        let (mut force, mut sum) = ([0.0; 3], 0.0);
        for j in 0..N {
            for k in 0..3 {
                force[k] += offset[k] / WEIGHTS[j];
            }
            for k in 0..3 {
                sum += offset[k];
            }
        }
        totals[i] = (force, sum);
    }
    assert_eq!(totals, [([20.0, 40.0, 80.0], 560.0); 2]);
}
