//! Loops over slices, chains of adaptors and rayon's iterators.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use omp_tests::on_each_team;
use rayon::prelude::*;

use crate::table;

#[omp::enable]
fn axpy(a: usize, x: &[usize], y: &mut [usize]) {
    #[omp::parallel_for]
    for (y, &x) in y.iter_mut().zip(x) {
        *y += a * x;
    }
}

#[test]
#[omp::enable]
fn references_to_vectors_and_arrays() {
    on_each_team(|| {
        let (mut v, mut array, mut sum) = (table(50, |i| i), [1; 7], 0);
        #[omp::parallel_for]
        for x in &mut v {
            *x *= 2;
        }
        #[omp::parallel_for]
        for x in &mut array[2..] {
            *x += 1;
        }
        axpy(10, &array, &mut v);
        #[omp::parallel_for(reduction(+: sum))]
        for x in &v {
            sum += x;
        }
        #[omp::parallel_for(reduction(+: sum))]
        for x in array {
            sum += x;
        }
        assert_eq!(sum, 2450 + 120 + 12);
    });
}

#[test]
#[omp::enable]
fn chains_in_their_serial_spelling() {
    on_each_team(|| {
        let (x, mut y) = (table(50, |i| i * i), vec![0; 50]);
        #[omp::parallel_for]
        for (i, (y, pair)) in y.iter_mut().zip(x.windows(2)).enumerate() {
            *y = pair[1] - pair[0] - i;
        }
        assert_eq!(y, table(50, |i| (i + 1) % 50));

        #[omp::parallel_for(schedule(dynamic))]
        for (into, from) in y.chunks_mut(8).zip(x.chunks(8)) {
            into.copy_from_slice(from);
        }
        assert_eq!(y, x);

        let mut seen = Vec::new();
        #[omp::parallel_for(reduction(append: seen))]
        for (i, value) in x.iter().copied().enumerate().skip(3).step_by(4).take(5).rev() {
            seen.push((i, value));
        }
        assert_eq!(seen, [19, 15, 11, 7, 3].map(|i| (i, i * i)));

        #[omp::parallel_for]
        for (pair, k) in y.chunks_exact_mut(3).zip(1..99) {
            pair.fill(k);
        }
        assert_eq!(y[45..], [16, 16, 16, 48 * 48, 49 * 49]);
    });
}

#[test]
#[omp::enable]
fn owned_items_are_moved_and_dropped_once() {
    #[omp::enable]
    fn count_until(items: Vec<Arc<()>>, last: usize) -> Option<usize> {
        let mut count = 0;
        #[omp::parallel_for(reduction(+: count))]
        for (i, item) in items.into_iter().enumerate().skip(2) {
            (i <= last).then_some(item)?;
            count += 1;
        }
        Some(count)
    }
    on_each_team(|| {
        let item = Arc::new(());
        assert_eq!(count_until(vec![item.clone(); 40], 40), Some(38));
        assert_eq!(count_until(vec![item.clone(); 40], 10), None);
        assert_eq!(Arc::strong_count(&item), 1);
    });
}

#[test]
#[omp::enable]
fn rayon_iterators() {
    on_each_team(|| {
        let (mut v, mut sum) = (vec![0; 40], 0);
        #[omp::parallel_for(schedule(guided))]
        for (i, chunk) in v.par_chunks_mut(3).enumerate() {
            chunk.fill(i);
        }
        #[omp::parallel_for(reduction(+: sum))]
        for square in v.par_iter().map(|x| x * x) {
            sum += square;
        }
        assert_eq!(sum, (0..40).map(|i| (i / 3) * (i / 3)).sum::<usize>());
        #[omp::parallel_for]
        for (i, value) in (0..40usize).into_par_iter().map(|i| 2 * i).enumerate() {
            v[i] = value;
        }
        assert_eq!(v, table(40, |i| 2 * i));
    });
}

#[test]
#[omp::enable]
fn other_collections_of_known_length() {
    on_each_team(|| {
        let mut queue = VecDeque::from(table(20, |i| i));
        let mut map = BTreeMap::from_iter((0..20).map(|i| (i, 0)));
        #[omp::parallel_for]
        for x in queue.iter_mut() {
            *x += 1;
        }
        #[omp::parallel_for]
        for (&key, value) in &mut map {
            *value = queue[key];
        }
        assert!(map.into_values().eq(1..=20));
    });
}

#[test]
#[omp::enable]
fn a_team_shares_out_elements_and_chunks() {
    on_each_team(|| {
        let (mut a, mut b, mut sum) = (vec![0; 60], vec![0; 60], 0);
        #[omp::parallel]
        {
            #[omp::for_loop]
            for (i, x) in a.iter_mut().enumerate() {
                *x = i;
            }
            #[omp::for_loop(schedule(dynamic))]
            for (into, from) in b.chunks_mut(7).zip(a.chunks(7)) {
                into.copy_from_slice(from);
            }
            #[omp::for_loop]
            for x in &mut b[30..] {
                *x = 0;
            }
            #[omp::for_loop(reduction(+: sum))]
            for x in &b {
                sum += x;
            }
        }
        assert_eq!(sum, 435);
    });
}

#[test]
#[omp::enable]
fn a_loop_may_run_inside_rayon() {
    let sums = (0..8usize).into_par_iter().map(|n| {
        let mut sum = 0;
        #[omp::parallel_for(reduction(+: sum), num_threads(2))]
        for i in 0..=n {
            sum += i;
        }
        sum
    });
    assert_eq!(sums.collect::<Vec<_>>(), [0, 1, 3, 6, 10, 15, 21, 28]);
}

#[test]
#[omp::enable]
fn a_range_with_no_end_counts_beside_a_slice() {
    on_each_team(|| {
        let (mut v, mut places) = (vec![0; 50], [0; 55]);
        #[omp::parallel_for]
        for (x, k) in v.iter_mut().zip(1..) {
            *x = k;
        }
        #[omp::parallel_for]
        for (k, x) in (5..).zip(&v) {
            places[k] = *x;
        }
        assert_eq!(places[..], table(55, |k| k.saturating_sub(4)));
    });
    crate::assert_panics("overflows", || {
        #[omp::parallel_for]
        for _ in (200u8..).zip(0..100) {}
    });
}
