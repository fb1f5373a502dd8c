//! The sharing rights hold on a device.

use crate::{assert_panics, everywhere};

#[test]
#[omp::enable]
fn atomics_update_every_kind_of_number() {
    everywhere(|| {
        let (mut counts, mut bytes, mut sum, mut least) = (vec![0u32; 5], [0u8; 3], 0.0, i64::MAX);
        #[omp::target_teams_distribute_parallel_for]
        for i in 0..300usize {
            #[omp::atomic]
            counts[i % 5] += 1;
            #[omp::atomic]
            bytes[i % 3] += 1;
            #[omp::atomic(seq_cst)]
            sum += 0.5;
            #[omp::atomic]
            least = least.min(7 - i as i64);
        }
        assert_eq!((counts, bytes, sum, least), (vec![60; 5], [100; 3], 150.0, -292));
    });
}

/// `.ci/devices` also reads this kernel's PTX.
#[test]
#[omp::enable]
fn floats_are_added_natively() {
    everywhere(|| {
        let (mut single, mut double) = (0.0f32, 0.0f64);
        #[omp::target_teams_loop]
        for _ in 0..100 {
            #[omp::atomic]
            single += 0.25;
            #[omp::atomic]
            double -= 0.5;
        }
        assert_eq!((single, double), (25.0, -50.0));
    });
}

#[test]
#[omp::enable]
fn critical_excludes_the_threads_of_all_teams() {
    everywhere(|| {
        let (mut pair, mut other) = ([0, 0], 0);
        #[omp::target_teams_distribute_parallel_for(num_teams(3), thread_limit(10))]
        for i in 0..60 {
            #[omp::critical]
            {
                pair = [pair[1] + 1, pair[0] + 1];
                #[omp::critical(inner)]
                {
                    other += i;
                }
            }
        }
        assert_eq!((pair, other), ([60, 60], 1770));
    });
}

#[test]
#[omp::enable]
fn overlapping_windows_panic() {
    everywhere(|| {
        let (mut grid, stride) = (vec![0; 100], 4);
        assert_panics(&["`grid`"], || {
            #[omp::target_teams_loop]
            for i in 0..10 {
                for j in 0..5 {
                    grid[i * stride + j] += 1;
                }
            }
        });
    });
}

#[test]
#[omp::enable]
fn stated_windows_are_checked() {
    fn scatter(targets: &[usize]) -> Vec<usize> {
        let mut out = vec![0; targets.len()];
        #[omp::target_teams_loop(disjoint(out[targets[i]]))]
        for i in 0..targets.len() {
            out[targets[i]] = i;
        }
        out
    }
    everywhere(|| {
        assert_eq!(scatter(&[2, 0, 3, 1]), [1, 3, 0, 2]);
        assert_panics(&["`out`"], || scatter(&[2, 0, 2, 1]));
    });
}

#[test]
#[omp::enable]
fn any_index_is_checked() {
    fn scatter(step: usize) -> Vec<usize> {
        let mut out = vec![0; 90];
        #[omp::target_teams_distribute_parallel_for(num_teams(2), num_threads(4), disjoint(out))]
        for i in 0..90 {
            out[i * step % 90] = i;
        }
        out
    }
    everywhere(|| {
        assert_eq!(scatter(89), Vec::from_iter((0..90).map(|i| (90 - i) % 90)));
        assert_panics(&["`out`"], || scatter(30));
    });
}
