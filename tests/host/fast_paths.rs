//! Formulas, subscripts under an `if` and gathers, on what is not a plain slice.

use std::collections::VecDeque;
use std::sync::Arc;

use ndarray::{Array1, Array2};
use omp_tests::on_each_team;

use crate::table;

const N: usize = 37;

#[test]
#[omp::enable]
fn on_ndarray() {
    on_each_team(|| {
        let (x, keys) = (Array1::from_iter((0..N * N).map(|i| i as f64)), Array1::from_iter((0..N).rev()));
        let (mut flat, mut square, mut sums) = (Array1::zeros(N * N), Array2::zeros((N, N)), vec![0.0; N]);
        let at = |i: usize, j: usize| i * N + j;
        #[omp::parallel_for]
        for i in 0..N {
            for j in 0..N {
                if j > 0 {
                    flat[at(i, j)] = x[at(i, j - 1)];
                    square[[i, j]] = x[at(i, j)];
                }
            }
            let mut sum = 0.0;
            #[omp::simd(reduction(+: sum))]
            for k in 0..i {
                sum += x[keys[k]];
            }
            sums[i] = sum;
        }
        let unless_first = |less: usize| table(N * N, |it| if it % N == 0 { 0.0 } else { (it - less) as f64 });
        assert_eq!((flat.to_vec(), Vec::from_iter(square)), (unless_first(1), unless_first(0)));
        assert_eq!(sums, table(N, |i| (N - i..N).sum::<usize>() as f64));
    });
}

#[omp::threadprivate]
static ROW: Vec<f64> = Vec::new();
#[omp::threadprivate]
static SHIFT: usize = 0;

#[test]
#[omp::enable]
fn on_threadprivate_statics() {
    on_each_team(|| {
        let (x, keys, mut sums) = (table(2 * N, |i| i as f64), table(N, |k| N - 1 - k), vec![0.0; N]);
        #[omp::parallel_for]
        for i in 0..N {
            (ROW, SHIFT) = (vec![0.0; i], i);
            for j in 0..N {
                if j < i {
                    ROW[j] = x[j + SHIFT];
                }
            }
            let mut sum = 0.0;
            #[omp::simd(reduction(+: sum))]
            for k in N - i..N {
                sum += ROW[keys[k]];
            }
            sums[i] = sum;
        }
        assert_eq!(sums, table(N, |i| (i..2 * i).sum::<usize>() as f64));
    });
    let (keys, mut sum) = (table(N, |k| k % 3), 0.0);
    (ROW, SHIFT) = (vec![0.0, 1.0, 2.0, 3.0], 1);
    #[omp::simd(reduction(+: sum))]
    for k in 0..N {
        sum += ROW[keys[k] + SHIFT];
    }
    assert_eq!(sum, (N + keys.iter().sum::<usize>()) as f64);
}

#[omp::threadprivate]
static ROWS: Vec<Vec<f64>> = vec![vec![0.0; N]; 2];

#[test]
#[omp::enable]
fn on_the_rows_and_the_offset_of_a_thread() {
    on_each_team(|| {
        let (x, mut sums, mut shifted) = (table(2 * N, |i| i as f64), [0.0; 2], 0.0);
        #[omp::parallel_for]
        for i in 0..2 {
            for j in 0..N {
                ROWS[i][j] = x[j];
                sums[i] += ROWS[i][j];
            }
        }
        #[omp::parallel]
        {
            SHIFT = N;
            #[omp::for_loop(reduction(+: shifted))]
            for j in 0..N {
                shifted += x[j + SHIFT];
            }
        }
        assert_eq!((sums, shifted), ([x[..N].iter().sum(); 2], x[N..].iter().sum()));
    });
}

#[test]
#[omp::enable]
fn a_lone_simd_takes_any_container() {
    let (shared, queue) = (Arc::<[f64]>::from([2.0; N]), VecDeque::from([3.0; N]));
    let (mut rows, mut array, mut sum) = ([[0.0; N]; 2], Array1::zeros(N), 0.0);
    for i in 0..2 {
        #[omp::simd(reduction(+: sum))]
        for j in 0..N {
            (rows[i][j], ROWS[i][j]) = (shared[j], queue[j]);
            array[j] = rows[i][j] * ROWS[i][j];
            sum += array[j];
        }
    }
    assert_eq!((rows, sum), ([[2.0; N]; 2], 12.0 * N as f64));
}

#[test]
#[omp::enable]
fn types_are_inferred_as_without_the_directive() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Cell(u8);

    let (keys, base, x) = (table(N, |k| k as u32), 1u8, table(N + 1, |k| k as f64));
    let (mut old, mut new, mut kept, mut sum) = (Vec::new(), vec![Cell(1); N], vec![Cell(0); N], 0.0);
    for _ in 0..2 {
        #[omp::simd(reduction(+: sum))]
        for j in 1..old.len() {
            let (key, offset): (usize, usize) = (keys[j] as _, base as _);
            new[j] = old[j - 1];
            kept[j] = old[j];
            sum += x[offset + j] - x[key];
        }
        old = new.clone();
    }
    assert_eq!((&kept[1..], sum), (&[Cell(1); N - 1][..], (N - 1) as f64));
}

#[omp::enable]
fn shift_rows(to: &mut omp::Shared<[f64]>, from: &mut omp::Shared<[f64]>, keys: &[usize]) -> f64 {
    let at = |i: usize, j: usize| i * N + j;
    #[omp::for_loop]
    for i in 0..N {
        for j in 0..N {
            if j + 1 < N {
                to[at(i, j)] = from[at(i, j + 1)];
            }
        }
    }
    let mut sum = 0.0;
    #[omp::simd(reduction(+: sum))]
    for k in 0..keys.len() {
        sum += to[keys[k]];
    }
    sum
}

#[test]
#[omp::enable]
fn on_shared_parameters() {
    on_each_team(|| {
        let (mut to, mut from, keys) = (vec![0.0; N * N], table(N * N, |i| i as f64), table(N, |k| k * N));
        #[omp::parallel]
        {
            let sum = shift_rows(&mut to, &mut from, &keys);
            assert_eq!(sum, (N + keys.iter().sum::<usize>()) as f64);
        }
        assert_eq!(to, table(N * N, |it| if it % N == N - 1 { 0.0 } else { (it + 1) as f64 }));
    });
}
