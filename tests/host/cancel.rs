//! `cancel!` and `cancellation_point!`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use omp_tests::{on_each_team, with_env};

#[track_caller]
fn with_cancellation(test: impl FnMut()) {
    with_env(&[("OMP_CANCELLATION", "true")], || on_each_team(test));
}

#[test]
#[omp::enable]
fn without_the_variable_nothing_is_cancelled() {
    with_env(&[("OMP_CANCELLATION", "false")], || {
        let mut count = 0;
        #[omp::parallel_for(reduction(+: count))]
        for _ in 0..100 {
            omp::cancel!(for);
            count += 1;
        }
        assert_eq!(count, 100);
    });
}

#[test]
#[omp::enable]
fn a_search_stops_and_the_region_goes_on() {
    with_cancellation(|| {
        let (mut found, mut after) = (None, 0);
        #[omp::parallel]
        {
            #[omp::for_loop(schedule(monotonic: dynamic))]
            for i in 0..u64::MAX {
                if i == 500 {
                    #[omp::critical]
                    {
                        found = Some(i);
                    }
                    omp::cancel!(for);
                }
                omp::cancellation_point!(for);
            }
            #[omp::for_loop(reduction(+: after))]
            for _ in 0..100 {
                after += 1;
            }
        }
        assert_eq!((found, after), (Some(500), 100));
    });
}

#[test]
#[omp::enable]
fn a_reduction_keeps_what_the_cancelling_iteration_gave_it() {
    with_cancellation(|| {
        let mut found = false;
        #[omp::parallel_for(reduction(||: found))]
        for i in 0..u64::MAX {
            found |= i == 20;
            omp::cancel!(for, if(found));
        }
        assert!(found);
    });
}

#[test]
#[omp::enable]
fn a_cancelled_barrier_leaves_the_region() {
    with_cancellation(|| {
        let (value, passed) = (Arc::new(()), AtomicUsize::new(0));
        #[omp::parallel]
        {
            let _mine = Arc::clone(&value);
            if omp::thread_num() == 0 {
                omp::cancel!(parallel);
            }
            omp::barrier!();
            passed.fetch_add(1, Ordering::Relaxed);
        }
        assert_eq!((Arc::strong_count(&value), passed.into_inner()), (1, 0));
    });
}

#[test]
#[omp::enable]
fn a_thread_may_reach_the_end_with_no_cancellation_point() {
    with_cancellation(|| {
        let (value, finished) = (Arc::new(()), AtomicUsize::new(0));
        #[omp::parallel(firstprivate(value))]
        {
            let _mine = Arc::clone(&value);
            if omp::thread_num() == 0 {
                omp::cancel!(parallel);
            }
            finished.fetch_add(1, Ordering::Relaxed);
        }
        assert_eq!((Arc::strong_count(&value), finished.into_inner()), (1, omp::max_threads() - 1));
    });
}

#[test]
#[omp::enable]
fn a_cancellation_point_ends_a_wait() {
    with_cancellation(|| {
        let mut stop = true;
        #[omp::parallel]
        {
            #[omp::single]
            {
                stop = false;
            }
            omp::cancel!(parallel, if(!stop && omp::thread_num() == 0));
            loop {
                omp::cancellation_point!(parallel);
                std::thread::yield_now();
            }
        }
        let mut steps = 0;
        #[omp::parallel_sections]
        {
            #[omp::section]
            {
                steps += 1;
                omp::cancel!(sections);
                steps += 1;
            }
            #[omp::section]
            loop {
                omp::cancellation_point!(sections);
                std::thread::yield_now();
            }
        }
        assert_eq!((stop, steps), (false, 1));
    });
}
