//! `nowait`, `depend` and `in_reduction`, which join device constructs to the host's tasks.

use crate::{everywhere, is_present, on_each_device};

#[test]
#[omp::enable]
fn deferred_regions_end_at_a_taskwait() {
    everywhere(|| {
        let (x, mut a, mut b) = (vec![1; 100], vec![0; 100], vec![0; 100]);
        #[omp::target_teams_loop(nowait, map(to: x), map(from: a))]
        for i in 0..100 {
            a[i] = x[i] + 1;
        }
        #[omp::target(nowait)]
        b.copy_from_slice(&x);
        omp::taskwait!();
        assert_eq!((a[99], b[99]), (2, 1));
    });
}

#[test]
#[omp::enable]
fn dependences_order_tasks_transfers_and_kernels() {
    everywhere(|| {
        let (mut a, mut sum) = (vec![0; 64], 0);
        #[omp::task(depend(out: a))]
        a.fill(1);
        omp::target_enter_data!(nowait, depend(inout: a), map(to: a));
        for _ in 0..3 {
            #[omp::target_teams_loop(nowait, depend(inout: a))]
            for i in 0..64 {
                a[i] *= 2;
            }
        }
        omp::target_update!(nowait, depend(inout: a), from(a[..32]));
        #[omp::task(depend(in: a), depend(out: sum))]
        {
            sum = a[..32].iter().sum();
        }
        omp::target_exit_data!(nowait, depend(inout: a), map(from: a));
        omp::taskwait!();
        assert_eq!((sum, a[63]), (256, 8));
    });
}

#[test]
#[omp::enable]
fn a_region_that_is_not_deferred_waits_for_its_dependences() {
    everywhere(|| {
        let mut x = 0;
        #[omp::task(depend(out: x))]
        {
            x = 20;
        }
        let doubled = #[omp::target(depend(mutexinoutset: x))]
        {
            x += 1;
            2 * x
        };
        assert_eq!((x, doubled), (21, 42));
    });
}

#[test]
#[omp::enable]
fn sections_make_a_pipeline() {
    on_each_device(|| {
        let mut a = vec![1; 400];
        #[omp::target_data(map(alloc: a))]
        {
            for lo in (0..400).step_by(100) {
                let hi = lo + 100;
                omp::target_update!(nowait, depend(inout: a[lo..hi]), to(a[lo..hi]));
                #[omp::target_teams_loop(nowait, depend(inout: a[lo..hi]), map(a[lo..hi]))]
                for i in lo..hi {
                    a[i] += i;
                }
                omp::target_update!(nowait, depend(inout: a[lo..hi]), from(a[lo..hi]));
            }
            omp::taskwait!();
        }
        assert!(a.iter().zip(1..).all(|(a, expected)| *a == expected) && !is_present(&a));
    });
}

#[test]
#[omp::enable]
fn regions_join_a_task_reduction() {
    everywhere(|| {
        let (x, mut sum) = (vec![1; 10], 100);
        #[omp::taskgroup(task_reduction(+: sum))]
        {
            for weight in 1..=3 {
                #[omp::target(nowait, in_reduction(+: sum), firstprivate(weight))]
                {
                    sum += weight * x.iter().sum::<i32>();
                }
            }
            #[omp::target(in_reduction(+: sum))]
            {
                sum += 1;
            }
        }
        assert_eq!(sum, 161);
    });
}

#[test]
#[omp::enable]
fn deferred_regions_borrow_only_their_sections() {
    everywhere(|| {
        let mut a = vec![1; 8];
        for part in 0..2 {
            #[omp::target_teams_loop(nowait, map(tofrom: a[part * 4:4]))]
            for i in part * 4..part * 4 + 4 {
                a[i] += i;
            }
        }
        omp::taskwait!();
        assert_eq!(a, [1, 2, 3, 4, 5, 6, 7, 8]);
    });
}

#[test]
#[omp::enable]
fn tasks_inside_a_region_run_at_once() {
    everywhere(|| {
        let (mut squares, mut sum) = ([0; 4], 0);
        #[omp::target]
        {
            #[omp::taskloop(grainsize(2))]
            for i in 0..4 {
                squares[i] = i * i;
            }
            #[omp::taskgroup(task_reduction(+: sum))]
            for i in 0..4 {
                #[omp::task(in_reduction(+: sum))]
                {
                    sum += squares[i];
                }
            }
        }
        assert_eq!((squares[3], sum), (9, 14));
    });
}
