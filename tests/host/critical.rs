//! `critical`, and `atomic` beside the other rights.

use std::collections::HashMap;
use std::fmt::Write;

use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[test]
#[omp::enable]
fn a_name_guards_whole_values() {
    on_each_team(|| {
        let (mut list, mut counts, mut text, mut best) = (Vec::new(), HashMap::new(), String::new(), 0);
        #[omp::parallel_for(schedule(dynamic))]
        for i in 0..100 {
            #[omp::critical]
            list.push(i);
            #[omp::critical(words, hint(0))]
            {
                *counts.entry(i % 2).or_insert(0) += 1;
                write!(text, "{}", i % 10).unwrap();
                #[omp::critical(inner)]
                if i > best {
                    best = i;
                }
            }
        }
        list.sort_unstable();
        assert_eq!((list, counts[&1], text.len(), best), (table(100, |i| i), 50, 100, 99));
    });
}

#[test]
#[omp::enable]
fn a_block_yields_its_value() {
    on_each_team(|| {
        let (mut queue, mut done) = (table(100, |i| i), 0);
        #[omp::parallel]
        loop {
            let job = #[omp::critical]
            {
                queue.pop()
            };
            let Some(job) = job else { break };
            #[omp::atomic]
            {
                done += job;
            }
        }
        assert_eq!((queue.len(), done), (0, 4950));
    });
}

#[omp::enable]
fn claim_until(limit: usize, claimed: &mut Vec<usize>) -> Result<(), usize> {
    #[omp::parallel_for]
    for i in 0..50 {
        #[omp::critical]
        {
            if i % 2 == 1 {
                continue;
            }
            if i > limit {
                return Err(i);
            }
            claimed.push(i);
        }
    }
    Ok(())
}

#[test]
fn leaving_a_block_frees_its_name() {
    on_each_team(|| {
        let mut claimed = Vec::new();
        assert_eq!(claim_until(30, &mut claimed), Err(32));
        claimed.clear();
        assert_eq!((claim_until(50, &mut claimed), claimed.len()), (Ok(()), 25));
    });
}

#[test]
#[omp::enable]
fn threads_merge_their_own_results_and_then_all_read() {
    on_each_team(|| {
        let (mut bins, mut best) = (vec![0; 4], (0, 0));
        #[omp::parallel]
        {
            let (mut mine, mut my_best) = (vec![0; 4], (0, 0));
            #[omp::for_loop(nowait)]
            for i in 0..100 {
                mine[i % 4] += 1;
                my_best = my_best.max((i * 37 % 100, i));
            }
            #[omp::critical]
            {
                for k in 0..bins.len() {
                    bins[k] += mine[k];
                }
                best = best.max(my_best);
            }
            omp::barrier!();
            assert_eq!((&bins[..], best), (&[25; 4][..], (99, 27)));
        }
    });
}

#[test]
#[omp::enable]
fn a_place_changes_from_one_name_to_atomics_at_a_barrier() {
    on_each_team(|| {
        let mut h = vec![0u32; 5];
        #[omp::parallel]
        {
            #[omp::for_loop]
            for i in 0..50 {
                #[omp::critical(first)]
                {
                    h[i % 5] += 1;
                }
            }
            #[omp::for_loop]
            for i in 0..50 {
                #[omp::atomic]
                {
                    h[i % h.len()] += 1;
                }
            }
            #[omp::for_loop]
            for k in 0..5 {
                h[k] *= 2;
            }
        }
        assert_eq!(h, [40; 5]);
    });
}

#[test]
#[omp::enable]
fn a_name_entered_twice_or_a_barrier_inside_panics() {
    #[omp::enable]
    fn enter() {
        #[omp::critical(twice)]
        omp::flush!();
    }
    #[omp::enable]
    fn wait() {
        omp::barrier!();
    }
    for (text, inside) in [("already in a `critical`", enter as fn()), ("the whole team must reach", wait)] {
        assert_panics(text, || {
            #[omp::parallel(num_threads(2))]
            #[omp::critical(twice)]
            inside();
        });
    }
}
