//! Every form of `reduction`.

use std::collections::BTreeMap;
use std::time::Duration;

use num_complex::Complex64;
use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[test]
#[omp::enable]
fn each_operator_starts_from_the_original() {
    on_each_team(|| {
        let (mut sum, mut debt, mut product, mut all, mut any) = (1, 1.0, 2u64, true, false);
        let (mut and, mut or, mut xor) = (0xffu32, 0x1000, 1);
        #[omp::parallel_for(reduction(+: sum), reduction(-: debt), reduction(*: product), reduction(&&: all))]
        for i in 1..=10u32 {
            sum += i;
            debt -= f64::from(i);
            product *= u64::from(i);
            all = all && i < 10;
        }
        #[omp::parallel_for(reduction(&: and), reduction(|: or), reduction(^: xor), reduction(||: any))]
        for i in 1..=6u32 {
            and &= !(1 << i);
            or |= 1 << i;
            xor ^= i;
            any |= i == 4;
        }
        assert_eq!((sum, debt, product, all, any), (56, -54.0, 7_257_600, false, true));
        assert_eq!((and, or, xor), (0x81, 0x107e, 6));
    });
}

#[omp::enable]
fn extremes(values: &[f64], mut low: f64, mut high: f64) -> (f64, f64) {
    #[omp::parallel_for(reduction(min: low), reduction(max: high))]
    for &value in values {
        low = low.min(value);
        high = high.max(value);
    }
    (low, high)
}

#[test]
fn min_and_max_have_no_bound_of_their_own_and_nan_loses() {
    on_each_team(|| {
        assert_eq!(extremes(&table(10, |i| -1.0 - i as f64), 0.0, -1000.0), (-10.0, -1.0));
        assert_eq!(extremes(&[f64::INFINITY; 40], f64::INFINITY, 0.0).0, f64::INFINITY);
        let mut values = [3.0, 1.0, 7.0, f64::NAN];
        for _ in 0..4 {
            values.rotate_left(1);
            assert_eq!(extremes(&values, f64::NAN, f64::NAN), (1.0, 7.0));
        }
    });
}

#[test]
#[omp::enable]
fn the_type_of_a_literal_may_be_settled_in_the_body() {
    on_each_team(|| {
        let (x, mut sum, mut peak, mut count) = (vec![0.5f32; 100], 0.0, 0.0, 0);
        #[omp::parallel_for(reduction(+: sum, count), reduction(max: peak))]
        for i in 0..x.len() {
            sum += x[i];
            peak = f32::max(peak, x[i]);
            count += i;
        }
        assert_eq!((sum.sqrt(), peak, count), (50f32.sqrt(), 0.5, 4950));
    });
}

#[test]
#[omp::enable]
fn plus_takes_any_type_that_adds() {
    on_each_team(|| {
        let (mut z, mut time, mut v) = (Complex64::new(1.0, 0.0), Duration::ZERO, glam::DVec3::ZERO);
        #[omp::parallel_for(reduction(+: z, time, v))]
        for i in 0..10 {
            z += Complex64::new(1.0, f64::from(i));
            time += Duration::from_secs(1);
            v.y += 2.0;
        }
        assert_eq!((z, time.as_secs(), v.y), (Complex64::new(11.0, 45.0), 10, 20.0));
    });
}

#[omp::enable]
fn histogram(values: &[usize], counts: &mut [u32]) {
    #[omp::parallel_for(reduction(+: counts))]
    for &value in values {
        counts[value % counts.len()] += 1;
    }
}

#[test]
#[omp::enable]
fn large_copies_arrive_whole() {
    on_each_team(|| {
        let (mut on_heap, mut inline, mut nested) = (vec![1u32; 1000], [1u64; 300], vec![vec![1u8; 2]; 100]);
        #[omp::parallel_for(reduction(+: on_heap, inline, nested))]
        for i in 0..3000 {
            on_heap[i % 1000] += 1;
            inline[i % 300] += 1;
            nested[i % 100][1] += 1;
        }
        assert_eq!((on_heap, inline, nested), (vec![4; 1000], [11; 300], vec![vec![1, 31]; 100]));
    });
}

#[test]
#[omp::enable]
fn arrays_and_vectors_go_element_by_element() {
    on_each_team(|| {
        let (mut grid, mut rows, mut peaks) = ([[1; 3]; 2], vec![vec![0.0; 2], vec![0.0; 3]], vec![[0; 2]; 2]);
        #[omp::parallel_for(reduction(+: grid, rows), reduction(max: peaks))]
        for i in 0..60 {
            grid[i % 2][i % 3] += 1;
            rows[i % 2][1] += 0.5;
            peaks[i % 2][0] = peaks[i % 2][0].max(i);
        }
        assert_eq!((grid, peaks), ([[11; 3]; 2], vec![[58, 0], [59, 0]]));
        assert_eq!(rows, [vec![0.0, 15.0], vec![0.0, 15.0, 0.0]]);
        let mut counts = [1; 4];
        histogram(&table(42, |i| i), &mut counts);
        assert_eq!(counts, [12, 12, 11, 11]);
    });
}

#[test]
#[omp::enable]
fn sections_and_elements_keep_their_subscripts() {
    on_each_team(|| {
        let (mut a, mut b, mut c, k) = (vec![1; 8], [0; 6], vec![0; 3], 2);
        #[omp::parallel_for(reduction(+: a[2..5], b[k:3], c[k]))]
        for i in 0..30 {
            a[2 + i % 3] += 1;
            b[k + i % 3] += 1;
            c[k] += i;
        }
        assert_eq!((&a[..], b, c), (&[1, 1, 11, 11, 11, 1, 1, 1][..], [0, 0, 10, 10, 10, 0], vec![0, 0, 435]));
        assert_panics("outside the section", || {
            #[omp::parallel_for(reduction(+: a[..2]))]
            for i in 0..3 {
                a[i] += 1;
            }
        });
    });
}

#[test]
#[omp::enable]
fn a_team_reduces_into_elements_and_sections() {
    on_each_team(|| {
        let (mut sums, mut bins) = (vec![0; 4], vec![0; 6]);
        #[omp::parallel]
        for k in 0..4 {
            #[omp::for_loop(reduction(+: sums[k], bins[1..3]))]
            for i in 0..10 {
                sums[k] += i * k;
                bins[1 + i % 2] += 1;
            }
        }
        assert_eq!((sums, bins), (vec![0, 45, 90, 135], vec![0, 20, 20, 0, 0, 0]));
    });
}

#[test]
#[omp::enable]
fn the_rest_of_an_array_may_be_read_beside_a_reduced_element() {
    on_each_team(|| {
        let mut x = vec![1; 8];
        for k in 1..8 {
            #[omp::parallel_for(reduction(+: x[k]))]
            for j in 0..k {
                x[k] += x[j];
            }
        }
        assert_eq!(x, table(8, |k| 1 << k));
    });
}

#[test]
#[omp::enable]
fn append_keeps_the_order_of_the_iterations() {
    on_each_team(|| {
        let (mut out, mut text) = (vec![99], String::from(">"));
        #[omp::parallel]
        {
            #[omp::for_loop(schedule(dynamic, 2), reduction(append: out, text))]
            for i in 0..26u8 {
                out.extend([i; 2]);
                text.push(char::from(b'a' + i));
            }
            assert_eq!(out.len(), 53);
        }
        assert_eq!(out[1..], table(52, |k| k as u8 / 2));
        assert_eq!(text, ">abcdefghijklmnopqrstuvwxyz");
    });
}

#[test]
#[omp::enable]
fn the_lower_index_wins_a_tie() {
    on_each_team(|| {
        let x = table(100, |i| ((i + 3) % 10) as f64);
        let (mut low, mut high) = ((f64::INFINITY, 0), (f64::NEG_INFINITY, 0));
        #[omp::parallel_for(schedule(dynamic), reduction(argmin: low), reduction(argmax: high))]
        for i in 0..100 {
            if x[i] < low.0 {
                low = (x[i], i);
            }
            if x[i] > high.0 {
                (high.0, high.1) = (x[i], i);
            }
        }
        assert_eq!((low, high), ((0.0, 7), (9.0, 6)));
    });
}

struct Merge;

impl omp::Reduction<BTreeMap<usize, usize>> for Merge {
    fn identity() -> BTreeMap<usize, usize> {
        BTreeMap::new()
    }

    fn combine(into: &mut BTreeMap<usize, usize>, other: BTreeMap<usize, usize>) {
        other.into_iter().for_each(|(key, count)| *into.entry(key).or_default() += count);
    }
}

struct Saturating;

impl omp::Reduction<u8> for Saturating {
    fn identity() -> u8 {
        0
    }

    fn combine(into: &mut u8, other: u8) {
        *into = into.saturating_add(other);
    }
}

#[test]
#[omp::enable]
fn a_named_reduction_takes_the_whole_or_the_elements() {
    on_each_team(|| {
        let (mut counts, mut levels) = (BTreeMap::new(), vec![0u8; 2]);
        #[omp::parallel_for(reduction(Merge: counts), reduction(Saturating: levels))]
        for i in 0..400usize {
            *counts.entry(i % 3).or_default() += 1;
            let k = usize::from(i < 100);
            levels[k] = levels[k].saturating_add(1);
        }
        assert_eq!((counts, levels), (BTreeMap::from([(0, 134), (1, 133), (2, 133)]), vec![255, 100]));
    });
}

#[test]
#[omp::enable]
fn the_bits_repeat_and_with_reproducible_on_every_team() {
    let x = table(20_000, |i| (i as f64).sin() * 1.001f64.powi(i as i32));
    let mut reproducible = Vec::new();
    on_each_team(|| {
        let sums = table(3, |_| {
            let mut sum = 0.0;
            #[omp::parallel_for(schedule(static), reduction(+: sum))]
            for i in 0..x.len() {
                sum += x[i];
            }
            sum.to_bits()
        });
        assert_eq!(sums, [sums[0]; 3]);
        let (mut forked, mut shared) = (0.0, 0.0);
        #[omp::parallel_for(order(reproducible), reduction(+: forked))]
        for i in 0..x.len() {
            forked += x[i];
        }
        #[omp::parallel]
        #[omp::for_loop(order(reproducible: concurrent), schedule(dynamic), reduction(+: shared))]
        for i in 0..x.len() {
            shared += x[i];
        }
        reproducible.extend([forked.to_bits(), shared.to_bits()]);
    });
    assert_eq!(reproducible, [reproducible[0]; 8]);
}

#[test]
#[omp::enable]
fn a_region_reduces_over_its_threads() {
    on_each_team(|| {
        let (mut threads, mut sum, mut ids) = (0, 0, Vec::new());
        #[omp::parallel(reduction(+: threads, sum), reduction(append: ids))]
        {
            threads += 1;
            ids.push(omp::thread_num());
            #[omp::for_loop]
            for i in 0..100 {
                sum += i;
            }
        }
        assert_eq!((threads, sum, ids), (omp::max_threads(), 4950, table(omp::max_threads(), |id| id)));
    });
}

#[test]
#[omp::enable]
fn every_thread_gets_the_total_of_a_private_variable() {
    on_each_team(|| {
        #[omp::parallel]
        {
            let (mut sum, mut bins) = (0.0, vec![0; 2]);
            #[omp::for_loop(reduction(+: sum, bins))]
            for i in 0..100 {
                sum += i as f64;
                bins[i % 2] += 1;
            }
            assert_eq!((sum, bins), (4950.0, vec![50, 50]));
        }
    });
}

#[test]
#[omp::enable]
fn nested_loops_reduce_into_the_outer_copy() {
    on_each_team(|| {
        let mut sum = 0.0;
        #[omp::parallel_for(reduction(+: sum))]
        for i in 0..10 {
            #[omp::parallel_for(reduction(+: sum))]
            for j in 0..10 {
                #[omp::simd(reduction(+: sum))]
                for k in 0..10 {
                    sum += f64::from(i + j + k);
                }
            }
        }
        assert_eq!(sum, 13_500.0);
    });
}
