//! Regions whose teams would have to wait for each other.

use crate::everywhere;

#[test]
#[omp::enable]
fn a_loop_reads_what_other_teams_wrote_in_the_one_before() {
    everywhere(|| {
        let (mut a, mut b) = ([0; 20], [0; 20]);
        #[omp::target_teams(num_teams(4), thread_limit(2))]
        {
            #[omp::distribute]
            for i in 0..20 {
                a[i] = i;
            }
            #[omp::distribute]
            for i in 0..20 {
                b[i] = a[19 - i];
            }
        }
        assert_eq!((b[0], b[19]), (19, 0));
    });
}

#[test]
#[omp::enable]
fn lastprivate_comes_back_from_distribute() {
    everywhere(|| {
        let mut last = 0;
        #[omp::target_teams_distribute(num_teams(3), thread_limit(2), lastprivate(last))]
        for i in 0..10 {
            last = i * i;
        }
        assert_eq!(last, 81);
    });
}

#[test]
#[omp::enable]
fn loops_that_need_no_barrier_keep_their_teams() {
    everywhere(|| {
        let (mut a, mut b) = ([0; 6], [0; 6]);
        #[omp::target_teams(num_teams(3), thread_limit(2))]
        {
            #[omp::distribute]
            for i in 0..a.len() {
                a[i] = omp::num_teams();
            }
            #[omp::distribute]
            for i in 0..a.len() {
                b[i] = omp::team_num();
            }
        }
        assert_eq!((a[0], b[5]), (3, 2));
    });
}
