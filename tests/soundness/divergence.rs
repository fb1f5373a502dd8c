//! Threads that take different branches, bounds or subscripts.

use crate::{on_several_threads, panics_with};

const DIFFERENT: &str = "different constructs";

#[test]
#[omp::enable]
fn a_barrier_that_one_thread_skips_panics() {
    on_several_threads(|| {
        for skipper in 0..2 {
            panics_with(DIFFERENT, || {
                #[omp::parallel]
                {
                    if omp::thread_num() != skipper {
                        omp::barrier!();
                    }
                }
            });
        }
    });
}

#[test]
#[omp::enable]
fn bounds_that_differ_panic_before_two_threads_write() {
    on_several_threads(|| {
        let mut a = vec![0; 64];
        panics_with("`a`", || {
            #[omp::parallel]
            {
                #[omp::for_loop]
                for i in 0..64 - 10 * omp::thread_num() {
                    a[i] += 1;
                }
            }
        });
        assert!(a.iter().all(|&count| count <= 1));
    });
}

#[test]
#[omp::enable]
fn offsets_that_differ_panic_before_two_threads_write() {
    let mut a = vec![0; 64];
    panics_with("`a`", || {
        #[omp::parallel(num_threads(2))]
        {
            let offset = if omp::thread_num() == 0 { 16 } else { 0 };
            #[omp::for_loop]
            for i in 0..32 {
                a[i + offset] += 1;
            }
        }
    });
    assert!(a.iter().all(|&count| count <= 1));
}

#[test]
#[omp::enable]
fn filters_that_differ_panic() {
    let mut x = 0;
    panics_with("`x`", || {
        #[omp::parallel(num_threads(2))]
        {
            #[omp::masked(filter(omp::thread_num()))]
            {
                x += 1;
            }
        }
    });
    assert!(x <= 1);
}

#[test]
#[omp::enable]
fn an_ordered_loop_that_one_thread_skips_panics() {
    on_several_threads(|| {
        for skipper in 0..2 {
            panics_with(DIFFERENT, || {
                #[omp::parallel]
                {
                    if omp::thread_num() != skipper {
                        #[omp::for_loop(ordered)]
                        for i in 0..20 {
                            #[omp::ordered]
                            std::hint::black_box(i);
                        }
                    }
                }
            });
        }
    });
}

#[test]
#[omp::enable]
fn a_doacross_loop_that_one_thread_skips_panics() {
    on_several_threads(|| {
        panics_with(DIFFERENT, || {
            #[omp::parallel]
            {
                if omp::thread_num() != 1 {
                    #[omp::for_loop(ordered(1))]
                    for i in 0..20usize {
                        omp::doacross!(sink: i - 1);
                        omp::doacross!(source);
                    }
                }
            }
        });
    });
}

#[omp::enable]
fn wait() {
    omp::barrier!();
}

#[test]
#[omp::enable]
fn a_barrier_in_a_function_that_an_iteration_calls_panics() {
    panics_with("the whole team must reach this construct", || {
        #[omp::parallel_for(num_threads(2))]
        for _ in 0..3 {
            wait();
        }
    });
}

#[omp::enable]
fn log(lines: &mut Vec<u32>) {
    #[omp::critical(log)]
    lines.push(1);
}

#[test]
#[omp::enable]
fn a_critical_section_that_is_entered_again_panics() {
    let mut lines = Vec::new();
    panics_with("already in a `critical` section", || {
        #[omp::parallel_for(num_threads(2))]
        for _ in 0..3 {
            #[omp::critical(log)]
            log(&mut lines);
        }
    });
}

#[omp::enable]
fn take_turn() {
    #[omp::ordered]
    std::hint::black_box(());
}

#[test]
#[omp::enable]
fn an_ordered_block_inside_critical_panics() {
    panics_with("`ordered`", || {
        #[omp::parallel_for(ordered, num_threads(2))]
        for i in 0..2 {
            // The later iteration gets the lock first, and would keep it while it waits for its turn.
            std::thread::sleep(std::time::Duration::from_millis(if i == 0 { 20 } else { 0 }));
            #[omp::critical(turn)]
            take_turn();
        }
    });
}

#[test]
#[omp::enable]
fn a_cancelled_region_frees_those_that_wait_for_a_turn() {
    omp_tests::with_env(&[("OMP_CANCELLATION", "true")], || {
        let mut order = Vec::new();
        #[omp::parallel(num_threads(3))]
        {
            omp::cancel!(parallel, if(omp::thread_num() == 1));
            #[omp::for_loop(ordered)]
            for i in 0..9 {
                #[omp::ordered]
                order.push(i);
            }
        }
        assert!(order.len() <= 1);
    });
}
