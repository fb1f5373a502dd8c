//! `teams` and `distribute` on the host.

use omp_tests::on_each_team;

use crate::table;

#[test]
#[omp::enable]
fn each_team_runs_the_region_and_has_a_slot() {
    let (mut sizes, mut teams) = ([0; 3], 0);
    #[omp::teams(num_teams(3), thread_limit(2), reduction(+: teams))]
    {
        let mut threads = 0;
        #[omp::parallel(num_threads(5), reduction(+: threads))]
        {
            threads += 1;
        }
        sizes[omp::team_num()] = threads;
        teams += omp::num_teams();
    }
    assert_eq!((sizes, teams), ([2; 3], 9));
}

#[test]
#[omp::enable]
fn dist_schedule_deals_chunks_to_teams() {
    let (mut blocks, mut chunks, mut last) = ([0; 12], [0; 12], 0);
    #[omp::teams(num_teams(3))]
    {
        #[omp::distribute(lastprivate(last))]
        for i in 0..12 {
            blocks[i] = omp::team_num();
            last = i;
        }
        #[omp::distribute_parallel_for(dist_schedule(static, 2), num_threads(2))]
        for i in 0..12 {
            chunks[i] = omp::team_num();
        }
    }
    assert_eq!((&blocks[..], &chunks[..], last), (&table(12, |i| i / 4)[..], &table(12, |i| i / 2 % 3)[..], 11));
}

#[test]
#[omp::enable]
fn every_combination_runs_each_iteration_once() {
    on_each_team(|| {
        let (mut a, mut sum) = (vec![0; 50], 0);
        #[omp::teams_distribute(num_teams(2), reduction(+: sum))]
        for i in 0..50 {
            a[i] += 1;
            sum += 1;
        }
        #[omp::teams_distribute_simd(num_teams(3), reduction(+: sum))]
        for i in 0..50 {
            a[i] += 1;
            sum += 1;
        }
        #[omp::teams_distribute_parallel_for(num_teams(2), schedule(dynamic), dist_schedule(static, 7), reduction(+: sum))]
        for i in 0..50 {
            a[i] += 1;
            sum += 1;
        }
        #[omp::teams_distribute_parallel_for_simd(collapse(2), reduction(+: sum))]
        for i in 0..5 {
            for j in 0..10 {
                a[10 * i + j] += 1;
                sum += 1;
            }
        }
        #[omp::teams_loop(num_teams(2), reduction(+: sum))]
        for x in &mut a {
            *x += 1;
            sum += 1;
        }
        #[omp::teams(num_teams(3), reduction(+: sum))]
        {
            #[omp::distribute_parallel_for_simd(reduction(+: sum))]
            for i in 0..50 {
                a[i] += 1;
                sum += 1;
            }
            #[omp::r#loop(reduction(+: sum))]
            for i in 0..50 {
                a[i] += 1;
                sum += 1;
            }
            #[omp::distribute_simd]
            for i in 0..50 {
                a[i] += 1;
                sum += 1;
            }
        }
        assert_eq!((a, sum), (vec![8; 50], 400));
    });
}

#[test]
#[omp::enable]
fn a_team_shares_what_its_iteration_declares() {
    on_each_team(|| {
        let (n, mut a, mut sums) = (8, vec![0; 48], vec![0; 6]);
        #[omp::teams_distribute(num_teams(2))]
        for i in 0..6 {
            let (mut tile, mut sum) = ([0; 8], 0);
            #[omp::parallel]
            {
                #[omp::for_loop]
                for j in 0..n {
                    tile[j] = i + j;
                }
                #[omp::for_loop(reduction(+: sum))]
                for j in 0..n {
                    a[i * n + j] = tile[n - 1 - j];
                    sum += tile[j];
                }
            }
            sums[i] = sum;
        }
        assert_eq!((a, sums), (table(48, |p| p / 8 + 7 - p % 8), table(6, |i| 8 * i + 28)));
    });
}
