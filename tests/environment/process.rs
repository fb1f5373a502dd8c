//! Regions among the other things that a process does.

use std::fs;
use std::time::Duration;

use omp_tests::with_env;
use rayon::prelude::*;

use crate::{ask_team, triangle, warnings};

/// Whether `condition` comes to hold. The limit only keeps a failure from hanging.
fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..3000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(10)), false).1)
}

/// The kernel's status of each of the process's workers.
fn workers() -> Vec<String> {
    let status = |task: fs::DirEntry| fs::read_to_string(task.path().join("status")).ok();
    let all = fs::read_dir("/proc/self/task").unwrap().flatten().filter_map(status);
    all.filter(|status| status.starts_with("Name:\tomp-")).collect()
}

#[test]
fn a_child_of_fork_runs_regions_of_its_own() {
    with_env(&[("OMP_NUM_THREADS", "4")], || {
        assert_eq!(triangle(1000), 499_500);
        // SAFETY: the other threads are idle, and the child leaves through `_exit`.
        let status = unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(60);
                libc::_exit(i32::from(triangle(1000) != 499_500 || ask_team(omp::thread_num) != [0, 1, 2, 3]));
            }
            let mut status = -1;
            libc::waitpid(child, &raw mut status, 0);
            status
        };
        assert_eq!((status, triangle(1000)), (0, 499_500));
    });
}

#[test]
fn many_threads_run_regions_at_once_and_take_their_workers_with_them() {
    with_env(&[], || {
        std::thread::scope(|scope| {
            for user in 1..=8 {
                scope.spawn(move || {
                    omp::set_num_threads(user % 4 + 1);
                    (1..50).for_each(|n| assert_eq!(triangle(n), n * (n - 1) / 2));
                    assert_eq!(ask_team(omp::level), vec![1; user % 4 + 1]);
                });
            }
        });
        assert!(eventually(|| workers().is_empty()));
    });
}

#[test]
#[omp::enable]
fn regions_run_on_rayon_workers_and_rayon_runs_in_regions() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let task = |n: u64| {
        #[omp::parallel(num_threads(2))]
        {
            omp::barrier!();
            assert_eq!(omp::num_threads(), 2);
        }
        triangle(n)
    };
    assert_eq!(pool.install(|| (0..20).into_par_iter().map(task).sum::<u64>()), 1140);
    omp::set_num_threads(3);
    assert_eq!(ask_team(|| (0..100u64).into_par_iter().sum::<u64>()), [4950; 3]);
}

#[test]
fn a_team_whose_threads_cannot_start_is_smaller_and_says_so() {
    // No address space has room for such a stack.
    let output = with_env(&[("OMP_NUM_THREADS", "4"), ("OMP_STACKSIZE", "1000000000G")], || {
        assert_eq!(ask_team(omp::num_threads), [1]);
        assert_eq!(triangle(1000), 499_500);
    });
    let Some(warnings) = output.as_ref().map(warnings) else { return };
    assert!(matches!(&warnings[..], [only] if only.contains("main.rs:") && only.contains("1 of 4")), "{warnings:?}");
}

#[test]
fn idle_workers_go_to_sleep_and_stay_there() {
    with_env(&[("OMP_NUM_THREADS", "3"), ("OMP_WAIT_POLICY", "")], || {
        assert_eq!(triangle(10), 45);
        let activity = || -> Vec<String> {
            let is_activity = |line: &&str| line.starts_with("State:") || line.contains("ctxt_switches");
            workers().iter().map(|status| status.lines().filter(is_activity).collect()).collect()
        };
        assert!(eventually(|| {
            let before = activity();
            std::thread::sleep(Duration::from_millis(100));
            before.len() == 2 && before.iter().all(|worker| worker.contains("sleeping")) && activity() == before
        }));
    });
}
