//! Which thread runs which iteration.

use std::sync::atomic::{AtomicU32, Ordering};

use omp::{Schedule, ScheduleKind};
use omp_tests::{on_each_team, with_env};

use crate::{assert_panics, table};

/// The thread that runs each of `count` iterations under `schedule(runtime)`.
#[omp::enable]
fn owners(count: usize, threads: usize) -> Vec<usize> {
    let mut owner = vec![usize::MAX; count];
    #[omp::parallel_for(schedule(runtime), num_threads(threads))]
    for i in 0..count {
        owner[i] = omp::thread_num();
    }
    owner
}

#[test]
#[omp::enable]
fn static_deals_blocks_or_chunks_in_turn() {
    let (mut blocks, mut chunks) = ([0; 32], [0; 32]);
    #[omp::parallel(num_threads(4))]
    {
        #[omp::for_loop(schedule(static))]
        for i in 0..32 {
            blocks[i] = omp::thread_num();
        }
        #[omp::for_loop(schedule(static, 3))]
        for i in 0..32 {
            chunks[i] = omp::thread_num();
        }
    }
    assert_eq!(blocks[..], table(32, |i| i / 8));
    assert_eq!(chunks[..], table(32, |i| i / 3 % 4));
}

#[test]
fn runtime_follows_the_environment() {
    with_env(&[("OMP_SCHEDULE", "static, 4")], || assert_eq!(owners(32, 3), table(32, |i| i / 4 % 3)));
    with_env(&[("OMP_SCHEDULE", "DYNAMIC")], || assert!(owners(32, 3).iter().all(|&thread| thread < 3)));
    with_env(&[("OMP_SCHEDULE", "nonmonotonic:dynamic,4")], || {
        assert!(owners(32, 3).chunks(4).all(|chunk| chunk == [chunk[0]; 4]));
    });
    if let Some(output) = with_env(&[("OMP_SCHEDULE", "fast")], || assert_eq!(owners(32, 4), table(32, |i| i / 8))) {
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches("OMP_SCHEDULE").count(), 1);
    }
}

#[test]
#[omp::enable]
fn every_schedule_runs_each_iteration_exactly_once() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..400 {
        let kinds = [ScheduleKind::Static, ScheduleKind::Dynamic, ScheduleKind::Guided, ScheduleKind::Auto];
        let chunk = [0, 1, random.usize(2..20), random.usize(20..2000), usize::MAX][random.usize(..5)];
        let schedule = Schedule { monotonic: random.bool(), ..Schedule::new(kinds[random.usize(..4)], chunk) };
        let (threads, start, step) = (random.usize(1..9), random.usize(..50), random.usize(1..4));
        let most = if random.bool() { 60 } else { 1500 };
        let end = random.usize(..most);
        let hits = table(1500, |_| AtomicU32::new(0));
        omp::set_schedule(schedule);
        #[omp::parallel_for(schedule(runtime), num_threads(threads))]
        for i in (start..end).step_by(step) {
            hits[i].fetch_add(1, Ordering::Relaxed);
        }
        #[omp::parallel(num_threads(threads))]
        for _ in 0..3 {
            #[omp::for_loop(schedule(runtime), nowait)]
            for i in (start..end).step_by(step).rev() {
                hits[i].fetch_add(10, Ordering::Relaxed);
            }
        }
        let expected = table(1500, |i| if (start..end).contains(&i) && (i - start) % step == 0 { 31 } else { 0 });
        let hits = Vec::from_iter(hits.into_iter().map(AtomicU32::into_inner));
        assert!(hits == expected, "{schedule:?} on {threads} threads over {start}..{end} by {step}");
    }
}

#[test]
#[omp::enable]
fn chunks_stay_whole_and_monotonic_ones_come_in_order() {
    on_each_team(|| {
        let (chunk, mut owner) = (5u8, [0; 103]);
        #[omp::parallel]
        {
            let mut previous = None;
            #[omp::for_loop(schedule(monotonic: dynamic, chunk))]
            for i in 0..103 {
                assert!(previous.replace(i) < Some(i));
                owner[i] = omp::thread_num();
            }
        }
        assert!(owner.chunks(5).all(|chunk| chunk.iter().all(|&thread| thread == chunk[0])));

        #[omp::parallel_for(schedule(simd, nonmonotonic: guided, 10))]
        for i in 0..103 {
            owner[i] = omp::thread_num();
        }
        assert!(owner.chunk_by(|a, b| a == b).rev().skip(1).all(|run| run.len() >= 10));
    });
}

#[test]
#[omp::enable]
fn a_chunk_must_be_positive() {
    let chunk = -1;
    assert_panics("`schedule` must be positive", || {
        #[omp::parallel_for(schedule(dynamic, chunk))]
        for _ in 0..10 {}
    });
}

#[test]
#[omp::enable]
fn dynamic_loops_follow_each_other_on_teams_of_changing_size() {
    for (round, threads) in [4, 4, 2, 4, 3, 3, 1, 3, 4, 4].into_iter().enumerate() {
        let mut visits = [0; 100];
        #[omp::parallel(num_threads(threads))]
        for _ in 0..=round % 3 {
            omp::barrier!();
            #[omp::for_loop(schedule(dynamic), nowait)]
            for i in 0..100 {
                visits[i] += 1;
            }
        }
        #[omp::parallel_for(num_threads(threads), schedule(dynamic))]
        for i in 0..100 {
            visits[i] += 1;
        }
        assert_eq!(visits, [2 + round % 3; 100]);
    }
}
