//! Panics in tasks and in their creators, and cancellation.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use omp_tests::{panic_message, with_env};

use crate::{Census, Counted, Signal, dawdle, everywhere};

/// Panics without printing.
fn fail(message: &'static str) {
    resume_unwind(Box::new(message))
}

#[omp::enable]
fn descend(depth: u32, path: u32) {
    if depth == 0 {
        return if path == 0b10110 {
            fail("leaf")
        };
    }
    #[omp::task]
    descend(depth - 1, 2 * path);
    #[omp::task]
    descend(depth - 1, 2 * path + 1);
}

#[test]
fn a_panic_reaches_the_outermost_wait() {
    everywhere(|| {
        assert_eq!(panic_message(|| descend(6, 0)), "leaf");
        descend(4, 0);
    });
}

#[test]
#[omp::enable]
fn each_copy_is_dropped_once_after_a_panic() {
    everywhere(|| {
        let census = Census::default();
        let counted = Counted(&census);
        let message = panic_message(|| {
            for i in 0..200 {
                #[omp::task(firstprivate(counted))]
                if i == 50 {
                    fail("fifty");
                }
            }
        });
        let (clones, drops) = census.totals();
        assert!(message == "fifty" && clones > 50 && drops == clones);
    });
}

#[test]
#[omp::enable]
fn nothing_runs_on_what_a_failed_task_left() {
    everywhere(|| {
        let (mut x, mut y, reached) = (0, 0, Signal::default());
        let message = panic_message(|| {
            #[omp::task(depend(out: x))]
            {
                dawdle();
                x = -1;
                fail("first");
            }
            #[omp::task(depend(in: x), depend(out: y))]
            {
                y = x;
            }
            if y == 0 {
                reached.give();
            }
        });
        assert_eq!((message.as_str(), x, y, reached.is_given()), ("first", -1, 0, false));
    });
}

#[test]
#[omp::enable]
fn a_creator_that_panics_waits_for_what_it_lent() {
    everywhere(|| {
        let mut sum = 0;
        let message = panic_message(|| {
            let values = vec![1; 100];
            let event;
            #[omp::task(detach(event))]
            {}
            #[omp::task]
            {
                dawdle();
                sum = values.iter().sum();
            }
            fail("creator");
            event.fulfill();
        });
        assert_eq!((message.as_str(), sum), ("creator", 100));
    });
}

#[omp::enable]
fn search(census: &Census) -> usize {
    let (counted, finished, cancelled) = (Counted(census), AtomicUsize::new(0), Signal::default());
    #[omp::taskgroup]
    {
        #[omp::task(if(false))]
        {
            omp::cancel!(taskgroup, if(false));
            omp::cancellation_point!(taskgroup);
            cancelled.give();
            omp::cancel!(taskgroup);
            finished.fetch_add(100, SeqCst);
        }
        for _ in 0..10 {
            #[omp::task(firstprivate(counted))]
            #[omp::taskgroup]
            #[omp::task]
            finished.fetch_add(1, SeqCst);
        }
    }
    #[omp::task]
    finished.fetch_add(1000, SeqCst);
    omp::taskwait!();
    assert!(cancelled.is_given());
    finished.into_inner()
}

#[test]
fn cancelling_a_taskgroup_discards_its_tasks() {
    for (setting, finished) in [("true", 1000), ("false", 1110)] {
        with_env(&[("OMP_CANCELLATION", setting)], || {
            everywhere(|| {
                let census = Census::default();
                assert_eq!((search(&census), census.totals()), (finished, (10, 11)));
            });
        });
    }
}

#[test]
#[omp::enable]
fn a_running_task_leaves_at_its_next_cancellation_point() {
    with_env(&[("OMP_CANCELLATION", "true"), ("OMP_NUM_THREADS", "2")], || {
        let (started, mut rounds) = (Signal::default(), 0);
        #[omp::taskgroup]
        {
            #[omp::task]
            loop {
                rounds += 1;
                started.give();
                omp::cancellation_point!(taskgroup);
                omp::taskyield!();
            }
            #[omp::task]
            {
                started.expect();
                omp::cancel!(taskgroup);
            }
        }
        assert!(rounds > 0);
    });
}

#[omp::enable]
fn fail_everywhere(depth: u32) {
    if depth > 0 {
        #[omp::task]
        fail_everywhere(depth - 1);
        fail_everywhere(depth - 1);
    }
    fail("everywhere");
}

#[test]
fn tasks_may_panic_while_their_creator_unwinds() {
    everywhere(|| assert_eq!(panic_message(|| fail_everywhere(5)), "everywhere"));
}

#[test]
#[omp::enable]
fn a_thread_that_is_unwinding_still_sees_the_panics_of_its_tasks() {
    fn survives() -> bool {
        for _ in 0..3 {
            #[omp::task]
            fail("inner");
        }
        true
    }

    struct Cleanup<'a>(&'a mut String);

    impl Drop for Cleanup<'_> {
        fn drop(&mut self) {
            *self.0 = panic_message(|| _ = survives());
        }
    }

    everywhere(|| {
        let mut inner = String::new();
        let outer = panic_message(|| {
            let _cleanup = Cleanup(&mut inner);
            fail("outer");
        });
        assert_eq!((outer.as_str(), inner.as_str()), ("outer", "inner"));
    });
}
