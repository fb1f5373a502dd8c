//! Long loops under `schedule(auto)`, whose threads take over the end of a late neighbour's block.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::table;

/// Makes the loop around it count as long.
fn linger() {
    std::thread::sleep(Duration::from_millis(1));
}

/// Counts iteration `i` as `begun`. The first starts before any other, and lasts until `awaited` have begun.
fn begin_with_thread_0_late(begun: &AtomicUsize, i: usize, awaited: usize) {
    let wait_until = |count| {
        while begun.load(Ordering::Relaxed) < count {
            linger();
        }
    };
    wait_until(i.min(1));
    begun.fetch_add(1, Ordering::Relaxed);
    if i == 0 {
        linger();
        wait_until(awaited);
    }
}

#[test]
#[omp::enable]
fn the_first_run_is_static_and_a_later_one_relieves_a_late_thread() {
    let mut owner = [0; 64];
    for run in 0..2 {
        let begun = AtomicUsize::new(0);
        #[omp::parallel_for(schedule(auto), num_threads(2))]
        for i in 0..64 {
            // Without help, the second run would never end.
            begin_with_thread_0_late(&begun, i, [33, 64][run]);
            owner[i] = omp::thread_num();
        }
        assert_eq!(owner[..], table(64, |i| usize::from(i >= [32, 1][run])));
    }
}

#[test]
#[omp::enable]
fn each_iteration_runs_once() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let most = [20, 5000][random.usize(..2)];
        let (threads, count) = (random.usize(2..9), random.usize(1..most));
        let (late, mut runs) = (random.usize(..count), vec![0; count]);
        for _ in 0..3 {
            #[omp::parallel_for(schedule(auto), num_threads(threads))]
            for i in 0..count {
                if i == late {
                    linger();
                }
                runs[i] += 1;
            }
        }
        assert_eq!(runs, vec![3; count]);
    }
}

#[test]
#[omp::enable]
fn a_team_relieves_a_late_thread_and_keeps_its_results() {
    let (begun, mut owner) = (AtomicUsize::new(0), [0; 64]);
    let (mut sum, mut order) = (0, Vec::new());
    #[omp::parallel(num_threads(2))]
    {
        #[omp::for_loop(schedule(auto), reduction(+: sum), reduction(append: order))]
        for i in 0..64 {
            begin_with_thread_0_late(&begun, i, 64);
            owner[i] = omp::thread_num();
            sum += i;
            order.push(i);
        }
    }
    assert_eq!(owner[..], table(64, |i| usize::from(i != 0)));
    assert_eq!((sum, order), (63 * 32, table(64, |i| i)));
}

#[test]
#[omp::enable]
fn each_iteration_of_a_team_runs_once() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..20 {
        let (threads, count) = (random.usize(2..9), random.usize(1..600));
        let (late, mut runs, mut total) = (random.usize(..count), vec![0; count], 0);
        #[omp::parallel(num_threads(threads))]
        for round in 0..20 {
            #[omp::for_loop(schedule(auto), nowait)]
            for i in 0..count {
                if (round, i) == (1, late) {
                    linger();
                }
                runs[i] += 1;
            }
        }
        for _ in 0..2 {
            #[omp::parallel_for(schedule(auto), reduction(+: total), num_threads(threads))]
            for i in 0..count {
                if i == late {
                    linger();
                }
                total += runs[i];
            }
        }
        assert_eq!((runs, total), (vec![20; count], 2 * 20 * count));
    }
}

#[test]
#[omp::enable]
fn a_loop_that_could_tell_keeps_its_blocks() {
    let late_thread_num = |i| {
        if i == 0 {
            linger();
        }
        omp::thread_num()
    };
    let (mut called, mut counted, mut count) = ([0; 64], [0; 64], 0);
    for _ in 0..3 {
        #[omp::parallel_for(num_threads(2))]
        for i in 0..64 {
            called[i] = late_thread_num(i);
        }
        #[omp::parallel_for(firstprivate(count), num_threads(2))]
        for i in 0..64 {
            // It is late with no call, which would pin the loop too.
            let mut spun = 1u64;
            for _ in 0..if i == 0 { 100_000 } else { 1 } {
                spun = spun % 1009 * 3;
            }
            counted[i] = count + (spun == 0) as usize;
            count += 1;
        }
        assert_eq!([&called[..], &counted[..]], [&table(64, |i| i / 32), &table(64, |i| i % 32)]);
    }
}
