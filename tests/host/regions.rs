//! `parallel`: its team, and places that change hands at its barriers.

use std::sync::Mutex;

use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[test]
#[omp::enable]
fn clauses_size_the_team() {
    let ids = Mutex::new(Vec::new());
    for (threads, condition) in [(3u8, true), (4, false)] {
        #[omp::parallel(num_threads(threads), if(condition), proc_bind(close))]
        ids.lock().unwrap().push((omp::thread_num(), omp::num_threads(), omp::in_parallel()));
    }
    ids.lock().unwrap().sort_unstable();
    assert_eq!(*ids.lock().unwrap(), [(0, 1, false), (0, 3, true), (1, 3, true), (2, 3, true)]);
}

#[test]
#[omp::enable]
fn a_nested_team_has_one_thread_until_more_levels_are_allowed() {
    for levels in [1, 2] {
        omp::set_max_active_levels(levels);
        let mut total = 0;
        #[omp::parallel(num_threads(2), reduction(+: total))]
        {
            let mut inner = vec![0; 10];
            #[omp::parallel(num_threads(2))]
            {
                assert_eq!((omp::num_threads(), omp::level()), (levels, 2));
                omp::barrier!();
                #[omp::for_loop]
                for i in 0..10 {
                    inner[i] = i;
                }
            }
            total += inner.iter().sum::<usize>();
        }
        assert_eq!(total, 90);
    }
}

#[test]
#[omp::enable]
fn a_nested_region_may_write_under_the_rights_of_the_outer() {
    omp::set_max_active_levels(2);
    let (mut count, mut log, mut a) = (0, Vec::new(), vec![0; 10]);
    #[omp::parallel(num_threads(2))]
    {
        #[omp::parallel(num_threads(3))]
        {
            #[omp::atomic]
            {
                count += 1;
            }
            #[omp::critical]
            log.push(omp::thread_num());
        }
        #[omp::single]
        #[omp::parallel_for(num_threads(2))]
        for i in 0..10 {
            a[i] = i;
        }
    }
    assert_eq!((count, log.len(), a[9]), (6, 6, 9));
}

#[test]
#[omp::enable]
fn nowait_keeps_the_barrier_that_a_later_loop_needs() {
    on_each_team(|| {
        let (mut a, mut b, mut sum) = (vec![0; 64], vec![0; 64], 0);
        #[omp::parallel]
        for _ in 0..10 {
            #[omp::for_loop(nowait)]
            for i in 0..64 {
                a[i] += 1;
            }
            #[omp::for_loop(nowait, schedule(dynamic))]
            for i in 0..64 {
                b[i] = a[63 - i];
            }
            #[omp::for_loop(nowait, reduction(+: sum))]
            for i in 0..64 {
                sum += b[63 - i];
            }
        }
        assert_eq!(sum, 64 * 55);
    });
}

#[test]
#[omp::enable]
fn nowait_drops_the_barrier_between_independent_loops() {
    let (mut a, mut b, meeting) = ([0; 2], [0; 2], std::sync::Barrier::new(2));
    #[omp::parallel(num_threads(2))]
    {
        #[omp::for_loop(nowait, schedule(static))]
        for i in 0..2 {
            if i == 1 {
                meeting.wait();
            }
            a[i] = 1;
        }
        #[omp::for_loop(schedule(static))]
        for i in 0..2 {
            if i == 0 {
                meeting.wait();
            }
            b[i] = 1;
        }
    }
    assert_eq!((a, b), ([1; 2], [1; 2]));
}

#[test]
#[omp::enable]
fn plain_code_reads_between_the_constructs_that_write() {
    on_each_team(|| {
        let (mut level, mut sizes, mut done) = (vec![1], Vec::new(), false);
        #[omp::parallel]
        while !done {
            let size = level.len();
            let first = level[0];
            let total: usize = level.iter().sum();
            let copy = level.clone();
            let label = format!("{level:?} {}", sizes.len());
            if let Some(&last) = level.last() {
                assert_eq!((first * size, last, copy.len()), (total, first, size), "{label}");
            }
            #[omp::for_loop]
            for i in 0..size {
                level[i] = first + 1;
            }
            match level[0] {
                0 => unreachable!(),
                value => assert_eq!(value, first + 1),
            }
            #[omp::single]
            {
                sizes.push(size);
                level.extend(level.clone());
                done = size == 8;
            }
        }
        assert_eq!((sizes, level), (vec![1, 2, 4, 8], vec![5; 16]));
    });
}

#[test]
#[omp::enable]
fn a_shared_value_may_steer_the_constructs() {
    on_each_team(|| {
        let (mut steps, mut mode, mut a) = (0, Some(1), vec![0; 8]);
        #[omp::parallel]
        {
            #[omp::single]
            {
                steps = 3;
            }
            for _ in 0..steps {
                if let Some(step) = mode {
                    #[omp::for_loop]
                    for i in 0..8 {
                        a[i] += step;
                    }
                }
                let current = mode;
                match current {
                    Some(1) => {
                        #[omp::single]
                        {
                            mode = Some(10);
                        }
                    }
                    _ if a[0] > 20 => break,
                    _ => {}
                }
            }
        }
        assert_eq!(a, [21; 8]);
    });
}

#[test]
#[omp::enable]
fn a_borrow_may_last_over_constructs_that_only_read() {
    on_each_team(|| {
        let (mut a, mut b) = (vec![0; 10], vec![0; 5]);
        #[omp::parallel]
        {
            #[omp::for_loop]
            for i in 0..10 {
                a[i] = i;
            }
            let upper = &a[5..];
            let at = |i: usize| a[i];
            #[omp::for_loop]
            for i in 0..5 {
                b[i] = upper[i] + at(i);
            }
            #[omp::for_loop]
            for i in 0..5 {
                a[i] = b[i];
            }
        }
        assert_eq!(a[..5], [5, 7, 9, 11, 13]);
    });
}

#[test]
#[omp::enable]
fn two_buffers_take_turns_by_parity() {
    on_each_team(|| {
        let mut u = [table(8, |i| i), vec![0; 8]];
        #[omp::parallel]
        for step in 0..4 {
            let (old, new) = (step % 2, 1 - step % 2);
            #[omp::for_loop]
            for i in 0..8 {
                u[new][i] = u[old][(i + 1) % 8];
            }
        }
        assert_eq!(u[0], table(8, |i| (i + 4) % 8));
    });
}

#[test]
#[omp::enable]
fn slots_are_scanned_between_barriers() {
    on_each_team(|| {
        let (mut offsets, mut counts) = (Vec::new(), vec![0; omp::max_threads()]);
        #[omp::parallel]
        {
            let id = omp::thread_num();
            #[omp::single]
            {
                offsets = vec![0; omp::num_threads() + 1];
            }
            offsets[id + 1] = id;
            offsets[id + 1] += 1;
            omp::barrier!();
            #[omp::single]
            for t in 1..offsets.len() {
                offsets[t] += offsets[t - 1];
            }
            counts[id] = offsets[id + 1] - offsets[id];
        }
        assert_eq!(counts, table(omp::max_threads(), |id| id + 1));
    });
}

#[test]
#[omp::enable]
fn threads_that_disagree_panic() {
    let mut a = vec![0; 10];
    assert_panics("different constructs", || {
        #[omp::parallel(num_threads(2))]
        if omp::thread_num() == 0 {
            omp::barrier!();
        }
    });
    assert_panics("the same", || {
        #[omp::parallel(num_threads(2))]
        {
            let shift = omp::thread_num();
            #[omp::for_loop]
            for i in 0..9 {
                a[i + shift] = 1;
            }
        }
    });
}

#[test]
#[omp::enable]
fn a_thread_reads_the_halo_of_its_block() {
    on_each_team(|| {
        let threads = omp::max_threads();
        let (mut a, mut sums) = (vec![0; 4 * threads + 1], vec![0; threads]);
        #[omp::parallel]
        {
            let id = omp::thread_num();
            let start = 4 * id;
            a[start..start + 4].fill(1);
            omp::barrier!();
            let mut sum = 0;
            for j in 0..5 {
                sum += a[start + j];
            }
            sums[id] = sum;
        }
        assert_eq!(sums.iter().sum::<usize>(), 5 * threads - 1);
    });
}

#[test]
#[omp::enable]
fn a_thread_keeps_a_borrow_of_its_slot() {
    on_each_team(|| {
        let mut lists = vec![Vec::new(); omp::max_threads()];
        #[omp::parallel]
        {
            let mine = &mut lists[omp::thread_num()];
            mine.push(100);
            #[omp::for_loop(nowait)]
            for i in 0..10 {
                mine.push(i);
            }
            let count = mine.len();
            omp::barrier!();
            let (mine, first) = (&lists[omp::thread_num()], &lists[0]);
            let again = &lists[omp::thread_num()];
            assert_eq!((mine.len(), again.len(), first[0], lists[0][0]), (count, count, 100, 100));
        }
        assert_eq!(lists.concat().iter().sum::<usize>(), 45 + 100 * omp::max_threads());
    });
}

#[test]
#[omp::enable]
fn an_iteration_of_a_team_may_start_a_team_of_its_own() {
    omp::set_max_active_levels(2);
    let (n, mut a, mut sum) = (4, vec![0; 16], 0);
    #[omp::parallel(num_threads(2))]
    #[omp::for_loop(reduction(+: sum))]
    for i in 0..n {
        #[omp::parallel_for(num_threads(2), reduction(+: sum))]
        for j in 0..n {
            a[i * n + j] = j;
            sum += j;
        }
    }
    assert_eq!((a, sum), (table(16, |p| p % 4), 24));
}
