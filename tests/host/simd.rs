//! `simd`, alone and combined, and `loop`.

use std::rc::Rc;

use omp_tests::on_each_team;

use crate::table;

#[test]
#[omp::enable]
fn plain_simd_needs_no_right() {
    let (mut a, mut visits, step) = (vec![1; 40], 0, Rc::new(1));
    #[omp::simd(safelen(8), simdlen(4), aligned(a: 8), nontemporal(a))]
    for i in 8..40 {
        a[i] = a[i - 8] + *step;
        visits += 1;
    }
    assert_eq!((a, visits), (table(40, |i| i / 8 + 1), 32));
}

#[test]
#[omp::enable]
fn simd_takes_the_data_clauses() {
    for n in [0, 1, 15, 16, 17, 100] {
        let (x, mut sum, mut peak, mut j, mut t, mut last) = (table(2 * n, |i| i as f32), 0.0, 0f32, 0, 0.0, 0);
        #[omp::simd(reduction(+: sum), reduction(max: peak), linear(j: 2), private(t), lastprivate(last), if(n > 15))]
        for i in 0..n {
            t = x[j];
            sum += t;
            peak = peak.max(x[i]);
            last = i + 1;
            j += 2;
        }
        assert_eq!((sum, peak, j, t, last), ((n * n - n) as f32, n.saturating_sub(1) as f32, 2 * n, 0.0, n));
    }
}

#[test]
#[omp::enable]
fn simd_collapses_and_keeps_ordered_blocks_in_order() {
    let mut cells = Vec::new();
    #[omp::simd(collapse(2), order(concurrent))]
    for i in 0..2 {
        for j in 0..3 {
            cells.push(3 * i + j);
        }
    }
    #[omp::simd]
    for i in 6..9 {
        #[omp::ordered(simd)]
        cells.push(i);
    }
    assert_eq!(cells, table(9, |i| i));
}

#[test]
#[omp::enable]
fn simd_combines_with_worksharing() {
    on_each_team(|| {
        let (n, mut a, mut sum) = (10, vec![0.0; 100], 0.0);
        let mut norms = vec![0.0; 10];
        #[omp::parallel_for_simd(simdlen(8), if(simd: n > 4), if(parallel: n > 2), schedule(simd: static))]
        for i in 0..100 {
            a[i] = 1.0;
        }
        #[omp::parallel]
        {
            #[omp::for_simd(safelen(4))]
            for i in 0..100 {
                a[i] += 1.0;
            }
            #[omp::for_loop]
            for i in 0..n {
                let mut norm = 0.0;
                #[omp::simd(reduction(+: norm))]
                for j in 0..n {
                    a[i * n + j] += 1.0;
                    norm += a[i * n + j] * a[i * n + j];
                }
                norms[i] = norm;
            }
            #[omp::for_loop_simd(reduction(+: sum))]
            for i in 0..n {
                sum += norms[i];
            }
            let mut mine = 0.0;
            #[omp::simd(reduction(+: mine))]
            for i in 0..n {
                mine += norms[i];
            }
            assert_eq!(mine, sum);
        }
        assert_eq!(sum, 900.0);
    });
}

#[omp::enable]
fn count_bound_to_team() -> usize {
    let mut mine = 0;
    #[omp::r#loop(bind(parallel), reduction(+: mine))]
    for _ in 0..10 {
        mine += 1;
    }
    mine
}

#[test]
#[omp::enable]
fn loop_binds_to_the_construct_around_it() {
    on_each_team(|| {
        let (mut a, mut sum) = (vec![vec![0; 4]; 20], 0);
        #[omp::parallel_loop]
        for i in 0..20 {
            #[omp::r#loop]
            for j in 0..4 {
                a[i][j] += 1;
            }
        }
        #[omp::parallel]
        {
            #[omp::r#loop(collapse(2), order(concurrent))]
            for i in 0..20 {
                for j in 0..4 {
                    a[i][j] += 1;
                }
            }
            #[omp::r#loop(reduction(+: sum))]
            for row in &a {
                sum += row.iter().sum::<i32>();
            }
            let mut mine = 0;
            #[omp::r#loop(bind(thread))]
            for _ in 0..10 {
                mine += 1;
            }
            assert_eq!((mine, count_bound_to_team()), (10, 10));
        }
        assert_eq!(sum, 160);
    });
}
