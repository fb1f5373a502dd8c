//! Other threads inside a construct: nested teams, tasks, rayon's and the standard library's.

use rayon::prelude::*;

use crate::panics_with;

#[test]
#[omp::enable]
fn an_inner_loop_cannot_leave_the_outer_window() {
    let (mut a, n) = (vec![0; 64], std::hint::black_box(4));
    omp::set_max_active_levels(2);
    panics_with("`a`", || {
        #[omp::parallel_for(num_threads(2))]
        for i in 0..4 {
            #[omp::parallel_for(num_threads(2))]
            for j in 0..n + 1 {
                a[i * n + j] += 1;
            }
        }
    });
    assert!(a.iter().all(|&count| count <= 1));
}

#[test]
#[omp::enable]
fn rayon_and_scoped_threads_can_split_an_iterations_window() {
    let mut a = vec![0; 32];
    #[omp::parallel_for(num_threads(2))]
    for i in 0..4 {
        a[i * 8..(i + 1) * 8].par_iter_mut().for_each(|x| *x += i);
        std::thread::scope(|scope| {
            scope.spawn(|| a[i * 8..(i + 1) * 8].iter_mut().for_each(|x| *x += 1));
        });
    }
    assert!(a.into_iter().eq((0..32).map(|k| k / 8 + 1)));
}

#[test]
#[omp::enable]
fn a_scoped_thread_does_not_get_the_slot_of_thread_zero() {
    let mut slots = [0; 2];
    #[omp::parallel(num_threads(2))]
    {
        std::thread::scope(|scope| {
            // The new thread is number zero of a team of its own.
            let outcome = scope.spawn(|| slots[omp::thread_num()] += 1).join();
            assert_eq!(outcome.is_ok(), omp::thread_num() == 0);
        });
    }
    assert_eq!(slots, [1, 0]);
}

#[test]
#[omp::enable]
fn critical_and_atomic_hold_on_rayons_threads() {
    let (mut list, mut count) = (Vec::new(), 0);
    #[omp::parallel(num_threads(2))]
    {
        (0..50).into_par_iter().for_each(|k| {
            #[omp::critical(on_rayon)]
            list.push(k);
            #[omp::atomic]
            count += 1;
        });
    }
    assert_eq!((list.len(), count), (100, 100));
}

#[test]
#[omp::enable]
fn a_task_reads_before_the_next_loop_writes() {
    let (mut a, mut sum) = (vec![1; 64], 0);
    #[omp::parallel(num_threads(3))]
    {
        #[omp::single(nowait)]
        {
            #[omp::task]
            {
                std::thread::sleep(std::time::Duration::from_millis(5));
                sum = a.iter().sum();
            }
        }
        #[omp::for_loop]
        for i in 0..64 {
            a[i] = 0;
        }
    }
    assert_eq!(sum, 64);
}
