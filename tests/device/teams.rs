//! Teams with serial code, and the regions that they start.

use crate::{assert_panics, everywhere, is_on_device};

#[test]
#[omp::enable]
fn a_plain_region_has_one_thread() {
    everywhere(|| {
        let place = #[omp::target]
        {
            [omp::num_teams(), omp::num_threads(), omp::level(), omp::device_num(), omp::is_initial_device().into()]
        };
        assert_eq!(place, [1, 1, 0, omp::default_device(), (!is_on_device()).into()]);
    });
}

#[test]
#[omp::enable]
fn teams_share_a_distributed_loop_and_reduce() {
    everywhere(|| {
        let (mut owner, mut teams, mut sum) = (vec![9; 10], 0, 0);
        #[omp::target_teams(num_teams(3), reduction(+: teams, sum))]
        {
            teams += 1;
            #[omp::distribute(dist_schedule(static, 2))]
            for i in 0..10 {
                owner[i] = omp::team_num();
                sum += i;
            }
        }
        assert_eq!((owner, teams, sum), (vec![0, 0, 1, 1, 2, 2, 0, 0, 1, 1], 3, 45));
    });
}

#[test]
#[omp::enable]
fn a_team_shares_the_locals_of_its_serial_code() {
    everywhere(|| {
        let (rows, columns) = (5, 45);
        let (x, mut y) = (Vec::from_iter(0..rows * columns), vec![0; rows * columns]);
        #[omp::target_teams_distribute(num_teams(2), thread_limit(40))]
        for i in 0..rows {
            let (mut row, mut total) = ([0; 64], 0);
            #[omp::parallel_for(reduction(+: total))]
            for j in 0..columns {
                row[j] = x[i * columns + j];
                total += x[i * columns + j];
            }
            #[omp::parallel_for_simd]
            for j in 0..columns {
                y[i * columns + j] = total - row[columns - 1 - j];
            }
        }
        let mirrored = |row: &[usize]| Vec::from_iter(row.iter().rev().map(|x| row.iter().sum::<usize>() - x));
        assert_eq!(y, Vec::from_iter(x.chunks(columns).flat_map(mirrored)));
    });
}

#[test]
#[omp::enable]
fn a_place_changes_hands_at_barriers() {
    everywhere(|| {
        let (mut a, mut b, mut sum, mut sums) = (Vec::from_iter(0..50), vec![0; 50], 0, [0; 3]);
        #[omp::target_parallel(num_threads(35))]
        for round in 0..3 {
            #[omp::for_loop(nowait)]
            for i in 0..50 {
                b[i] = a[49 - i] + 1;
            }
            #[omp::for_loop(schedule(dynamic, 3), reduction(+: sum))]
            for i in 0..50 {
                a[i] = b[(i + 1) % 50];
                sum += b[i];
            }
            #[omp::single]
            {
                sums[round] = std::mem::take(&mut sum);
            }
        }
        assert_eq!(sums, [1275, 1325, 1375]);
    });
}

#[test]
#[omp::enable]
fn regions_may_leave_threads_idle() {
    everywhere(|| {
        let mut seen = [[0; 8]; 3];
        #[omp::target(thread_limit(8))]
        for (round, size) in [3, 1, 8].into_iter().enumerate() {
            let mut slots = [0; 8];
            #[omp::parallel(num_threads(size))]
            {
                omp::barrier!();
                slots[omp::thread_num()] = omp::num_threads();
            }
            seen[round] = slots;
        }
        assert_eq!(seen, [[3, 3, 3, 0, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0, 0], [8; 8]]);
    });
}

#[test]
#[omp::enable]
fn single_masked_and_sections_run_once() {
    everywhere(|| {
        let (mut masked, mut first, mut second, mut copies) = (0, 0, 0, [0; 5]);
        #[omp::target_parallel(num_threads(5))]
        {
            let chosen = #[omp::single]
            {
                [20, 22]
            };
            copies[omp::thread_num()] = chosen[0] + chosen[1];
            #[omp::masked(filter(2))]
            {
                masked += 10 + omp::thread_num();
            }
            #[omp::sections]
            {
                #[omp::section]
                {
                    first += 1;
                }
                #[omp::section]
                {
                    second += 2;
                }
            }
        }
        assert_eq!((masked, first, second, copies), (12, 1, 2, [42; 5]));
    });
}

#[test]
#[omp::enable]
fn every_thread_gets_the_total_of_a_private_variable() {
    everywhere(|| {
        let mut totals = [0; 34];
        #[omp::target_parallel(num_threads(34))]
        {
            let mut total = 0;
            #[omp::for_loop(reduction(+: total))]
            for i in 1..=100 {
                total += i;
            }
            totals[omp::thread_num()] = total;
        }
        assert_eq!(totals, [5050; 34]);
    });
}

#[test]
#[omp::enable]
fn directives_may_be_orphaned() {
    fn double(values: &mut omp::Shared<[u32]>) {
        #[omp::for_loop]
        for i in 0..values.len() {
            values[i] *= 2;
        }
    }
    everywhere(|| {
        let mut values = Vec::from_iter(0..70);
        #[omp::target_parallel(num_threads(6))]
        {
            double(&mut values);
            double(&mut values);
        }
        assert_eq!(values, Vec::from_iter((0..70).map(|i| 4 * i)));
    });
}

#[test]
#[omp::enable]
fn ordered_blocks_run_in_order() {
    everywhere(|| {
        let mut digits = 0u64;
        #[omp::target_parallel_for(num_threads(4), ordered)]
        for i in 1..10 {
            #[omp::ordered]
            {
                digits = 10 * digits + i;
            }
        }
        assert_eq!(digits, 123_456_789);
    });
}

#[test]
#[omp::enable]
fn tasks_run_at_once() {
    fn fib(n: u32) -> u32 {
        if n < 2 {
            return n;
        }
        let (mut a, mut b) = (0, 0);
        #[omp::task]
        {
            a = fib(n - 1);
        }
        #[omp::task]
        {
            b = fib(n - 2);
        }
        omp::taskwait!();
        a + b
    }
    everywhere(|| {
        let value = #[omp::target]
        {
            fib(9)
        };
        assert_eq!(value, 34);
    });
}

#[test]
#[omp::enable]
fn threads_that_reach_different_barriers_panic() {
    everywhere(|| {
        assert_panics(&["different constructs"], || {
            #[omp::target_parallel(num_threads(4))]
            if omp::thread_num() == 2 {
                omp::barrier!();
            }
        });
        assert_panics(&["different constructs"], || {
            #[omp::target_parallel(num_threads(4))]
            if omp::thread_num() == 2 {
                omp::barrier!();
            } else {
                #[omp::single]
                {}
            }
        });
    });
}
