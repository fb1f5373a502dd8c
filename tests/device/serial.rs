//! Every thread of a team runs its serial code, which must not show.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{assert_panics, everywhere, is_on_device};

#[test]
#[omp::enable]
fn each_effect_of_serial_code_happens_once() {
    #[inline(never)]
    fn draw(ticket: &mut usize) -> usize {
        *ticket += 1;
        *ticket
    }
    everywhere(|| {
        let (mut ticket, mut log) = (0, [0; 4]);
        #[omp::target(thread_limit(40))]
        for round in 0..4 {
            let (drawn, visits, mut marks) = (draw(&mut ticket), AtomicUsize::new(100), [0usize; 64]);
            log[round] += drawn;
            #[omp::parallel_for]
            for i in 0..64 {
                marks[i] += log[round];
                visits.fetch_add(1, Ordering::Relaxed);
            }
            log[round] += visits.fetch_add(1, Ordering::Relaxed) + marks.iter().sum::<usize>();
        }
        assert_eq!((ticket, log), (4, [1, 2, 3, 4].map(|drawn| 164 + 65 * drawn)));
    });
}

#[test]
#[omp::enable]
fn a_region_in_a_recursive_function_has_one_thread() {
    fn widest(depth: u32) -> usize {
        let mut sizes = [0; 2];
        #[omp::parallel_for(num_threads(2))]
        for i in 0..2 {
            sizes[i] = omp::num_threads();
        }
        if depth == 0 { sizes[1] } else { widest(depth - 1).max(widest(depth / 2)) }
    }
    everywhere(|| {
        let depth = 2;
        let size = #[omp::target]
        {
            widest(depth)
        };
        assert_eq!(size, if is_on_device() { 1 } else { 2 });
    });
}

#[test]
#[omp::enable]
fn the_windows_of_an_inner_loop_are_checked() {
    const SIDE: usize = 4;
    fn fill(stride: usize) -> Vec<usize> {
        let mut out = vec![0; SIDE * SIDE];
        #[omp::target(thread_limit(SIDE * SIDE))]
        {
            out[0] += 100;
            #[omp::parallel_for(collapse(2))]
            for i in 0..SIDE {
                for j in 0..SIDE {
                    out[i * stride + j] += i;
                }
            }
        }
        out
    }
    everywhere(|| {
        assert_eq!(fill(SIDE), [100, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]);
        assert_panics(&["`out`"], || fill(SIDE - 1));
    });
}

#[test]
#[omp::enable]
fn peers_that_share_different_loops_panic() {
    everywhere(|| {
        let mut out = [0; 16];
        assert_panics(&["different"], || {
            #[omp::target_parallel(num_threads(4))]
            {
                let start = omp::thread_num() / 2;
                #[omp::for_loop]
                for i in start..16 {
                    out[i] += 1;
                }
            }
        });
        assert_panics(&["different"], || {
            #[omp::target_teams(num_teams(2))]
            {
                let start = omp::team_num();
                #[omp::distribute]
                for i in start..16 {
                    out[i] += 1;
                }
            }
        });
    });
}
