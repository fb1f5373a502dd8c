//! `taskloop`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use omp_tests::{on_each_team, panic_message, with_env};

use crate::{Signal, everywhere};

#[test]
#[omp::enable]
fn iterations_own_their_windows_and_write_back() {
    everywhere(|| {
        let (mut grid, mut sum, mut last, mut order) = (vec![0; 35 * 9], 0, 0, Vec::new());
        #[omp::taskloop(collapse(2), reduction(+: sum), reduction(append: order), lastprivate(last))]
        for i in 0..35 {
            for j in 0..9 {
                grid[i * 9 + j] = i * 9 + j;
                sum += j;
                last = i + j;
                order.push(i * 9 + j);
            }
        }
        assert!(grid.iter().copied().eq(0..315) && order == grid);
        assert_eq!((sum, last), (35 * 36, 42));
        #[omp::taskloop_simd(lastprivate(last))]
        for value in &mut grid[..0] {
            last = *value;
        }
        assert_eq!(last, 42);
    });
}

/// The length of each task, from the number that each iteration had within its own.
fn lengths(ranks: &[usize]) -> Vec<usize> {
    ranks.chunk_by(|_, next| *next > 1).map(<[usize]>::len).collect()
}

#[test]
#[omp::enable]
fn grainsize_and_num_tasks_divide_the_iterations() {
    everywhere(|| {
        let (mut ranks, rank) = ([[0; 22]; 5], 0);
        let [grain, strict, tasks, many, coarse] = &mut ranks;
        #[omp::taskloop(grainsize(4), firstprivate(rank))]
        for i in 0..22 {
            rank += 1;
            grain[i] = rank;
        }
        #[omp::taskloop(grainsize(strict: 4), firstprivate(rank), priority(1))]
        for i in 0..22 {
            rank += 1;
            strict[i] = rank;
        }
        #[omp::taskloop(num_tasks(strict: 3), firstprivate(rank), if(false))]
        for i in 0..22 {
            rank += 1;
            tasks[i] = rank;
        }
        #[omp::taskloop(num_tasks(u64::MAX), firstprivate(rank), final(true))]
        for i in 0..22 {
            rank += usize::from(omp::in_final());
            many[i] = rank;
        }
        #[omp::taskloop(grainsize(1000), firstprivate(rank))]
        for i in 0..22 {
            rank += 1;
            coarse[i] = rank;
        }
        let expected = [&[5, 5, 4, 4, 4][..], &[4, 4, 4, 4, 4, 2], &[8, 7, 7], &[1; 22], &[22]];
        assert_eq!(ranks.map(|ranks| lengths(&ranks)), expected);
    });
}

#[test]
#[omp::enable]
fn bad_loops_name_their_cause() {
    let (mut a, shift) = (vec![0; 100], std::hint::black_box(3));
    let message = panic_message(|| {
        #[omp::taskloop(grainsize(shift - 3))]
        for _ in 0..10 {}
    });
    assert!(message.contains("`grainsize` must be positive"), "{message}");
    let message = panic_message(|| {
        #[omp::taskloop]
        for i in 0..90 {
            a[i] = a[i + shift];
        }
    });
    assert!(message.contains("`a`"), "{message}");
}

#[test]
#[omp::enable]
fn nogroup_lets_the_creator_go_on() {
    omp::set_num_threads(2);
    let (mut a, mut b, mut sum, went_on) = ([0; 8], [0; 8], 1, Signal::default());
    #[omp::taskloop(nogroup, in_reduction(+: sum), if(b[0] == 0))]
    for i in 0..8 {
        went_on.expect();
        a[i] = i;
        sum += i;
    }
    b[0] = 1;
    went_on.give();
    omp::taskwait!();
    assert_eq!((a[7], b[0], sum), (7, 1, 29));
}

#[test]
#[omp::enable]
fn the_combined_forms_use_the_whole_team() {
    on_each_team(|| {
        let (threads, arrived, all) = (omp::max_threads(), AtomicUsize::new(0), Signal::default());
        let mut numbers = vec![0; threads];
        #[omp::parallel_masked_taskloop(grainsize(1))]
        for i in 0..threads {
            if arrived.fetch_add(1, SeqCst) + 1 == threads {
                all.give();
            }
            all.expect();
            numbers[i] = omp::thread_num();
        }
        numbers.sort_unstable();
        assert!(numbers.into_iter().eq(0..threads));

        let mut sum = 0.0;
        #[omp::parallel]
        #[omp::masked_taskloop_simd(reduction(+: sum))]
        for i in 0..1000 {
            sum += f64::from(i);
        }
        assert_eq!(sum, 499_500.0);
    });
}

#[test]
#[omp::enable]
fn a_loop_in_a_task_works_on_the_range_that_it_depends_on() {
    everywhere(|| {
        let mut a = vec![1; 40];
        for (lo, hi) in [(0, 30), (20, 40)] {
            #[omp::task(depend(inout: a[lo..hi]))]
            #[omp::taskloop]
            for i in lo..hi {
                a[i] += i;
            }
        }
        assert_eq!((a[10], a[25], a[39]), (11, 51, 40));
    });
}

#[test]
#[omp::enable]
fn a_loop_is_a_group_that_can_be_cancelled() {
    with_env(&[("OMP_CANCELLATION", "true")], || {
        everywhere(|| {
            let (started, after) = (AtomicUsize::new(0), Signal::default());
            #[omp::taskgroup]
            {
                #[omp::taskloop(grainsize(10))]
                for _ in 0..10_000 {
                    started.fetch_add(1, SeqCst);
                    omp::cancel!(taskgroup);
                }
                #[omp::task]
                after.give();
            }
            assert!((1..=16).contains(&started.into_inner()) && after.is_given());
        });
    });
}

#[test]
#[omp::enable]
fn iterations_share_by_atomic_and_critical_and_may_be_a_closure() {
    let mut h = [0; 4];
    let mut log = vec![];
    #[omp::taskloop(grainsize(3))]
    for i in 0..40 {
        #[omp::atomic]
        {
            h[i % 4] += 1;
        }
        #[omp::critical]
        log.push(i);
    }
    assert_eq!((h, log.len()), ([10; 4], 40));
    let mut f = #[omp::taskloop]
    |i: usize| h[i] = i;
    f(0..4);
    assert_eq!(h, [0, 1, 2, 3]);
}
