//! Short loops over the components of a vector or the points of a stencil, which are written out.

use std::ops::Index;

use omp_tests::on_each_team;

use crate::{assert_panics, table};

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

#[test]
#[omp::enable]
fn a_written_subscript_may_follow_the_variable() {
    on_each_team(|| {
        let (mut flat, mut nested) = (vec![0.0; 2 * N * 5], vec![[0.0; 3]; N]);
        #[omp::parallel_for]
        for i in 0..2 {
            for j in 0..N {
                for k in 0..5 {
                    flat[(i * N + j) * 5 + k] = (i * N * 5 + j * 5 + k) as f64 / WEIGHTS[j];
                }
            }
        }
        assert_eq!(flat, table(2 * N * 5, |it| it as f64 / 2.0));
        let mut sum = 0.0;
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..N {
            for k in 1..=2 {
                nested[i][k] += flat[2 * i + k];
                sum += nested[i][k];
            }
        }
        assert_eq!(nested, table(N, |i| [0.0, i as f64 + 0.5, i as f64 + 1.0]));
        assert_eq!(sum, nested.as_flattened().iter().sum());
    });
}

#[test]
#[omp::enable]
fn the_points_of_a_stencil_keep_their_order() {
    let u = table(N * N, |it| it as u64);
    let around = |i: usize, j: usize| (0..9).fold(0, |all, it| 3 * all + u[(i + it / 3 - 1) * N + j + it % 3 - 1]);
    let is_inside = |it| (1..N - 1).contains(&it);
    let expected = table(N * N, |it| if is_inside(it / N) && is_inside(it % N) { around(it / N, it % N) } else { 0 });
    on_each_team(|| {
        let (mut by_rows, mut collapsed) = (vec![0; N * N], vec![0; N * N]);
        #[omp::parallel_for]
        for i in 1..N - 1 {
            for j in 1..N - 1 {
                for di in -1..=1 {
                    for dj in -1..2isize {
                        let (row, column) = ((i as isize + di) as usize, (j as isize + dj) as usize);
                        by_rows[i * N + j] = 3 * by_rows[i * N + j] + u[row * N + column];
                    }
                }
            }
        }
        #[omp::parallel_for(collapse(2))]
        for i in 1..N - 1 {
            for j in 1..N - 1 {
                for di in 0..3 {
                    for dj in 0..3 {
                        collapsed[i * N + j] = 3 * collapsed[i * N + j] + u[(i + di - 1) * N + j + dj - 1];
                    }
                }
            }
        }
        assert_eq!((&by_rows, &collapsed), (&expected, &expected));
    });
}

#[test]
#[omp::enable]
fn a_component_beyond_its_array_panics() {
    let (flat, mut sum) = (vec![1.0; 3 * N - 1], 0.0);
    assert_panics("the len is 119 but the index is 119", || {
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..N {
            for k in 0..3 {
                sum += flat[3 * i + k];
            }
        }
    });
}

#[omp::threadprivate]
static STRIDE: usize = 2;

#[test]
#[omp::enable]
fn short_loops_beside_a_call_stay_as_they_are() {
    let (x, seed, mut sums) = (table(256 + N, |i| i as u64), 1u64, [[0; N]; 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        for j in 0..N {
            for k in 0..4 {
                sums[i][j] += x[j + (k * 1_000_000_007 % 13) as usize] * (k + seed);
            }
            for k in -1..=1 {
                let offset: i32 = k - 1;
                sums[i][j] += x[j + (k as usize & 3)] + x[offset.unsigned_abs() as usize];
            }
            for k in 0..2 {
                sums[i][j] += x[j * STRIDE + k];
            }
        }
    }
    let first = |j| (0..4).map(|k| (j + k * 1_000_000_007 % 13) * (k + 1)).sum::<u64>();
    assert_eq!(sums[1], std::array::from_fn(|j| first(j as u64) + 7 * j as u64 + 8));
}

// In each of the next tests the short loop is alone, since one that cannot be written out keeps all beside it as they are.

#[test]
#[omp::enable]
fn a_wide_variable_does_not_overflow_under_a_cast() {
    let (x, seed, mut sums) = (table(13 + N, |i| i as u64), 1u64, [[0; N]; 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        for j in 0..N {
            for k in 0..4 {
                sums[i][j] += x[j + (k * 1_000_000_007 % 13) as usize] * (k + seed);
            }
        }
    }
    assert_eq!(sums[1], std::array::from_fn(|j| (0..4).map(|k| (j as u64 + k * 1_000_000_007 % 13) * (k + 1)).sum()));
}

#[test]
#[omp::enable]
fn a_signed_variable_may_be_cast_or_have_a_method_called() {
    let (x, mut cast, mut distant) = (table(3 + N, |i| i), [[0; N]; 2], [[0; N]; 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        for j in 0..N {
            for k in -1..=1 {
                cast[i][j] += x[j + (k as usize & 3)];
            }
        }
        for j in 0..N {
            for k in 0..3 {
                let offset: i32 = k - 1;
                distant[i][j] += x[j + offset.max(0) as usize];
            }
        }
    }
    assert_eq!((cast[1], distant[1]), (std::array::from_fn(|j| 3 * j + 4), std::array::from_fn(|j| 3 * j + 1)));
}

#[test]
#[omp::enable]
fn a_stride_may_be_threadprivate() {
    let (x, mut sums) = (table(2 * N, |i| i), [[0; N]; 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        for j in 0..N {
            for k in 0..2 {
                sums[i][j] += x[j * STRIDE + k];
            }
        }
    }
    assert_eq!(sums[1], std::array::from_fn(|j| 4 * j + 1));
}

#[test]
#[omp::enable]
fn arithmetic_on_the_variable_keeps_its_width() {
    let (x, mut sums) = (table(400, |k| k), [0; 2]);
    let add = |j: usize, k: usize| x[j * (k * 1_000_000_007 % 13)] * x[k * 2_654_435_761 % 16];
    let expected: usize = (0..20).flat_map(|j| (0..4).map(move |k| add(j, k))).sum();
    #[omp::parallel_for]
    for i in 0..2 {
        for j in 0..20 {
            for k in 0..4 {
                sums[i] += x[j * (k * 1_000_000_007 % 13)] * x[k * 2_654_435_761 % 16];
            }
        }
    }
    assert_eq!(sums, [expected; 2]);
}

#[test]
#[omp::enable]
fn a_constant_table_may_lack_the_components_of_a_branch_not_taken() {
    const OFFSETS: [usize; 2] = [0, 1];
    let (x, mut sums) = (table(N, |k| k), [1; 2]);
    #[omp::parallel_for]
    for i in 0..2 {
        if OFFSETS.len() >= 3 {
            for j in 0..20 {
                for k in 0..3 {
                    sums[i] += x[j + OFFSETS[k]];
                }
            }
        }
    }
    assert_eq!(sums, [1; 2]);
}
