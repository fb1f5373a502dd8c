//! The cost of a construct with next to nothing in it.

use crate::sample::{Measurement, time_each, timed, typical_time};
use crossbeam_utils::CachePadded;
use rayon::prelude::*;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

const SYNCHRONISATIONS: usize = 1000;
const ITERATIONS: usize = 50_000;

/// Times `work`, which does `operations` operations and returns its checksum.
fn measure(operations: usize, work: impl Fn() -> f64) -> Measurement {
    let mut checksum = 0.0;
    let seconds = typical_time(operations, || timed(|| checksum = work()));
    Measurement { seconds, checksum }
}

#[omp::enable]
pub fn region() -> Measurement {
    let seconds = time_each(SYNCHRONISATIONS, || {
        #[omp::parallel]
        black_box(());
    });
    Measurement { seconds, checksum: 0.0 }
}

pub fn rayon_region() -> Measurement {
    let seconds = time_each(SYNCHRONISATIONS, || drop(rayon::broadcast(|_| black_box(()))));
    Measurement { seconds, checksum: 0.0 }
}

/// The floor under any synchronisation: two threads pass a cache line there and back, timed in `LEGS` equal parts.
pub fn cache_line<const LEGS: usize>() -> Measurement {
    const SERVED: usize = 0;
    const RETURNED: usize = 1;
    const STOP: usize = 2;
    assert!(omp::num_procs() > 1, "passing a cache line takes two cores");
    let ball = CachePadded::new(AtomicUsize::new(RETURNED));
    let round_trip = std::thread::scope(|scope| {
        scope.spawn(|| {
            loop {
                match ball.load(Ordering::Acquire) {
                    SERVED => ball.store(RETURNED, Ordering::Release),
                    STOP => break,
                    _ => {}
                }
            }
        });
        let seconds = time_each(SYNCHRONISATIONS, || {
            ball.store(SERVED, Ordering::Release);
            while ball.load(Ordering::Acquire) != RETURNED {
                black_box(());
            }
        });
        ball.store(STOP, Ordering::Release);
        seconds
    });
    Measurement { seconds: round_trip / LEGS as f64, checksum: 0.0 }
}

#[omp::enable]
pub fn barrier() -> Measurement {
    measure(SYNCHRONISATIONS, || {
        #[omp::parallel]
        for _ in 0..SYNCHRONISATIONS {
            omp::barrier!();
        }
        0.0
    })
}

#[omp::enable]
pub fn single() -> Measurement {
    measure(SYNCHRONISATIONS, || {
        let mut count = 0.0;
        #[omp::parallel]
        for _ in 0..SYNCHRONISATIONS {
            #[omp::single]
            {
                count += 1.0;
            }
        }
        count
    })
}

#[omp::enable]
pub fn critical() -> Measurement {
    measure(ITERATIONS, || {
        let mut count = 0.0;
        #[omp::parallel_for]
        for _ in 0..ITERATIONS {
            #[omp::critical]
            {
                count += 1.0;
            }
        }
        count
    })
}

#[omp::enable]
pub fn atomic() -> Measurement {
    measure(ITERATIONS, || {
        let mut count = 0.0f64;
        #[omp::parallel_for]
        for _ in 0..ITERATIONS {
            #[omp::atomic]
            count += 1.0;
        }
        count
    })
}

#[omp::enable]
pub fn dynamic() -> Measurement {
    measure(ITERATIONS, || {
        #[omp::parallel_for(schedule(dynamic, 1))]
        for i in 0..ITERATIONS {
            black_box(i);
        }
        0.0
    })
}

pub fn rayon_dynamic() -> Measurement {
    measure(ITERATIONS, || {
        (0..ITERATIONS).into_par_iter().with_max_len(1).for_each(|i| _ = black_box(i));
        0.0
    })
}
