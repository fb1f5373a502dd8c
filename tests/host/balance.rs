//! Long loops under `schedule(auto)`, whose threads take over the end of a late neighbour's block.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::table;

/// Makes the loop around it count as long.
fn linger() {
    std::thread::sleep(Duration::from_millis(1));
}

#[test]
#[omp::enable]
fn the_first_run_is_static_and_a_later_one_relieves_a_late_thread() {
    let mut owner = [0; 64];
    for run in 0..2 {
        let begun = AtomicUsize::new(0);
        let wait_until = |count| {
            while begun.load(Ordering::Relaxed) < count {
                linger();
            }
        };
        #[omp::parallel_for(schedule(auto), num_threads(2))]
        for i in 0..64 {
            if i != 0 {
                wait_until(1);
            }
            begun.fetch_add(1, Ordering::Relaxed);
            if i == 0 {
                linger();
                // Without help, the second run would never end.
                wait_until([33, 64][run]);
            }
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
fn a_loop_that_could_tell_keeps_its_blocks() {
    let late_thread_num = |i| {
        if i == 0 {
            linger();
        }
        omp::thread_num()
    };
    let (mut called, mut reduced, mut sum) = ([0; 64], [0; 64], 0.0);
    for _ in 0..3 {
        #[omp::parallel_for(num_threads(2))]
        for i in 0..64 {
            called[i] = late_thread_num(i);
        }
        #[omp::parallel_for(schedule(auto), reduction(+: sum), num_threads(2))]
        for i in 0..64 {
            reduced[i] = late_thread_num(i);
            sum += 1.0;
        }
        assert_eq!([&called[..], &reduced[..]], [&table(64, |i| i / 32); 2]);
    }
    assert_eq!(sum, 192.0);
}
