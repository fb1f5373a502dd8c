//! `ordered` blocks, and `ordered(n)` with `doacross!`.

use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[omp::enable]
fn record(log: &std::sync::Mutex<Vec<usize>>, i: usize) {
    #[omp::ordered]
    log.lock().unwrap().push(i);
}

#[test]
#[omp::enable]
fn blocks_run_in_the_order_of_the_iterations() {
    on_each_team(|| {
        let (mut out, mut hash, log) = (Vec::new(), 0u32, std::sync::Mutex::default());
        #[omp::parallel_for(ordered, schedule(dynamic, 3))]
        for i in (0..40).rev() {
            if i % 4 == 0 {
                continue;
            }
            #[omp::ordered]
            {
                out.push(i);
                hash = hash.wrapping_mul(31) ^ i;
            }
        }
        assert_eq!(out, Vec::from_iter((0..40).rev().filter(|i| i % 4 != 0)));
        assert_eq!(hash, out.iter().fold(0u32, |hash, i| hash.wrapping_mul(31) ^ i));

        let mut sums = vec![1; 30];
        #[omp::parallel]
        {
            #[omp::for_loop(ordered, nowait)]
            for i in 0..30 {
                record(&log, i);
            }
            #[omp::for_loop(ordered, schedule(static))]
            for i in 1..30 {
                #[omp::ordered(threads)]
                {
                    sums[i] += sums[i - 1];
                }
            }
        }
        assert_eq!((log.into_inner().unwrap(), sums), (table(30, |i| i), table(30, |i| i + 1)));
    });
}

#[test]
#[omp::enable]
fn a_block_needs_the_clause_and_runs_once() {
    let log = std::sync::Mutex::default();
    assert_panics("needs the `ordered` clause", || {
        #[omp::parallel_for(num_threads(2))]
        for i in 0..4 {
            record(&log, i);
        }
    });
    assert_panics("only one `ordered` block", || {
        #[omp::parallel_for(ordered, num_threads(2))]
        for i in 0..4 {
            record(&log, i);
            record(&log, i);
        }
    });
}

#[test]
#[omp::enable]
fn an_iteration_reads_what_it_has_waited_for() {
    on_each_team(|| {
        let (mut fib, mut doubled) = (vec![1u64; 40], vec![0; 40]);
        #[omp::parallel_for(ordered(1))]
        for i in 0..40 {
            omp::doacross!(sink: i - 1);
            omp::doacross!(sink: i - 2);
            if i < 2 {
                continue;
            }
            fib[i] = fib[i - 1] + fib[i - 2];
            doubled[i] = 2 * fib[i];
            omp::doacross!(source);
        }
        assert_eq!((fib[39], doubled[39]), (102_334_155, 204_668_310));

        #[omp::parallel]
        #[omp::for_loop(ordered(1), schedule(dynamic))]
        for i in (0..39).rev() {
            omp::doacross!(sink: i + 1);
            fib[i] = fib[i + 1] + 1;
            omp::doacross!(source);
        }
        assert_eq!(fib[0], 102_334_194);
    });
}

#[test]
#[omp::enable]
fn a_gauss_seidel_sweep_matches_the_serial_one() {
    let n = 12;
    let mut serial = table(n * n, |p| (p * p % 17) as f64);
    let start = serial.clone();
    for p in (n..n * n - n).filter(|p| (1..n - 1).contains(&(p % n))) {
        serial[p] = (serial[p - n] + serial[p + n] + serial[p - 1] + serial[p + 1]) / 4.0;
    }
    on_each_team(|| {
        let mut u = start.clone();
        #[omp::parallel_for(ordered(2), collapse(2))]
        for i in 1..n - 1 {
            for j in 1..n - 1 {
                omp::doacross!(sink: i - 1, j);
                omp::doacross!(sink: i, j - 1);
                let p = i * n + j;
                u[p] = (u[p - n] + u[p + n] + u[p - 1] + u[p + 1]) / 4.0;
                omp::doacross!(source);
            }
        }
        assert_eq!(u, serial);
    });
}

#[test]
#[omp::enable]
fn writes_after_source_may_go_to_another_array() {
    on_each_team(|| {
        let (mut a, mut b) = (vec![1; 20], vec![0; 20]);
        #[omp::parallel_for(ordered(1))]
        for i in 1..20 {
            omp::doacross!(sink: i - 1);
            a[i] += a[i - 1];
            omp::doacross!(source);
            b[i] = 2 * a[i];
        }
        assert_eq!(b[19], 40);
    });
}

#[test]
#[omp::enable]
fn a_missing_sink_or_a_late_write_panics() {
    on_each_team(|| {
        let mut a = vec![1; 20];
        assert_panics("has not waited", || {
            #[omp::parallel_for(ordered(1))]
            for i in 2..20 {
                omp::doacross!(sink: i - 1);
                a[i / 2] += a[i];
                omp::doacross!(source);
            }
        });
        assert_panics("has not waited", || {
            #[omp::parallel_for(ordered(1))]
            for i in 1..19 {
                omp::doacross!(sink: i - 1);
                a[i] = 2;
                omp::doacross!(source);
                assert!(a[i + 1] > 0);
            }
        });
        assert_panics("`a` is written after `doacross!(source)`", || {
            #[omp::parallel_for(ordered(1))]
            for i in 1..20 {
                omp::doacross!(sink: i - 1);
                let previous = a[i - 1];
                omp::doacross!(source);
                a[i] = previous;
            }
        });
    });
}
