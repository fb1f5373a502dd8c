//! Loops that run in blocks or in pairs: those that accumulate floats, and those that gather.

#![expect(clippy::assign_op_pattern, reason = "Fortran has no other form")]

use std::num::Wrapping;
use std::panic::{AssertUnwindSafe, catch_unwind};

use omp_tests::on_each_team;

use crate::table;

/// Around the size of a block.
const ROW_LENGTHS: [usize; 7] = [0, 1, 9, 127, 128, 129, 300];
const ROWS: usize = 7;

/// Whole numbers, which add up to the same in any order.
fn grid(n: usize) -> Vec<f64> {
    table(ROWS * n, |k| (k * k % 23) as f64 - 11.0)
}

#[test]
#[omp::enable]
fn every_form_of_update_reaches_the_total() {
    on_each_team(|| {
        for n in ROW_LENGTHS {
            let a = grid(n);
            let (mut sum, mut narrow, mut sign, mut count) = (0.5, 0.5f32, 1.0, 0);
            let (mut most, mut least, mut largest) = (-99.0f64, 99.0, 0.0);
            #[omp::parallel_for(reduction(+: sum, narrow, count), reduction(*: sign))]
            for i in 0..ROWS {
                sum += 1.0;
                for j in 0..n {
                    sum += a[i * n + j];
                    narrow -= a[i * n + j] as f32;
                    sign *= a[i * n + j].signum();
                    count += 1;
                }
            }
            #[omp::parallel_for(reduction(max: most, largest), reduction(min: least), schedule(dynamic))]
            for i in 0..ROWS {
                for j in (0..n).rev() {
                    let value = a[i * n + j];
                    most = most.max(value);
                    largest = f64::max(value.abs(), largest);
                    if value < least {
                        least = value;
                    }
                }
            }
            let total: f64 = a.iter().sum();
            assert_eq!((sum, narrow, count), (0.5 + ROWS as f64 + total, 0.5 - total as f32, ROWS * n));
            assert_eq!(sign, a.iter().map(|value| value.signum()).product());
            assert_eq!(most, a.iter().copied().fold(-99.0, f64::max));
            assert_eq!(least, a.iter().copied().fold(99.0, f64::min));
            assert_eq!(largest, a.iter().map(|value| value.abs()).fold(0.0, f64::max));
        }
    });
}

#[test]
#[omp::enable]
fn a_reduction_variable_that_is_looked_at_keeps_its_running_value() {
    let (n, mut sum, mut rows) = (200, 0.0, [0.0; ROWS]);
    let a = grid(n);
    #[omp::parallel_for(reduction(+: sum), num_threads(1))]
    for i in 0..ROWS {
        for j in 0..n {
            sum += a[i * n + j];
        }
        rows[i] = sum;
    }
    assert_eq!(rows[..], table(ROWS, |i| a[..(i + 1) * n].iter().sum::<f64>()));
    assert_eq!(sum, rows[ROWS - 1]);
}

#[test]
#[omp::enable]
fn gathers_run_each_iteration_once() {
    on_each_team(|| {
        for n in ROW_LENGTHS {
            let (keys, mut counts, mut copy) = (table(n, |k| k * k % 5), [0; 5], vec![0; n]);
            #[omp::parallel_for(reduction(+: counts))]
            for &key in &keys {
                counts[key] += 1;
            }
            #[omp::parallel_for]
            for i in 0..n {
                copy[i] += counts[keys[i]];
            }
            assert_eq!(copy, table(n, |i| keys.iter().filter(|&&key| key == keys[i]).count()));
        }
    });
}

#[test]
#[omp::enable]
fn a_local_of_the_same_name_stays_apart() {
    on_each_team(|| {
        let (n, mut sum, mut rows) = (200, 0.0, [0.0; ROWS]);
        let a = grid(n);
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..ROWS {
            for j in 0..n {
                sum += a[i * n + j];
            }
            let sum = &mut rows[i];
            for j in 0..n {
                *sum += 2.0 * a[i * n + j];
            }
        }
        assert_eq!((sum, rows.iter().sum()), (a.iter().sum(), 2.0 * sum));
    });
}

#[test]
#[omp::enable]
fn simd_loops_that_skip_terms() {
    for n in ROW_LENGTHS {
        let (x, mut found) = (table(n + ROWS, |k| f64::from(1 << (k % 4))), vec![(0.0, 0.0, 0.0); ROWS]);
        #[omp::parallel_for]
        for i in 0..ROWS {
            let (mut quotients, mut most, mut earlier) = (1.0, 0.0f64, 0.0);
            #[omp::simd(reduction(+: quotients))]
            for j in 0..n {
                if j == i {
                    continue;
                }
                quotients += x[i] / x[j];
            }
            #[omp::simd(reduction(max: most), reduction(+: earlier))]
            for j in 0..n {
                if j >= i {
                    most = most.max(x[j]);
                    earlier += x[j - i];
                }
            }
            found[i] = (quotients, most, earlier);
        }
        let quotients = |i: usize| 1.0 + (0..n).filter(|&j| j != i).map(|j| x[i] / x[j]).sum::<f64>();
        let most = |i: usize| (i..n).map(|j| x[j]).fold(0.0, f64::max);
        assert_eq!(found, table(ROWS, |i| (quotients(i), most(i), x[..n.saturating_sub(i)].iter().sum())));
    }
}

#[test]
#[omp::enable]
fn a_sum_that_simd_does_not_list_keeps_its_order() {
    let (x, mut found) = (table(300, |k| (k as f64).sin() * 10f64.powi(k as i32 % 9)), vec![(0.0, 0.0); ROWS]);
    #[omp::parallel_for]
    for i in 0..ROWS {
        let (mut listed, mut unlisted) = (0f32, 0.0);
        #[omp::simd(reduction(+: listed))]
        for j in 0..x.len() {
            if j != i {
                listed += j as f32 / 2.0;
                unlisted += x[j] / 3.0;
            }
        }
        found[i] = (listed, unlisted);
    }
    let in_order = |i: usize| (0..300).filter(|&j| j != i).map(|j| x[j] / 3.0).sum::<f64>();
    assert_eq!(found, table(ROWS, |i| ((299 * 150 - i) as f32 / 2.0, in_order(i))));
}

/// Makes a test that a loop gives the very same values with its directive as without.
macro_rules! as_serial {
    ($($name:ident |$i:ident, $n:ident, $x:ident| $body:block)*) => {$(
        #[test]
        #[omp::enable]
        fn $name() {
            for $n in ROW_LENGTHS {
                let $x = table($n + ROWS, |k| (k as f64).sin() * 10f64.powi(k as i32 % 9));
                let expected = table(ROWS, |$i| $body);
                let mut found = table(ROWS, |_| Default::default());
                #[omp::parallel_for]
                for $i in 0..ROWS {
                    found[$i] = $body;
                }
                assert_eq!(format!("{found:?}"), format!("{expected:?}"));
                assert_eq!(found, expected);
            }
        }
    )*};
}

as_serial! {
    local_sums_keep_their_order |i, n, x| {
        let (mut pull, mut narrow, mut force) = (0.0, 0.0f32, [0.0; 2]);
        for j in 0..n {
            let weight = 1.0 / (0.1 + (x[j] - x[i]).abs()).sqrt();
            pull = pull + weight * x[j];
            narrow -= weight as f32;
            if j != i {
                force[0] += weight;
                force[1] -= x[j] / 3.0;
            }
        }
        (pull, narrow, force)
    }
    loops_over_components |i, n, x| {
        let (points, mut force) = (table(n + ROWS, |k| [x[k], 2.0 * x[k], 1.0]), [0.0; 3]);
        for j in 0..n {
            if j == i {
                continue;
            }
            let (mut apart, mut square) = ([0.0; 3], 0.1f64);
            for k in 0..3 {
                apart[k] = points[j][k] - points[i][k];
                square += apart[k] * apart[k];
            }
            if square > 1.0 {
                for k in 1..3 {
                    force[k] += apart[k] / square.sqrt();
                }
            }
        }
        force
    }
    components_that_are_more_than_subscripts |i, n, x| {
        let mut force = [0.0; 3];
        for j in 0..n {
            for k in 0..2 {
                force[k] += x[j] / (x[i] + k as f64 + 0.5);
            }
            for k in 0..2 {
                force[k] += 1.0;
                let k = 2;
                force[k] -= x[j] / 3.0;
            }
        }
        force
    }
    sums_that_skip_a_term |i, n, x| {
        let (bodies, mut pull) = (table(n + ROWS, |k| (x[k], k as f32)), 0.0);
        for j in 0..n {
            if j == i {
                continue;
            }
            pull += f64::from(bodies[i].1) / (x[j] - bodies[i].0);
        }
        pull
    }
    a_sum_with_no_terms_keeps_the_sign_of_its_zero |i, n, x| {
        let (mut negative, mut positive) = (-0.0, 0.0);
        for j in 0..n {
            if j > n + i {
                negative += 1.0 / x[j];
                positive -= 1.0 / x[j];
            }
        }
        (negative, positive)
    }
    sums_that_are_read_or_added_to_twice |i, n, x| {
        let (mut read, mut twice, mut last, mut pair) = (0.0, 0.0, 0.0, [0.0; 2]);
        for j in 0..n {
            read += x[j] / 3.0;
            last += read;
            twice += x[j] / 7.0;
            twice += x[i];
            pair[0] += x[j] / 9.0;
            pair[j % 2] += 1.0;
        }
        (read, twice, last, pair)
    }
    a_sum_outlives_a_panic_that_is_caught |i, n, x| {
        let mut sum = 1.0;
        let _ = catch_unwind(AssertUnwindSafe(|| {
            for j in 0..n {
                sum += x[j] / (1000 / (99 + i - j)) as f64;
            }
        }));
        sum
    }
    a_closure_in_a_gather_has_one_type |i, n, x| {
        let (keys, mut last) = (table(n, |k| k / 2), None);
        for j in 0..n {
            let value = x[keys[j]] + x[i];
            last = Some(move || value);
        }
        last.map(|last| last())
    }
    sums_of_other_types |i, n, x| {
        let (mut whole, mut wrapped, one, mut moved) = (i, Wrapping(0u8), Wrapping(1), String::new());
        for j in 0..n {
            whole += (x[j].abs() / 3.0) as usize;
            wrapped += one;
            moved = moved + ".";
        }
        (whole, wrapped, moved)
    }
}
