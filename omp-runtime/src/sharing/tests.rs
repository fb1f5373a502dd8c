//! Checks the window proof against brute force: whatever the accesses of a proven plan let through must be apart.

use std::array::from_fn;
use std::collections::HashMap;

use fastrand::Rng;

use super::grid::{Grid, Span};
use super::{Line, Loan, Plan, Reach, Term};
use crate::space::Axis;

/// Stands for an array, of which only the extents matter.
#[derive(Clone, Copy)]
struct Extent(usize);

impl<const D: usize> Grid<D> for Extent {
    type Cell = ();

    unsafe fn extents(&self) -> [usize; D] {
        [self.0; D]
    }
}

/// Draws subscripts that are close to those of rows, columns and tiles, where the proof has most to decide.
struct Dealer {
    random: Rng,
    row: i64,
    tile: i64,
}

impl Dealer {
    fn factor(&mut self) -> i64 {
        let (row, tile) = (self.row, self.tile);
        let size = match self.random.u8(..24) {
            0 => self.random.choice([i64::MIN, i64::MAX, 1 << 62, (1 << 62) + 1]).unwrap(),
            1..4 => self.random.i64(0..12),
            _ => self.random.choice([0, 1, 1, tile, row, row * tile]).unwrap(),
        };
        if self.random.u8(..6) == 0 { size.wrapping_neg() } else { size }
    }

    fn axis(&mut self) -> Axis {
        let step = self.random.choice([1, 1, 1, -1, 2, self.tile]).unwrap();
        Axis { first: self.random.i64(-1..4), step, count: self.random.u64(1..5) }
    }

    fn term(&mut self) -> Term {
        match self.random.u8(..6) {
            0 => Term::NONE,
            1 => Term::open(self.factor()),
            2 => Term::counted(self.factor(), self.random.i64(0..5)),
            _ => Term::counted(self.random.choice([1, self.row]).unwrap(), self.tile),
        }
    }

    fn reach<const D: usize, const P: usize, const T: usize>(&mut self) -> Reach<D, P, T> {
        let mut line = |_| Line {
            base: self.random.i64(-3..12),
            along: from_fn(|_| self.factor()),
            terms: from_fn(|_| self.term()),
        };
        let lines = from_fn(&mut line);
        Reach { lines, writes: true, is_exact: false, is_tile: D == 1 && self.random.bool() }
    }

    /// Like `first`, as the subscripts of one array tend to be, or now and then a new one.
    fn beside<const D: usize, const P: usize, const T: usize>(&mut self, first: Reach<D, P, T>) -> Reach<D, P, T> {
        let mut reach = if self.random.u8(..4) == 0 { self.reach() } else { first };
        let line = &mut reach.lines[self.random.usize(..D)];
        line.base = line.base.wrapping_add(self.factor());
        if self.random.u8(..4) == 0 {
            line.terms[self.random.usize(..T)] = self.term();
        }
        Reach { writes: self.random.bool(), ..reach }
    }
}

/// Every array of `N` digits, each below its bound.
fn tuples<const N: usize>(bounds: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    (0..bounds.iter().product()).map(move |mut number: usize| {
        bounds.map(|bound| {
            let digit = number % bound;
            number /= bound;
            digit
        })
    })
}

/// How many plans were proven, and how many reads beside them were allowed.
#[derive(Default)]
struct Tally {
    proven: usize,
    with_cut_tiles: usize,
    stray_reads: usize,
}

fn try_one<const D: usize, const P: usize, const T: usize, const N: usize>(seed: u64, len: usize, tally: &mut Tally) {
    let mut random = Rng::with_seed(seed);
    let mut dealer = Dealer { row: random.i64(3..9), tile: random.i64(2..4), random };
    let (domain, first): ([Axis; P], Reach<D, P, T>) = (from_fn(|_| dealer.axis()), dealer.reach());
    let reaches: [_; N] = from_fn(|site| if site == 0 { first } else { dealer.beside(first) });
    // SAFETY: this thread makes the loan, and the grid has no elements to come from it.
    let plan = unsafe { Plan::new(Loan::of(&mut ()), Extent(len), domain, reaches) };
    if plan.is_tracked() {
        return;
    }
    tally.proven += 1;
    tally.with_cut_tiles += usize::from(plan.fits[0][0].row_len != u64::MAX);

    // An access states the value of each term but the last, as a variable and its start, and may state any.
    let stated = from_fn(|k| if k + 1 == T { 1 } else { 5 });
    let witnesses: Vec<_> = tuples::<T>(stated).map(|values| values.map(|value| (value as i64 + 2, 3))).collect();
    let witnesses: Vec<_> = tuples([witnesses.len(); D]).map(|choice| choice.map(|it| witnesses[it])).collect();
    let counts = domain.map(|axis| axis.count as usize);
    let points: Vec<[i64; P]> = tuples(counts).map(|at| from_fn(|k| domain[k].at(at[k] as u64))).collect();
    let spans = |random: &mut Rng| {
        let spans = tuples([len; D]).map(|index| Span { index, len: random.choice([1, 1, 1, 2, 3]).unwrap() });
        spans.collect::<Vec<_>>()
    };

    let (mut writers, mut reads) = (HashMap::new(), Vec::new());
    for point in points.iter().copied() {
        for (reach, fits) in reaches.iter().zip(&plan.fits) {
            let is_held = |span: &Span<D>| witnesses.iter().any(|values| reach.holds(fits, &point, values, *span));
            for element in spans(&mut dealer.random).into_iter().filter(is_held).flat_map(Span::elements) {
                reads.push((element.index, point));
                if reach.writes {
                    writers.insert(element.index, point);
                }
            }
        }
        for span in spans(&mut dealer.random).into_iter().filter(|_| dealer.random.u8(..8) == 0) {
            if plan.first_in_other_window(point, span).is_none() {
                tally.stray_reads += 1;
                reads.extend(span.elements().map(|element| (element.index, point)));
            }
        }
    }
    for (index, point) in reads {
        let writer = writers.get(&index).unwrap_or(&point);
        assert_eq!(*writer, point, "seed {seed}: both reach {index:?}, with {domain:?} and {reaches:#?}");
    }
}

fn try_many<const D: usize, const P: usize, const T: usize, const N: usize>(len: usize) -> Tally {
    let mut tally = Tally::default();
    (0..1500).for_each(|seed| try_one::<D, P, T, N>(seed, len, &mut tally));
    assert!(tally.proven > 100 && tally.stray_reads > 100, "too few plans are proven to show anything");
    tally
}

#[test]
fn one_subscript_is_proven_only_if_its_iterations_are_apart() {
    try_many::<1, 1, 1, 1>(64);
    try_many::<1, 1, 3, 1>(64);
}

#[test]
fn several_subscripts_are_proven_only_if_all_pairs_are_apart() {
    try_many::<1, 1, 2, 3>(64);
    try_many::<1, 2, 1, 2>(64);
}

#[test]
fn tiles_that_are_cut_at_the_end_of_a_row_are_apart() {
    assert!(try_many::<1, 2, 2, 1>(96).with_cut_tiles > 0);
    assert!(try_many::<1, 1, 2, 2>(96).with_cut_tiles > 0);
}

#[test]
fn subscripts_with_two_axes_are_proven_only_if_they_are_apart() {
    try_many::<2, 2, 1, 2>(12);
}
