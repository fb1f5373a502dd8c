//! Random graphs of dependences give what their serial order gives.

use std::hint::black_box;
use std::ops::Range;

use fastrand::Rng;

use crate::everywhere;

const ROWS: usize = 4;
const COLUMNS: usize = 12;

type Section = (usize, Range<usize>);

enum Step {
    /// Mixes some sections into another.
    Mix {
        from: Vec<Section>,
        to: Section,
    },
    /// Adds to a section, which commutes with other additions.
    Add {
        to: Section,
    },
    /// Moves a row to another allocation.
    Rebuild {
        row: usize,
    },
    SwapRows {
        first: usize,
        second: usize,
    },
    /// The creator reads and writes an element.
    Touch {
        row: usize,
        column: usize,
    },
}

fn random_step(rng: &mut Rng) -> Step {
    let section = |rng: &mut Rng| {
        let start = rng.usize(..COLUMNS);
        (rng.usize(..ROWS), start..if rng.bool() { start + 1 } else { rng.usize(start..=COLUMNS) })
    };
    match rng.u8(..100) {
        0..60 => Step::Mix { from: (0..rng.u8(..4)).map(|_| section(rng)).collect(), to: section(rng) },
        60..90 => Step::Add { to: section(rng) },
        90..96 => Step::Rebuild { row: rng.usize(..ROWS) },
        96..98 => Step::SwapRows { first: rng.usize(..ROWS), second: rng.usize(..ROWS) },
        _ => Step::Touch { row: rng.usize(..ROWS), column: rng.usize(..COLUMNS) },
    }
}

fn mix(state: u64, value: u64) -> u64 {
    (state ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
}

fn idle(rounds: u64) {
    (0..rounds).for_each(|round| _ = black_box(round));
}

/// With `deferred` false, each task runs where it is created.
#[omp::enable]
fn run(steps: &[(Step, u64)], deferred: bool) -> Vec<Vec<u64>> {
    let mut grid = vec![vec![1; COLUMNS]; ROWS];
    for (serial, (step, work)) in (1..).zip(steps) {
        match step {
            Step::Mix { from, to: (row, columns) } => {
                #[omp::task(
                    if(deferred),
                    depend(iterator(source = from), in: grid[source.0][source.1.clone()]),
                    depend(inout: grid[*row][columns.clone()])
                )]
                {
                    let mut state = serial;
                    for (row, columns) in from {
                        state = grid[*row][columns.clone()].iter().copied().fold(state, mix);
                    }
                    idle(*work);
                    for column in columns.clone() {
                        grid[*row][column] = mix(state, grid[*row][column]);
                    }
                }
            }
            Step::Add { to: (row, columns) } =>
            {
                #[omp::task(if(deferred), depend(mutexinoutset: grid[*row][columns.clone()]))]
                for value in &mut grid[*row][columns.clone()] {
                    let old = *value;
                    idle(*work);
                    *value = old.wrapping_add(serial);
                }
            }
            &Step::Rebuild { row } => {
                #[omp::task(if(deferred), depend(inout: grid[row]))]
                {
                    grid[row] = grid[row].iter().rev().copied().collect();
                }
            }
            &Step::SwapRows { first, second } => {
                #[omp::task(if(deferred), depend(inout: grid))]
                grid.swap(first, second);
            }
            &Step::Touch { row, column } => grid[row][column] = mix(grid[row][column], serial),
        }
    }
    grid
}

#[test]
fn random_graphs_match_their_serial_order() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let longest = [1, 30, 300][seed as usize % 3];
        let steps: Vec<_> = (0..600).map(|_| (random_step(&mut rng), rng.u64(..longest))).collect();
        let expected = run(&steps, false);
        everywhere(|| assert_eq!(run(&steps, true), expected, "seed {seed}"));
    }
}

#[test]
#[omp::enable]
fn many_readers_of_the_whole_follow_many_writers_of_its_parts() {
    everywhere(|| {
        let (mut cells, mut seen) = (vec![0; 200], vec![0; 300]);
        for round in 0..3 {
            #[omp::task(depend(inout: cells))]
            crate::dawdle();
            for i in 0..200 {
                #[omp::task(depend(inout: cells[i]))]
                {
                    cells[i] += 1;
                }
            }
            for reader in 100 * round..100 * (round + 1) {
                #[omp::task(depend(in: cells[round..]), depend(out: seen[reader]))]
                {
                    seen[reader] = cells[round..].iter().sum();
                }
            }
        }
        omp::taskwait!();
        assert_eq!(seen, [[200; 100], [398; 100], [594; 100]].concat());
    });
}
