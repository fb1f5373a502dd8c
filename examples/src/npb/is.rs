//! IS: ranks integer keys by a histogram and its prefix sum.

use super::random::Stream;
use super::{Class, Report};
use std::time::Instant;

const ROUNDS: usize = 10;

/// A key whose rank in round `t` must be `rank + drift * t`.
struct Probe {
    position: usize,
    rank: i64,
    drift: i64,
}

/// The number of keys, their upper bound, and the probes.
fn problem(class: Class) -> (usize, usize, [Probe; 5]) {
    let (keys, bound, probes) = match class {
        Class::S => (16, 11, [(48427, 0, 1), (17148, 18, 1), (23627, 346, 1), (62548, 64917, -1), (4431, 65463, -1)]),
        Class::W => (
            20,
            16,
            [
                (357773, 1247, 1),
                (934767, 11696, 1),
                (875723, 1039987, -1),
                (898999, 1043896, -1),
                (404505, 1048018, -1),
            ],
        ),
        Class::A => (
            23,
            19,
            [
                (2112377, 103, 1),
                (662041, 17522, 1),
                (5336171, 123927, 1),
                (3642833, 8288933, -1),
                (4250760, 8388265, -1),
            ],
        ),
    };
    (1 << keys, 1 << bound, probes.map(|(position, rank, drift)| Probe { position, rank, drift }))
}

/// Ranks the class's keys ten times with `count_keys`, and checks the probes and the final order.
pub fn run(class: Class, count_keys: fn(&[u32], &mut [u32])) -> Report {
    let (len, bound, probes) = problem(class);
    let mut keys = generate_keys(len, bound);
    let mut ranks = vec![0; bound];
    let mut rank_round = |round: usize| {
        keys[round] = round as u32;
        keys[round + ROUNDS] = (bound - round) as u32;
        ranks.fill(0);
        count_keys(&keys, &mut ranks);
        let mut smaller = 0;
        for rank in &mut ranks {
            (*rank, smaller) = (smaller, smaller + *rank);
        }
        probes.each_ref().map(|probe| i64::from(ranks[keys[probe.position] as usize]))
    };

    rank_round(1);
    let start = Instant::now();
    let found: Vec<_> = (1..=ROUNDS).map(rank_round).collect();
    let mut report = Report::new(start.elapsed(), found.iter().flatten().sum::<i64>() as f64);

    for (round, found) in (1..).zip(found) {
        let expected = probes.each_ref().map(|probe| probe.rank + probe.drift * round);
        report.check(&format!("ranks {round}"), format_args!("{found:?}"), found == expected);
    }
    let sorted = place_by_rank(&keys, ranks).is_some_and(|placed| placed.is_sorted());
    report.check("sorted", if sorted { "yes" } else { "no" }, sorted);
    report
}

/// Adds the number of keys of each value to `counts`.
#[omp::parallel_for(schedule(auto), reduction(+: counts))]
pub fn count_keys(keys: &[u32], counts: &mut [u32]) {
    for &key in keys {
        counts[key as usize] += 1;
    }
}

#[omp::enable]
fn generate_keys(len: usize, bound: usize) -> Vec<u32> {
    const BLOCK: usize = 1 << 12;
    let mut keys = vec![0; len];
    #[omp::parallel_for]
    for (block, keys) in keys.chunks_mut(BLOCK).enumerate() {
        let mut stream = Stream::PI.after(4 * BLOCK * block);
        for key in keys {
            let sum = stream.draw() + stream.draw() + stream.draw() + stream.draw();
            *key = ((bound / 4) as f64 * sum) as u32;
        }
    }
    keys
}

/// The keys in the order of their ranks, unless a rank is out of range.
fn place_by_rank(keys: &[u32], mut ranks: Vec<u32>) -> Option<Vec<u32>> {
    let mut placed = vec![u32::MAX; keys.len()];
    for &key in keys {
        let rank = &mut ranks[key as usize];
        *placed.get_mut(*rank as usize)? = key;
        *rank += 1;
    }
    Some(placed)
}
