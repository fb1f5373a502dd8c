//! Subscripts under an `if` in a directive's own loop, which are checked only near its ends.

use omp_tests::on_each_team;
use rayon::prelude::*;

use crate::{assert_panics, table};

/// Makes tests that run a nest with its directive and without, at several sizes, and compare what it writes and sums.
macro_rules! as_serial {
    ($($name:ident [$($clauses:tt)*] |$n:ident, $a:ident, $b:ident, $sum:ident| { $($nest:tt)* })*) => {$(
        #[test]
        #[omp::enable]
        fn $name() {
            for $n in [1usize, 2, 3, 4, 9, 37] {
                let $b = table($n * $n, |k| (k * k % 17) as f64);
                let (mut $a, mut $sum) = (vec![1.0; $n * $n], 0.0);
                $($nest)*
                let expected = ($a, $sum);
                on_each_team(|| {
                    let (mut $a, mut $sum) = (vec![1.0; $n * $n], 0.0);
                    #[omp::parallel_for(reduction(+: $sum), $($clauses)*)]
                    $($nest)*
                    assert_eq!(($a, $sum), expected);
                });
            }
        }
    )*};
}

as_serial! {
    neighbours [] |n, a, b, sum| {
        for i in 0..n * n {
            a[i] = if i > 0 { b[i - 1] } else { 0.0 } + if i + 3 < n * n { b[i + 3] } else { 0.0 };
            sum += a[i];
        }
    }
    backwards_in_small_chunks [schedule(dynamic, 5)] |n, a, b, sum| {
        for i in (0..n * n).rev().step_by(2) {
            if i >= n {
                a[i] = b[i - n];
                sum += b[i];
            }
        }
    }
    a_grid_that_skips_its_edge [collapse(2)] |n, a, b, sum| {
        for i in 0..n {
            for j in 0..n {
                if i == 0 || j == 0 || i == n - 1 || j == n - 1 {
                    continue;
                }
                a[i * n + j] = b[(i - 1) * n + j] + b[(i + 1) * n + j] + b[i * n + j - 1] + b[i * n + j + 1];
                sum += a[i * n + j];
            }
        }
    }
    a_triangle [collapse(2)] |n, a, b, sum| {
        for i in 0..n {
            for j in 0..n - i {
                if i > 0 {
                    a[i * n + j] = b[(i - 1) * n + j];
                }
                sum += b[j];
            }
        }
    }
    narrow_subscripts [] |n, a, b, sum| {
        for i in 0..(n * n) as i32 {
            if i > 1 {
                a[i as usize] = b[(i - 2) as usize];
                sum += b[(i - 1) as usize];
            }
        }
    }
    a_subscript_that_seldom_fits [] |n, a, b, sum| {
        for i in 0..n * n {
            if 5 * i < n * n {
                a[i] = b[5 * i];
            }
            sum += b[i];
        }
    }
}

#[test]
#[omp::enable]
fn a_subscript_that_its_test_lets_out_of_bounds_panics() {
    let b = vec![1.0; 100];
    for (shift, index) in [(1, 100), (2, 101), (70, 169)] {
        assert_panics(&format!("the len is 100 but the index is {index}"), || {
            let mut a = vec![0.0; 100];
            #[omp::parallel_for]
            for i in 0..100 {
                if i < 30 || i == 99 {
                    a[i] = b[i + shift];
                }
            }
        });
    }
}

#[test]
#[omp::enable]
fn the_last_iteration_and_a_parallel_iterator_pass_the_border() {
    let (b, absent) = (table(50, |k| k), Vec::<usize>::new());
    on_each_team(|| {
        let (mut last, mut total) = (0, 0);
        #[omp::parallel_for(lastprivate(last))]
        for i in 0..50 {
            last = if i > 0 { b[i - 1] } else { 7 };
        }
        #[omp::parallel_for(reduction(+: total))]
        for value in b.par_iter() {
            total += if *value > 50 { absent[0] } else { b[1] };
        }
        assert_eq!((last, total), (48, 50));
    });
}

#[test]
#[omp::enable]
fn a_constant_may_come_from_a_glob_in_the_body() {
    mod stencil {
        pub const RADIUS: usize = 2;
    }
    let (b, mut a) = (table(6, |k| k + 1), [0; 6]);
    #[omp::parallel_for]
    for i in 0..6 {
        use stencil::*;
        if i >= RADIUS {
            a[i] = b[i - RADIUS];
        }
    }
    assert_eq!(a, [0, 0, 1, 2, 3, 4]);
}

#[test]
#[omp::enable]
fn a_cast_that_drops_a_sign_still_leads_out_of_bounds() {
    let b = vec![1; 40];
    assert_panics("the index is 4294967305", || {
        let mut a = vec![0; 20];
        #[omp::parallel_for]
        for i in 0..20i32 {
            if i > 1 {
                a[i as usize] = b[(i - 3) as u32 as usize + 10];
            }
        }
    });
}
