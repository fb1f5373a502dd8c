//! Closures that are formulas, whose calls are written out, and the numbers that a loop passes to functions.

use std::num::Wrapping;

use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[test]
#[omp::enable]
fn a_subscript_through_a_formula_is_inferred() {
    on_each_team(|| {
        let (n, m) = (table(1, |_| 5)[0], 7);
        let row = |i, j| i * n + j;
        let at = |i: usize, j: usize, k: usize| -> usize { row(i, j) * m + k };
        let (from, mut to) = (table(4 * n * m, |k| k * k), vec![0; 4 * n * m]);
        #[omp::parallel_for]
        for i in 0..4 {
            for j in 0..n {
                for k in 1..m {
                    let here = at(i, j, k);
                    to[here] = from[here] - from[at(i, j, k - 1)];
                }
            }
        }
        assert_eq!(to, table(4 * n * m, |k| if k % m == 0 { 0 } else { 2 * k - 1 }));
    });
}

#[test]
#[omp::enable]
fn formulas_that_overlap_panic() {
    let (n, mut a) = (table(1, |_| 3)[0], vec![0; 20]);
    let at = |i, j| i * n + j;
    assert_panics("`a`", || {
        #[omp::parallel_for]
        for i in 0..4 {
            for j in 0..=n {
                a[at(i, j)] = i;
            }
        }
    });
}

#[test]
#[omp::enable]
fn parameters_keep_their_types_and_their_order() {
    let (width, mut found) = (300, vec![(0, 0, String::new()); 3]);
    let pixel = |x: i32, y: i32| (y * width + x) as usize;
    let mix = |seed: u64| seed * 4_000_000_000;
    let swapped = |j, i| j * width - i;
    #[omp::parallel_for]
    for i in 0..3 {
        let (row, j) = (i as i32, 1);
        found[i] = (pixel(-1, row + 1), swapped(row, j), mix(2).to_string());
    }
    assert_eq!(found, table(3, |i| (300 * i + 299, 300 * i as i32 - 1, "8000000000".to_owned())));
}

#[test]
#[omp::enable]
fn a_formula_keeps_the_variables_that_it_captured() {
    macro_rules! declare {
        ($name:ident) => {
            let $name = 1000;
            assert_eq!($name, 1000);
        };
    }
    const STEP: usize = 4;
    let (shadowed, private, declared, mut moved) = (1, 2, 3, 5);
    let (a, b, c, d) = (|i: usize| i + shadowed, |i: usize| i + private, |i: usize| i + declared, |i: usize| i + STEP);
    let first = |i: usize| i + shadowed;
    let second = |i: usize| i + private;
    let third = |i: usize| i + declared;
    let fourth = |i: usize| i + STEP;
    let fifth = move |i: usize| i + moved;
    moved += 1000;
    declare!(declared);
    let mut found = [[0; 5]; 4];
    #[omp::parallel_for(private(private))]
    for i in 0..4 {
        const STEP: usize = 1000;
        let shadowed = STEP + moved;
        private = shadowed;
        found[i] = [first(i), second(i), third(i), fourth(i), fifth(i) + private - shadowed];
    }
    assert_eq!(found, [0, 1, 2, 3].map(|i| [a(i), b(i), c(i), d(i), i + 5]));
}

#[test]
#[omp::enable]
fn a_formula_that_is_used_in_other_ways_stays() {
    let (n, mut a) = (10, vec![0; 4]);
    let at = |i| i * n;
    macro_rules! last {
        () => {
            at(3)
        };
    }
    let twice = |i| i * n * 2;
    #[omp::parallel_for]
    for i in 0..4 {
        a[i] = at(i) + twice(i) + twice(i.min(1));
    }
    assert_eq!((a, last!()), (vec![0, 50, 80, 110], 30));
}

#[test]
#[omp::enable]
fn literals_and_results_keep_their_types() {
    let (rows, weights) = (table(4, |k| vec![k; 20]), [0.1, 0.2]);
    let cell = |t: f32| (t / 0.1) as usize;
    let weight = |k| -> f32 { weights[k] };
    let mut found = [(0, 0.0); 2];
    #[omp::parallel_for]
    for i in 0..2 {
        let mut sum = 0;
        for j in 0..10 {
            sum += rows[cell(0.3)][j + cell(0.3)];
        }
        found[i] = (sum, f64::from(weight(i).sqrt()));
    }
    assert_eq!(found, [0.1f32, 0.2].map(|weight| (30, f64::from(weight.sqrt()))));
}

#[test]
#[omp::enable]
fn calls_in_macros_and_move_closures_stay() {
    macro_rules! sum_over {
        ($variable:ident, $range:expr, $term:expr) => {
            $range.map(|$variable| $term).sum::<usize>()
        };
    }
    let (n, x, mut a) = (3, table(9, |k| k), vec![0; 3]);
    let (start, get) = (|i: usize| i * n, &x);
    let scaled = |i: usize| i * n;
    let element = |i: usize, j: usize| x[i * n + j];
    #[omp::parallel_for]
    for i in 0..n {
        let all = (0..n).flat_map(|j| (0..n).map(move |k| element(k, j))).sum::<usize>();
        a[i] = all + sum_over!(n, 0..3, scaled(n)) + get[start(i)];
    }
    assert_eq!(a, [45, 48, 51]);
}

#[test]
#[omp::enable]
fn nested_calls_build_quickly() {
    let (n, x, mut a) = (7, table(40, |k| k), [0; 3]);
    let f = |k: usize| k * k % n + k * k % 2;
    #[omp::parallel_for]
    for i in 0..3 {
        for j in 0..20 {
            a[i] += x[j + f(f(f(f(f(f(f(f(f(f(f(f(i))))))))))))];
        }
    }
    assert_eq!(a, [0, 1, 2].map(|i| 190 + 20 * (0..12).fold(i, |k, _| k * k % 7 + k * k % 2)));
}

fn at(i: usize) -> usize {
    i + 100
}

macro_rules! test_with {
    ($callee:ident) => {
        #[test]
        #[omp::enable]
        fn a_function_of_the_same_name_from_outside_a_macro_is_called() {
            let (n, mut a) = (10, vec![0; 3]);
            let at = |i: usize| i * n;
            #[omp::parallel_for]
            for i in 0..3 {
                a[i] = at(i) + $callee(i);
            }
            assert_eq!(a, [100, 111, 122]);
        }
    };
}
test_with!(at);

#[test]
#[omp::enable]
fn arguments_are_copied_and_reborrowed_as_written() {
    fn add(total: &mut usize, n: usize, step: Wrapping<usize>, limit: f64) {
        *total += n + step.0 + limit as usize;
    }
    fn lend(total: &mut usize) -> &mut usize {
        total
    }
    let (mut total, step, limit) = (0, Wrapping(2), 9.0f64);
    let (n, lent) = (table(1, |_| 4)[0], lend(&mut total));
    #[omp::simd]
    for _ in 0..n {
        add(lent, n, step, limit.sqrt());
    }
    assert_eq!(total, 36);
}
