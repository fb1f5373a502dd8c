//! Subscripts that wrap, collide or stray.

use std::hint::black_box;

use crate::panics_with;

const OVERLAP: &str = "two iterations reach index";

#[test]
#[omp::enable]
fn a_stride_of_zero_panics_on_any_team() {
    let (mut a, stride) = (vec![0; 8], black_box(0));
    omp_tests::on_each_team(|| {
        panics_with(OVERLAP, || {
            #[omp::parallel_for]
            for i in 0..4 {
                a[i * stride] += 1;
            }
        });
    });
}

#[test]
#[omp::enable]
fn a_cast_that_truncates_gives_no_second_owner() {
    let mut a = vec![0; 8];
    panics_with("`a`", || {
        #[omp::parallel_for]
        for i in (0..1u64 << 33).step_by(1 << 32) {
            a[i as u32 as usize] += 1;
        }
    });
    assert!(a[0] <= 1);
}

#[test]
#[omp::enable]
fn a_subscript_that_wraps_back_into_the_array_works() {
    let (mut a, back) = (vec![0; 8], black_box(usize::MAX));
    #[omp::parallel_for]
    for i in 1..9usize {
        a[i.wrapping_add(back)] = i;
    }
    assert!(a.into_iter().eq(1..9));
}

#[test]
#[omp::enable]
fn rows_longer_than_their_stride_panic() {
    let (mut a, stride, len) = (vec![0; 64], black_box(4), black_box(5));
    panics_with(OVERLAP, || {
        #[omp::parallel_for]
        for i in 0..8 {
            for j in 0..len {
                a[i * stride + j] += 1;
            }
        }
    });
}

#[test]
#[omp::enable]
fn a_gather_from_the_written_array_panics() {
    let (mut a, from) = (vec![0; 4], [0, 1, 3, 3]);
    panics_with("index 3 of `a`", || {
        #[omp::parallel_for]
        for i in 0..4 {
            a[i] = a[from[i]] + 1;
        }
    });
}

#[test]
#[omp::enable]
fn a_scatter_that_is_no_permutation_panics() {
    let (mut a, to) = (vec![0; 4], [0, 2, 1, 2]);
    panics_with("index 2 of `a`", || {
        #[omp::parallel_for(disjoint(a[to[i]]))]
        for i in 0..4 {
            a[to[i]] = i;
        }
    });
}

#[test]
#[omp::enable]
fn a_doacross_write_after_source_panics() {
    let mut a = vec![1; 8];
    panics_with("`a` is written after `doacross!(source)`", || {
        #[omp::parallel_for(ordered(1))]
        for i in 1..8 {
            omp::doacross!(sink: i - 1);
            omp::doacross!(source);
            a[i] += a[i - 1];
        }
    });
}

#[test]
#[omp::enable]
fn a_doacross_read_after_source_keeps_a_later_iteration_from_writing() {
    let mut a = vec![1; 8];
    panics_with("of `a` is written by one iteration and reached by another", || {
        #[omp::parallel_for(ordered(1), num_threads(1))]
        for i in 1..7 {
            omp::doacross!(sink: i - 1);
            a[i] = a[i - 1];
            omp::doacross!(source);
            black_box(&a[i + 1]);
        }
    });
}
