//! Tasks among the other constructs of a region.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use omp_tests::{on_each_team, panic_message, with_env};

use crate::{Census, Counted, dawdle, everywhere, scheduling::meet};

#[test]
#[omp::enable]
fn threads_that_wait_or_have_finished_run_tasks() {
    on_each_team(|| {
        let threads = omp::max_threads();
        #[omp::parallel]
        {
            #[omp::single]
            assert_eq!(meet(threads).len(), threads);
            #[omp::masked(filter(threads - 1))]
            {
                dawdle();
                assert_eq!(meet(threads).len(), threads);
            }
        }
    });
}

#[test]
#[omp::enable]
fn a_barrier_completes_the_tasks_of_every_thread() {
    on_each_team(|| {
        let done = AtomicUsize::new(0);
        #[omp::parallel]
        {
            let mut mine = 0;
            #[omp::task]
            {
                dawdle();
                mine = done.fetch_add(1, SeqCst) + 1;
            }
            omp::barrier!();
            assert!(mine > 0 && done.load(SeqCst) == omp::num_threads());
        }
    });
}

#[test]
#[omp::enable]
fn tasks_write_the_variables_of_their_region() {
    on_each_team(|| {
        let (mut tiles, mut log, mut count, mut each) = (vec![vec![1u64; 6]; 6], Vec::new(), 0, 0);
        #[omp::parallel]
        {
            #[omp::single]
            for i in 1..tiles.len() {
                for j in 1..6 {
                    #[omp::task(depend(in: tiles[i - 1][j], tiles[i][j - 1]), depend(out: tiles[i][j]))]
                    {
                        tiles[i][j] = tiles[i - 1][j] + tiles[i][j - 1];
                        #[omp::critical]
                        log.push((i, j));
                        #[omp::atomic]
                        {
                            count += 1;
                        }
                    }
                }
            }
            for _ in 0..3 {
                #[omp::task]
                {
                    #[omp::atomic]
                    {
                        each += tiles[5][5];
                    }
                }
            }
        }
        assert_eq!((log.len(), log[24], count, each), (25, (5, 5), 25, 3 * 252 * omp::max_threads() as u64));
    });
}

#[test]
#[omp::enable]
fn every_thread_creates_tasks_that_enter_a_critical_section() {
    on_each_team(|| {
        let (mut log, mut squares) = (Vec::new(), [0; 20]);
        #[omp::parallel]
        {
            #[omp::task]
            #[omp::critical]
            log.push(1);
            #[omp::for_loop]
            for i in 0..20 {
                #[omp::task]
                {
                    squares[i] = i * i;
                }
            }
        }
        assert_eq!((log.len(), squares[19]), (omp::max_threads(), 361));
    });
}

#[test]
#[omp::enable]
fn a_wait_inside_critical_runs_no_sibling_that_wants_it() {
    everywhere(|| {
        let mut log = Vec::new();
        for i in 0..40 {
            #[omp::task]
            #[omp::critical(waiting)]
            {
                let (mut low, mut high) = (0, 0);
                #[omp::task]
                {
                    std::thread::yield_now();
                    low = i;
                }
                #[omp::task]
                {
                    high = 100;
                }
                omp::taskwait!();
                omp::taskyield!();
                log.push(low + high);
            }
        }
        omp::taskwait!();
        log.sort_unstable();
        assert!(log.into_iter().eq(100..140));
    });
}

#[test]
#[omp::enable]
fn every_thread_creates_a_task_with_a_priority() {
    with_env(&[("OMP_MAX_TASK_PRIORITY", "42")], || {
        let done = AtomicUsize::new(0);
        for _ in 0..50 {
            #[omp::parallel(num_threads(16))]
            {
                #[omp::task(priority(42))]
                done.fetch_add(1, SeqCst);
            }
        }
        assert_eq!(done.into_inner(), 800);
    });
}

#[test]
#[omp::enable]
fn a_task_may_fork_and_a_creator_may_too() {
    everywhere(|| {
        let (mut a, mut b) = ([0; 50], [0; 50]);
        #[omp::task]
        #[omp::parallel_for]
        for i in 0..50 {
            a[i] = i;
        }
        #[omp::parallel_for]
        for i in 0..50 {
            b[i] = i;
        }
        omp::taskwait!();
        assert!(a == b && a[49] == 49);
    });
}

#[test]
#[omp::enable]
fn a_barrier_in_a_task_is_a_panic() {
    #[omp::enable]
    fn synchronise() {
        omp::barrier!();
    }
    everywhere(|| {
        let message = panic_message(|| {
            #[omp::task]
            synchronise();
        });
        assert!(message.contains("it is inside `task`"), "{message}");
    });
}

#[test]
#[omp::enable]
fn a_region_that_stops_drops_its_tasks_once() {
    with_env(&[("OMP_CANCELLATION", "true")], || {
        for cancels in [false, true] {
            let census = Census::default();
            let counted = Counted(&census);
            let outcome = std::panic::catch_unwind(|| {
                #[omp::parallel(num_threads(3))]
                {
                    #[omp::masked]
                    loop {
                        #[omp::task(firstprivate(counted))]
                        std::thread::yield_now();
                    }
                    dawdle();
                    omp::cancel!(parallel, if(cancels));
                    std::panic::resume_unwind(Box::new(()));
                }
            });
            let (clones, drops) = census.totals();
            assert!(outcome.is_ok() == cancels && clones == drops);
        }
    });
}

#[test]
#[omp::enable]
fn each_thread_waits_for_tasks_that_read_what_the_team_wrote() {
    let mut total = 0;
    let mut v = vec![0; 64];
    #[omp::parallel(num_threads(4))]
    {
        #[omp::for_loop]
        for i in 0..64 {
            v[i] = i;
        }
        let (mut lo, mut hi) = (0, 0);
        #[omp::task]
        {
            lo = v[..32].iter().sum::<usize>();
        }
        #[omp::task]
        {
            hi = v[32..].iter().sum::<usize>();
        }
        omp::taskwait!();
        #[omp::atomic]
        {
            total += lo + hi;
        }
    }
    assert_eq!(total, 4 * 2016);
}

#[test]
#[omp::enable]
fn the_creator_fulfils_an_event_that_its_own_tasks_wait_for() {
    let mut x = 0;
    #[omp::parallel]
    #[omp::single]
    {
        let ev: omp::Event;
        #[omp::task(detach(ev), depend(out: x))]
        {
            x = 1;
        }
        #[omp::task(depend(inout: x))]
        {
            x += 1;
        }
        ev.fulfill();
        omp::taskwait!();
    }
    assert_eq!(x, 2);
}

#[omp::enable]
fn number(a: &mut omp::Shared<[usize]>) {
    #[omp::single]
    for i in 0..a.len() {
        #[omp::task(depend(out: a[i]))]
        {
            a[i] = i;
        }
    }
}

#[test]
#[omp::enable]
fn an_orphaned_single_lends_its_parameter_to_tasks() {
    on_each_team(|| {
        let mut a = vec![0; 8];
        #[omp::parallel]
        number(&mut a);
        assert!(a.into_iter().eq(0..8));
    });
}
