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
