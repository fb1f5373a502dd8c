//! Panics that are caught around a construct, and guards that are never dropped.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{on_several_threads, panics_with};

#[test]
#[omp::enable]
fn a_panic_caught_around_an_ordered_loop_does_not_strand_the_team() {
    on_several_threads(|| {
        panics_with("caught", || {
            #[omp::parallel]
            {
                let _ = catch_unwind(|| {
                    #[omp::for_loop(ordered)]
                    for i in 0..20 {
                        assert_ne!(i, 1);
                        #[omp::ordered]
                        std::hint::black_box(i);
                    }
                });
            }
        });
    });
}

#[test]
#[omp::enable]
fn a_panic_in_a_doacross_loop_is_the_one_that_resumes() {
    on_several_threads(|| {
        panics_with("third iteration", || {
            #[omp::parallel]
            {
                #[omp::for_loop(ordered(1))]
                for i in 0..20usize {
                    omp::doacross!(sink: i - 1);
                    assert!(i != 2, "third iteration");
                }
            }
        });
    });
}

#[test]
#[omp::enable]
fn a_thread_that_catches_its_way_past_a_barrier_is_noticed() {
    on_several_threads(|| {
        let mut a = vec![0; 20];
        let message = omp_tests::panic_message(|| {
            #[omp::parallel]
            {
                let _ = catch_unwind(AssertUnwindSafe(|| {
                    #[omp::for_loop]
                    for i in 0..20 {
                        assert_ne!(i, 0);
                        a[i] = 1;
                    }
                }));
                std::hint::black_box(a[19]);
                omp::barrier!();
            }
        });
        assert!(message.contains("`a`") || message.contains("different constructs"), "{message}");
    });
}

#[test]
#[omp::enable]
fn a_dynamic_loop_runs_no_iteration_twice_after_a_caught_disagreement() {
    let mut runs = vec![0; 16];
    panics_with("different constructs", || {
        #[omp::parallel(num_threads(2))]
        {
            let _ = catch_unwind(|| {
                #[omp::for_loop(schedule(dynamic), nowait)]
                for _ in 0..4 + omp::thread_num() {}
            });
            #[omp::for_loop(schedule(dynamic))]
            for i in 0..16 {
                runs[i] += 1;
            }
        }
    });
    assert!(runs.iter().all(|&count| count <= 1));
}

#[test]
#[omp::enable]
fn a_refused_access_that_is_caught_is_never_made() {
    on_several_threads(|| {
        let mut a = vec![0; 1];
        #[omp::parallel_for(disjoint(a))]
        for _ in 0..omp::max_threads() {
            let _ = catch_unwind(AssertUnwindSafe(|| a[0] += 1));
        }
        assert_eq!(a, [1]);
    });
}

#[test]
#[omp::enable]
fn a_panic_in_critical_frees_the_lock_and_spares_the_reduction() {
    let (mut seen, mut sum) = (0, 7);
    for _ in 0..2 {
        panics_with("inside", || {
            #[omp::parallel_for(reduction(+: sum), num_threads(3))]
            for i in 0..9 {
                sum += i;
                #[omp::critical(unwound)]
                {
                    seen += 1;
                    assert!(i != 4, "inside");
                }
            }
        });
    }
    assert!(seen >= 2);
    assert_eq!(sum, 7);
}

#[test]
#[omp::enable]
fn forgetting_a_borrow_does_not_keep_or_lose_a_right() {
    let mut a = vec![0; 8];
    #[omp::parallel(num_threads(2))]
    {
        let items = a.iter();
        let _ = std::mem::ManuallyDrop::new(items);
        #[omp::for_loop]
        for i in 0..8 {
            let _ = std::mem::ManuallyDrop::new(&mut a[i]);
            a[i] = i;
        }
    }
    assert!(a.into_iter().eq(0..8));
}
