//! Float reductions under `simd`, whose iterations run in many lanes, in a few, or in none, as the length has it.

use omp_tests::on_each_team;

use crate::{assert_panics, table};

/// Past the length at which a lone `simd` calls a copy with wider vectors.
const LONGEST: usize = 150;
const COLUMNS: usize = 17;

#[test]
#[omp::enable]
fn every_length_counts_each_iteration_once() {
    let x = table(LONGEST, |i| (i + 1) as f64);
    for n in 0..=LONGEST {
        let (mut sum, mut narrow, mut pairs, mut many) = (0.5, 0f32, 0.0, 0.0);
        let (mut low, mut high, mut sign) = (f64::MAX, 0f64, 1.0);
        #[omp::simd(reduction(+: sum, narrow))]
        for i in 0..n {
            sum += x[i];
            narrow += x[i] as f32;
        }
        #[omp::simd(simdlen(2), reduction(+: pairs))]
        for i in 0..n {
            pairs += x[i];
        }
        #[omp::simd(simdlen(64), reduction(+: many))]
        for i in 0..n {
            many += x[i];
        }
        #[omp::simd(reduction(min: low), reduction(max: high), reduction(*: sign))]
        for i in 0..n {
            low = low.min(-x[i]);
            high = high.max(x[i]);
            sign *= -1.0;
        }
        let total = (n * (n + 1) / 2) as f64;
        assert_eq!([sum - 0.5, narrow.into(), pairs, many], [total; 4]);
        assert_eq!([low, high, sign], [if n == 0 { f64::MAX } else { -(n as f64) }, n as f64, (-1f64).powi(n as i32)]);
    }
}

/// Makes a test of a sum over gathered elements, in a function of its own and in the rows of a parallel loop.
macro_rules! gathers {
    ($($name:ident [$($clause:tt)*] |$x:ident, $columns:ident, $k:ident| $term:expr;)*) => {$(
        #[test]
        #[omp::enable]
        fn $name() {
            fn alone($x: &[f64], $columns: &[u32]) -> f64 {
                let mut sum = 0.0;
                #[omp::simd($($clause)* reduction(+: sum))]
                for $k in 0..$columns.len() {
                    sum += $term;
                }
                sum
            }
            fn prefixes($x: &[f64], $columns: &[u32]) -> Vec<f64> {
                let mut sums = vec![0.0; $columns.len() + 1];
                #[omp::parallel_for]
                for end in 0..sums.len() {
                    let mut sum = 0.0;
                    #[omp::simd($($clause)* reduction(+: sum))]
                    for $k in 0..end {
                        sum += $term;
                    }
                    sums[end] = sum;
                }
                sums
            }
            let ($x, $columns) = (table(COLUMNS, |i| (i * i) as f64), table(40, |k| (k * 5 % 8) as u32));
            let serial = table($columns.len() + 1, |end| (0..end).map(|$k| $term).sum::<f64>());
            assert_eq!(table(serial.len(), |end| alone(&$x, &$columns[..end])), serial);
            on_each_team(|| assert_eq!(prefixes(&$x, &$columns), serial));
            for entry in 0..11 {
                let mut columns = $columns[..11].to_vec();
                columns[entry] = 99;
                assert_panics("the len is 17 but the index is", || alone(&$x, &columns));
                assert_panics("the len is 17 but the index is", || prefixes(&$x, &columns));
                // The lanes do not look past the end of the loop.
                assert_eq!(alone(&$x, &columns[..entry]), serial[entry]);
            }
        }
    )*};
}

gathers! {
    plain [] |x, columns, k| x[columns[k] as usize];
    in_pairs [simdlen(2),] |x, columns, k| x[columns[k] as usize];
    in_eights [simdlen(8),] |x, columns, k| x[columns[k] as usize];
    costly [] |x, columns, k| x[columns[k] as usize].sqrt() / 2.0;
    interleaved [] |x, columns, k| {
        let column = columns[k] as usize;
        x[2 * column] - x[1 + column * 2]
    };
}

#[test]
#[omp::enable]
fn a_gather_may_write_and_a_panic_names_its_first_bad_subscript() {
    let (mut counts, mut sum) = (vec![0.0; 3], 0.0);
    let keys = table(10, |k| k % 3);
    #[omp::simd(reduction(+: sum))]
    for k in 0..keys.len() {
        counts[keys[k]] += 1.0;
        sum += counts[keys[k]];
    }
    assert_eq!((&counts[..], sum), (&[4.0, 3.0, 3.0][..], 22.0));

    let keys = [0, 5, 9, 1];
    assert_panics("the index is 5", || {
        #[omp::simd(reduction(+: sum))]
        for k in 0..keys.len() {
            sum += counts[keys[k]];
        }
    });
}

/// Makes a test of a smoothing sweep and its change, with the rows of `$next` and `$u` spelt in one way.
macro_rules! residuals {
    ($($name:ident |$next:ident, $u:ident, $n:ident, $sum:ident, $most:ident| $sweep:block)*) => {$(
        #[test]
        #[omp::enable]
        fn $name() {
            for $n in [2, 3, 9, 23, 131] {
                let $u = table($n, |i| table($n, |j| ((i * 7 + j * j) % 11) as f64));
                let is_inside = |k: usize| 0 < k && k < $n - 1;
                let smoothed = |i: usize, j: usize| $u[i - 1][j] + $u[i][j - 1] + $u[i][j + 1];
                let expected =
                    table($n, |i| table($n, |j| if is_inside(i) && is_inside(j) { smoothed(i, j) } else { $u[i][j] }));
                let changes = || expected.iter().flatten().zip($u.iter().flatten()).map(|(new, old)| new - old);
                on_each_team(|| {
                    let (mut $next, mut $sum, mut $most) = ($u.clone(), 0.0, 0f64);
                    $sweep
                    assert_eq!((&$next, $sum, $most), (&expected, changes().sum(), changes().fold(0.0, f64::max)));
                });
            }
        }
    )*};
}

residuals! {
    in_the_slots_of_the_outer_loop |next, u, n, sum, most| {
        #[omp::parallel_for(reduction(+: sum), reduction(max: most))]
        for i in 1..n - 1 {
            #[omp::simd(reduction(+: sum), reduction(max: most))]
            for j in 1..n - 1 {
                next[i][j] = u[i - 1][j] + u[i][j - 1] + u[i][j + 1];
                let change = next[i][j] - u[i][j];
                sum += change;
                if change > most {
                    most = change;
                }
            }
        }
    }
    in_the_slots_of_a_nest |next, u, n, sum, most| {
        #[omp::parallel_for(collapse(2), schedule(dynamic, 150), reduction(+: sum), reduction(max: most))]
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                next[i][j] = u[i - 1][j] + u[i][j - 1] + u[i][j + 1];
                sum += next[i][j] - u[i][j];
                most = most.max(next[i][j] - u[i][j]);
            }
        }
    }
    in_an_array_of_each_row |next, u, n, sum, most| {
        #[omp::parallel_for(reduction(+: sum), reduction(max: most))]
        for (i, row) in next.iter_mut().enumerate().take(n - 1).skip(1) {
            let mut sums = [0.0; 2];
            #[omp::simd(reduction(+: sums))]
            for j in 1..n - 1 {
                row[j] = u[i - 1][j] + u[i][j - 1] + u[i][j + 1];
                sums[0] += row[j];
                sums[1] -= u[i][j];
            }
            sum += sums[0] + sums[1];
            most = (1..n - 1).map(|j| row[j] - u[i][j]).fold(most, f64::max);
        }
    }
    with_no_loop_directive_around |next, u, n, sum, most| {
        for i in 1..n - 1 {
            #[omp::simd(reduction(+: sum), reduction(max: most))]
            for j in 1..n - 1 {
                next[i][j] = u[i - 1][j] + u[i][j - 1] + u[i][j + 1];
                sum += next[i][j] - u[i][j];
                most = most.max(next[i][j] - u[i][j]);
            }
        }
    }
}

#[test]
#[omp::enable]
fn keys_may_come_from_an_iterator() {
    let (x, keys) = (table(COLUMNS, |i| i as f64), table(23, |k| k * 5 % COLUMNS));
    let (weights, mut sum) = (table(23, |k| k as f64), 0.0);
    #[omp::simd(reduction(+: sum))]
    for (weight, &key) in weights.iter().zip(&keys) {
        sum += weight * x[key];
    }
    assert_eq!(sum, (0..23).map(|k| (k * keys[k]) as f64).sum());
}

#[test]
#[omp::enable]
fn powers_and_masked_terms_count_each_iteration_once() {
    on_each_team(|| {
        for n in [0, 1, 127, 128, 129, 700] {
            let (x, is_wet) = (table(n, |i| (i % 5) as f64), table(n, |i| i % 3 == 0));
            let (mut cubes, mut wet, mut count, mut squared) = (1.0, 2.0, 0, 0.0);
            #[omp::parallel_for(reduction(+: cubes))]
            for value in &x {
                cubes += value.powi(3);
            }
            #[omp::parallel_for(schedule(dynamic, 50), reduction(+: wet, count))]
            for i in 0..n {
                if is_wet[i] {
                    wet += x[i];
                    count += 1;
                }
            }
            #[omp::parallel_for(collapse(2), reduction(+: squared))]
            for i in 0..3 {
                for j in 0..n {
                    squared += (x[j] + f64::from(i)).powi(4);
                }
            }
            assert_eq!(cubes, 1.0 + x.iter().map(|it| it * it * it).sum::<f64>());
            assert_eq!((wet, count), (2.0 + x.iter().step_by(3).sum::<f64>(), n.div_ceil(3)));
            assert_eq!(squared, (0..3).flat_map(|i| x.iter().map(move |it| (it + f64::from(i)).powi(4))).sum());
        }
    });
}

#[test]
#[omp::enable]
fn a_masked_element_need_exist_only_where_it_is_read() {
    let (x, is_wet, mut sum) = (table(200, |i| i as f64), table(300, |i| i < 200), 0.0);
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..300 {
        if is_wet[i] {
            sum += x[i];
        }
    }
    assert_eq!(sum, 19900.0);
}

#[test]
#[omp::enable]
fn floats_of_two_widths_share_a_loop() {
    for n in 0..150u8 {
        let (mut narrow, mut wide, mut most) = (1f32, 2f64, -1f32);
        #[omp::simd(reduction(+: narrow, wide), reduction(max: most))]
        for i in 0..n {
            narrow += f32::from(i);
            wide += f64::from(i);
            most = most.max(f32::from(i));
        }
        let sum = (0..n).map(f32::from).sum::<f32>();
        assert_eq!((narrow, wide, most), (sum + 1.0, f64::from(sum) + 2.0, f32::from(n) - 1.0));
    }
}
