//! The sweeps of MG over one plane `k`, a row at a time, so that neighbouring points share their partial sums.

use super::stencil::{Shells, Slice, around, parents};

const MAX_SIDE: usize = 256;

/// Where a padded row has its first point, which then begins a cache line.
const FIRST: usize = 8;

/// A row with one more point at each end, from the other end.
type Padded = [f64; MAX_SIDE + 2 * FIRST];

/// The [`Slice`]s along one row.
#[repr(align(64))]
struct Row {
    centre: Padded,
    sides: Padded,
    diagonals: Padded,
}

impl Row {
    const ZERO: Row = Row { centre: [0.0; _], sides: [0.0; _], diagonals: [0.0; _] };

    #[inline(always)]
    fn load(&mut self, grid: &[f64], n: usize, j: usize, k: usize) {
        assert!(n <= MAX_SIDE);
        let ([south, _, north], [below, _, above]) = (around(j, n), around(k, n));
        let row = |j: usize, k: usize| &grid[(k * n + j) * n..][..n];
        let centre = row(j, k);
        let sides = [row(south, k), row(north, k), row(j, below), row(j, above)];
        let diagonals = [row(south, below), row(north, below), row(south, above), row(north, above)];
        // The prefetcher keeps up better with four rows at a time than with nine.
        self.centre[FIRST..][..n].copy_from_slice(centre);
        add_rows(sides, &mut self.sides[FIRST..][..n]);
        add_rows(diagonals, &mut self.diagonals[FIRST..][..n]);
        for padded in [&mut self.centre, &mut self.sides, &mut self.diagonals] {
            (padded[FIRST - 1], padded[FIRST + n]) = (padded[FIRST + n - 1], padded[FIRST]);
        }
    }

    #[inline(always)]
    fn shells(&self, i: usize) -> Shells {
        let slice = |i: usize| Slice { centre: self.centre[i], sides: self.sides[i], diagonals: self.diagonals[i] };
        Shells::new(slice(FIRST + i - 1), slice(FIRST + i), slice(FIRST + i + 1))
    }
}

/// With a check left in this loop, LLVM would end each row with scalar iterations.
#[inline(always)]
fn add_rows([a, b, c, d]: [&[f64]; 4], sums: &mut [f64]) {
    for ((sum, (a, b)), (c, d)) in sums.iter_mut().zip(a.iter().zip(b)).zip(c.iter().zip(d)) {
        *sum = a + b + c + d;
    }
}

/// `plane = R fine`
#[inline(always)]
pub fn restrict(n: usize, k: usize, fine: &[f64], plane: &mut [f64]) {
    assert!(n <= MAX_SIDE / 2);
    let mut row = Row::ZERO;
    for j in 0..n {
        row.load(fine, 2 * n, 2 * j + 1, 2 * k + 1);
        let coarse = &mut plane[j * n..][..n];
        for i in 0..n {
            coarse[i] = row.shells(2 * i + 1).restriction();
        }
    }
}

/// `plane += P coarse`
#[inline(always)]
pub fn prolong(n: usize, k: usize, coarse: &[f64], plane: &mut [f64]) {
    assert!(n <= MAX_SIDE);
    let half = n / 2;
    let row = |j: usize, k: usize| &coarse[(k * half + j) * half..][..half];
    let mut means: Padded = [0.0; _];
    for j in 0..n {
        let ([south, north], [below, above]) = (parents(j, n), parents(k, n));
        let rows = [row(south, below), row(north, below), row(south, above), row(north, above)];
        for i in 0..half {
            means[i + 1] = 0.25 * (rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i]);
        }
        means[0] = means[half];
        let pairs = &mut plane[j * n..].as_chunks_mut::<2>().0[..half];
        for i in 0..half {
            pairs[i][0] += 0.5 * (means[i] + means[i + 1]);
            pairs[i][1] += means[i + 1];
        }
    }
}

/// `plane = v - A u`
#[inline(always)]
pub fn residual(n: usize, k: usize, u: &[f64], v: &[f64], plane: &mut [f64]) {
    let mut row = Row::ZERO;
    for j in 0..n {
        row.load(u, n, j, k);
        let (v, residual) = (&v[(k * n + j) * n..][..n], &mut plane[j * n..][..n]);
        for i in 0..n {
            residual[i] = v[i] - row.shells(i).operator();
        }
    }
}

/// `plane += M residual`
#[inline(always)]
pub fn smooth(n: usize, k: usize, residual: &[f64], plane: &mut [f64]) {
    let mut row = Row::ZERO;
    for j in 0..n {
        row.load(residual, n, j, k);
        let u = &mut plane[j * n..][..n];
        for i in 0..n {
            u[i] += row.shells(i).smoother();
        }
    }
}
