//! `disjoint`: stated windows, checked elements, and the user's promise.

use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[omp::enable]
fn number_segments(a: &mut [usize], starts: &[usize], ends: &[usize]) {
    #[omp::parallel_for(disjoint(a[starts[i]..ends[i]]), schedule(dynamic))]
    for i in 0..starts.len() {
        a[starts[i]..ends[i]].fill(i);
        for k in starts[i]..ends[i] {
            a[k] += 10;
        }
    }
}

#[omp::enable]
fn invert(permutation: &[usize], inverse: &mut [usize]) {
    #[omp::parallel_for(disjoint(inverse[permutation[i]]))]
    for i in 0..permutation.len() {
        inverse[permutation[i]] = i;
    }
}

#[test]
fn stated_windows_must_not_overlap() {
    on_each_team(|| {
        let mut a = [0; 6];
        number_segments(&mut a, &[3, 0, 1, 1], &[6, 1, 1, 3]);
        assert_eq!(a, [11, 13, 13, 10, 10, 10]);
        invert(&[2, 0, 5, 1, 3, 4], &mut a);
        assert_eq!(a, [1, 3, 0, 4, 5, 2]);
        assert_panics("index 2 of `a`", || number_segments(&mut a, &[0, 2], &[3, 6]));
        assert_panics("index 1 of `inverse`", || invert(&[1, 0, 1], &mut a));
    });
}

#[test]
#[omp::enable]
fn an_iteration_may_state_several_windows() {
    on_each_team(|| {
        let (pairs, mut a, mut rows) = ([(0, 5), (3, 1), (2, 4)], table(7, |i| i), vec![vec![0; 2]; 6]);
        #[omp::parallel]
        {
            #[omp::for_loop(disjoint(a[p], a[q], rows[p]))]
            for &(p, q) in &pairs {
                a.swap(p, q);
                a[p] += a[6];
                rows[p][1] = q;
                rows[p].push(p);
            }
        }
        assert_eq!((a, &rows[3]), (vec![11, 3, 10, 7, 2, 0, 6], &vec![0, 1, 3]));
    });
}

#[test]
#[omp::enable]
fn any_index_is_checked_element_by_element() {
    on_each_team(|| {
        let n = 8;
        let mut d = table(n * n, |p| {
            if p % n == p / n {
                0
            } else if p % n == p / n + 1 {
                1
            } else {
                99
            }
        });
        for k in 0..n {
            #[omp::parallel_for(disjoint(d))]
            for i in 0..n {
                for j in 0..n {
                    if d[i * n + k] + d[k * n + j] < d[i * n + j] {
                        d[i * n + j] = d[i * n + k] + d[k * n + j];
                    }
                }
            }
        }
        assert_eq!(d[..n], table(n, |j| j));
    });
}

#[test]
#[omp::enable]
fn a_region_may_list_an_array_for_all_its_code() {
    on_each_team(|| {
        let (n, mut a) = (50, vec![0; 50]);
        #[omp::parallel(disjoint(a))]
        {
            let (id, threads) = (omp::thread_num(), omp::num_threads());
            for i in id * n / threads..(id + 1) * n / threads {
                a[i] = i;
            }
            omp::barrier!();
            for i in (id..n).step_by(threads) {
                a[i] += 1;
            }
            omp::barrier!();
            #[omp::for_loop]
            for i in 0..n {
                a[i * 7 % n] *= 2;
            }
        }
        assert_eq!(a, table(50, |i| 2 * i + 2));
    });
}

#[test]
#[omp::enable]
fn two_threads_one_element_and_a_write_make_a_panic() {
    let mut a = vec![vec![0; 4]; 4];
    assert_panics("against `disjoint(a)`", || {
        #[omp::parallel_for(disjoint(a), num_threads(2), schedule(static))]
        for i in 0..8 {
            a[i % 4][1] += 1;
        }
    });
}

#[test]
#[omp::enable]
fn the_promise_leaves_only_the_bounds_to_check() {
    on_each_team(|| {
        let mut a = vec![0; 10];
        #[omp::parallel_for(unsafe(disjoint(a)))]
        for i in 0..10 {
            a[i * 3 % 10] = i;
        }
        assert_eq!(a, [0, 7, 4, 1, 8, 5, 2, 9, 6, 3]);
        assert_panics("the len of `a` is 10 but the index is 16", || {
            #[omp::parallel_for(unsafe(disjoint(a)))]
            for i in 0..5 {
                a[i * i] = i;
            }
        });
    });
}

#[test]
#[omp::enable]
fn an_iteration_may_state_windows_that_overlap_each_other() {
    on_each_team(|| {
        let mut a = vec![1; 1000];
        #[omp::parallel_for(disjoint(a[100 * i..100 * i + 60], a[100 * i + 40..100 * i + 90]))]
        for i in 0..10 {
            let sum: usize = a[100 * i + 10..100 * i + 100].iter().sum();
            a[100 * i + 40..100 * i + 90].fill(sum + a[99]);
        }
        assert_eq!(a, table(1000, |k| if (40..90).contains(&(k % 100)) { 91 } else { 1 }));
    });
}
