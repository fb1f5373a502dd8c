//! Combined loops.

use crate::{everywhere, is_on_device};

#[test]
#[omp::enable]
fn every_iteration_runs_once_on_any_grid() {
    everywhere(|| {
        for (n, teams, threads) in [(0, 2, 8), (1, 3, 64), (1000, 1, 1), (1000, 3, 33), (70, 5, 100)] {
            let mut visits = vec![0; n];
            #[omp::target_teams_distribute_parallel_for(num_teams(teams), thread_limit(threads))]
            for i in 0..n {
                visits[i] += 1;
            }
            assert_eq!(visits, vec![1; n]);
        }
    });
}

#[test]
#[omp::enable]
fn neighbouring_threads_take_neighbouring_iterations() {
    everywhere(|| {
        let mut who = vec![[0; 5]; 100];
        #[omp::target_teams_distribute_parallel_for(num_teams(3), num_threads(4))]
        for i in 0..100 {
            who[i] = [omp::team_num(), omp::num_teams(), omp::thread_num(), omp::num_threads(), omp::level()];
        }
        assert!(
            who.iter().all(|&[team, teams, thread, threads, level]| team < teams && thread < threads && level == 1)
        );
        if is_on_device() {
            assert_eq!(who, Vec::from_iter((0..100).map(|i| [i / 4 % 3, 3, i % 4, 4, 1])));
        }
    });
}

#[test]
#[omp::enable]
fn schedules_deal_chunks() {
    everywhere(|| {
        let mut who = vec![[0; 2]; 50];
        #[omp::target_teams_distribute_parallel_for(
            num_teams(2),
            num_threads(3),
            dist_schedule(static, 12),
            schedule(static, 2)
        )]
        for i in 0..50 {
            who[i] = [omp::team_num(), omp::thread_num()];
        }
        assert_eq!(who, Vec::from_iter((0..50).map(|i| [i / 12 % 2, i % 12 / 2 % 3])));

        let mut visits = vec![0; 333];
        #[omp::target_teams_distribute_parallel_for(schedule(dynamic, 7))]
        for i in 0..333 {
            visits[i] += 1;
        }
        assert_eq!(visits, [1; 333]);
    });
}

#[test]
#[omp::enable]
fn ranges_may_be_stepped_reversed_and_at_the_edge_of_their_type() {
    everywhere(|| {
        let (mut bytes, mut stepped, mut top) = (0u32, 0, 0);
        #[omp::target_teams_loop(reduction(+: bytes))]
        for byte in 0u8..=255 {
            bytes += u32::from(byte);
        }
        #[omp::target_teams_loop(reduction(+: stepped))]
        for i in (-50i32..1000).step_by(7).rev() {
            if i % 2 == 0 {
                continue;
            }
            stepped += i;
        }
        #[omp::target_teams_loop(reduction(+: top))]
        for _ in i32::MAX - 10..i32::MAX {
            top += 1;
        }
        assert_eq!((bytes, stepped, top), (255 * 128, (-50..1000).step_by(7).filter(|i| i % 2 != 0).sum(), 10));
    });
}

#[test]
#[omp::enable]
fn collapsed_loops_cover_their_box_or_triangle() {
    everywhere(|| {
        let (l, m, n) = (3, 7, 41);
        let mut cells = vec![0; l * m * n];
        #[omp::target_teams_loop(collapse(3))]
        for i in 0..l {
            for j in 0..m {
                for k in 0..n {
                    cells[(i * m + j) * n + k] = 10_000 * i + 100 * j + k;
                }
            }
        }
        assert!(cells.iter().enumerate().all(|(c, &cell)| cell == 10_000 * (c / n / m) + 100 * (c / n % m) + c % n));

        let mut count = 0;
        #[omp::target_teams_loop(collapse(2), reduction(+: count))]
        for i in 1..=10 {
            for j in 1..=i {
                count += u32::from(j <= i);
            }
        }
        assert_eq!(count, 55);
    });
}

#[test]
#[omp::enable]
fn loops_run_over_the_iterators_of_slices() {
    everywhere(|| {
        let (x, mut y, mut sums) = (Vec::from_iter(0..500), vec![0; 501], vec![0; 72]);
        #[omp::target_teams_loop]
        for (i, (y, x)) in y.iter_mut().zip(x.iter()).enumerate() {
            *y = x + i;
        }
        #[omp::target_teams_loop]
        for (sum, chunk) in sums.chunks_mut(1).zip(y.chunks(7)) {
            sum[0] = chunk.iter().sum();
        }
        assert_eq!(y, Vec::from_iter((0..500).map(|i| 2 * i).chain([0])));
        assert_eq!(sums, Vec::from_iter(y.chunks(7).map(|chunk| chunk.iter().sum::<usize>())));
    });
}

#[test]
#[omp::enable]
fn private_copies_start_and_end_as_on_the_host() {
    everywhere(|| {
        #[allow(unused_mut, reason = "the serial loop needs it")]
        let (mut offset, mut last, mut out) = (5, 0, vec![0; 300]);
        #[omp::target_teams_distribute_parallel_for(firstprivate(offset), lastprivate(last))]
        for i in 0..300 {
            offset += i;
            out[i] = offset;
            offset -= i;
            last = 2 * i;
        }
        assert_eq!((offset, last, out), (5, 598, Vec::from_iter(5..305)));
    });
}

#[test]
#[omp::enable]
fn a_region_inside_an_iteration_has_one_thread() {
    fn inner(n: usize) -> [usize; 3] {
        let (mut sum, mut threads, mut level) = (0, 0, 0);
        #[omp::parallel_for(num_threads(1), reduction(+: sum), reduction(max: threads, level))]
        for k in 0..=n {
            sum += k;
            (threads, level) = (omp::num_threads(), omp::level());
        }
        [sum, threads, level]
    }
    everywhere(|| {
        let mut found = vec![[0; 3]; 40];
        #[omp::target_teams_distribute_parallel_for]
        for i in 0..40 {
            found[i] = inner(i);
        }
        assert_eq!(found, Vec::from_iter((0..40).map(|i| [i * (i + 1) / 2, 1, 2])));
    });
}
