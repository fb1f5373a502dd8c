//! What the subscripts of one use can reach: the compile-time form of the runtime's `Reach`.

use syn::Expr;

use super::expressions::bare_key;
use super::polynomial::{Polynomial, Symbol};
use super::subscripts::Reader;
use super::uses::Usage;
use crate::syntax::Step;

/// The runtime's limit on the terms of one axis, less the one that is always there.
const MOST_TERMS: usize = 7;

/// `stride` times a number below `count`. With no count, the runtime infers one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    pub stride: Polynomial,
    pub count: Option<Polynomial>,
}

/// One axis of a subscript.
#[derive(Clone, PartialEq)]
pub struct Line {
    pub base: Polynomial,
    pub along: Vec<Polynomial>,
    pub terms: Vec<Term>,
    /// What is left over, or the extent of a range.
    pub rest: Option<Term>,
}

#[derive(Clone, PartialEq)]
pub struct Reach {
    pub lines: Vec<Line>,
    pub is_exact: bool,
}

/// A use's reach, and for each axis the counter behind each term.
pub struct Site {
    pub reach: Reach,
    pub counters: Vec<Vec<usize>>,
}

/// The subscripts that follow the first `start` steps of a use, with the axes that each gives. They end at a range.
pub fn subscripts(usage: &Usage, start: usize) -> Vec<Vec<&Expr>> {
    let mut found = Vec::new();
    for step in usage.place.steps.iter().skip(start) {
        let Step::Index(index) = step else { break };
        found.push(axes(bare_key(index)));
        if !matches!(found.last().map(Vec::as_slice), Some([axis]) if !matches!(axis, Expr::Range(_))) {
            break;
        }
    }
    found
}

fn axes(key: &Expr) -> Vec<&Expr> {
    match key {
        Expr::Array(it) => it.elems.iter().collect(),
        Expr::Tuple(it) => it.elems.iter().flat_map(axes).collect(),
        _ => vec![key],
    }
}

impl Site {
    /// Reads `axes`, for a construct with so many parallel `dimensions`.
    pub fn read(reader: &mut Reader<'_>, axes: &[&Expr], dimensions: usize) -> Self {
        let mut site = Site { reach: Reach { lines: Vec::new(), is_exact: true }, counters: Vec::new() };
        axes.iter().for_each(|axis| site.add_axis(reader, bare_key(axis), dimensions));
        site
    }

    fn add_axis(&mut self, reader: &mut Reader<'_>, axis: &Expr, dimensions: usize) {
        let range = if let Expr::Range(range) = axis { Some(range) } else { None };
        let start = range.map_or(Some(axis), |range| range.start.as_deref());
        let mut start = start.map_or_else(Polynomial::default, |start| reader.read(start));
        let (mut terms, mut leftovers) = (Vec::new(), Vec::new());
        for variable in start.variables() {
            let stride = start.factor_of(variable);
            match variable {
                Symbol::Parallel(_) => {}
                Symbol::Counter(number) if terms.len() < MOST_TERMS => {
                    let counter = &reader.symbols().counters[number];
                    self.reach.is_exact &= counter.is_exact;
                    match &counter.count {
                        None if stride == 1.into() => leftovers.push(stride),
                        count => terms.push((Term { stride, count: count.clone() }, number)),
                    }
                }
                _ => leftovers.push(stride),
            }
        }
        let mut rest = leftovers.first().map(|first| {
            let is_common = range.is_none() && leftovers.iter().all(|stride| stride == first);
            Term { stride: if is_common { first.clone() } else { 1.into() }, count: None }
        });
        if let (Some(range), None) = (range, &rest) {
            let ends = reader.ends(range);
            self.reach.is_exact &= ends.len() == 1;
            let count = ends.into_iter().map(|end| end - start.clone()).find(Polynomial::is_invariant);
            rest = Some(Term { stride: 1.into(), count });
        }
        if rest == Some(Term { stride: 1.into(), count: None }) && !leftovers.is_empty() {
            // `a[i * n + p]` and `a[i * n + p + 1]` both mean somewhere in row `i`.
            start = start.clone() - start.constant().into();
        }
        terms.sort();
        let along = (0..dimensions).map(|level| start.factor_of(Symbol::Parallel(level))).collect();
        let (terms, counters) = terms.into_iter().unzip();
        self.reach.lines.push(Line { base: start.base(), along, terms, rest });
        self.reach.is_exact &= !self.reach.is_guess();
        self.counters.push(counters);
    }
}

impl Line {
    /// Whether it has one value in an iteration.
    pub fn is_point(&self) -> bool {
        self.all_terms().next().is_none()
    }

    fn all_terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().chain(&self.rest)
    }
}

impl Reach {
    /// Whether it is one element, the same in every iteration.
    pub fn is_fixed(&self) -> bool {
        self.lines.iter().all(|line| line.is_point() && line.along.iter().all(Polynomial::is_zero))
    }

    /// Whether each parallel variable has a part in it.
    pub fn is_own(&self) -> bool {
        let dimensions = self.lines.first().map_or(0, |line| line.along.len());
        dimensions > 0 && (0..dimensions).all(|level| self.lines.iter().any(|line| !line.along[level].is_zero()))
    }

    /// Whether a row of it may be longer than the distance to the next owner's, as that of a block with its halo is.
    pub fn may_overhang(&self) -> bool {
        let fits = |count: &Polynomial, distance: &Polynomial| {
            (distance.clone() - count.clone()).as_constant().is_some_and(|spare| spare >= 0)
        };
        self.lines.iter().any(|line| {
            let counts = line.all_terms().filter(|term| term.stride == 1.into()).filter_map(|term| term.count.as_ref());
            let mut pairs = counts.flat_map(|count| line.along.iter().map(move |distance| (count, distance)));
            pairs.any(|(count, distance)| !distance.is_zero() && !fits(count, distance))
        })
    }

    /// Whether the runtime has to infer the count of a term.
    pub fn is_guess(&self) -> bool {
        self.lines.iter().flat_map(Line::all_terms).any(|term| term.count.is_none())
    }

    /// Whether nothing confines it: some axis is open, and follows no parallel variable or invariant.
    pub fn is_unconfined(&self) -> bool {
        let is_fixed = |line: &Line| line.all_terms().all(|term| term.count.is_some());
        let follows = |line: &Line| line.along.iter().any(|factor| !factor.is_zero());
        !self.lines.iter().any(|line| is_fixed(line) || follows(line))
    }

    /// Whether a parallel variable may move along a row by more than one element, so that the last step may overshoot.
    pub fn is_tile(&self) -> bool {
        let [line] = &self.lines[..] else { return false };
        let spans_the_rest = |factor: &Polynomial| line.all_terms().all(|term| factor.is_multiple_of(&term.stride));
        line.along.len() + line.all_terms().count() >= 3
            && line.all_terms().count() > 0
            && !matches!(&line.along[..], [factor] if spans_the_rest(factor))
    }

    /// Whether this plainly reaches what `other` does in the iteration before or after.
    pub fn is_neighbour_of(&self, other: &Reach) -> bool {
        let pairs = || self.lines.iter().zip(&other.lines);
        let is_one_step = |level: usize| {
            let is_ahead = |a: &Line, b: &Line| a.base.clone() - b.base.clone() == a.along[level];
            pairs().any(|(a, _)| !a.along[level].is_zero())
                && (pairs().all(|(a, b)| is_ahead(a, b)) || pairs().all(|(a, b)| is_ahead(b, a)))
        };
        self.is_exact
            && pairs().all(|(a, b)| a.along == b.along && a.terms == b.terms && a.rest == b.rest)
            && self.lines.first().is_some_and(|line| (0..line.along.len()).any(is_one_step))
    }
}

/// Whether the subscript `key` names one element, the same in every iteration.
pub fn is_fixed(reader: &Reader<'_>, key: &Expr) -> bool {
    axes(key).into_iter().all(|axis| reader.is_invariant(axis))
}
