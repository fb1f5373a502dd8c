//! A radix-2 FFT that transforms eight lines at once, one in each vector lane.

use std::array::from_fn;
use std::f64::consts::PI;

pub const LANES: usize = 8;

/// Eight complex numbers, with the real parts apart from the imaginary ones.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block {
    pub(super) re: [f64; LANES],
    pub(super) im: [f64; LANES],
}

impl Block {
    pub(super) const ZERO: Block = Block { re: [0.0; LANES], im: [0.0; LANES] };

    #[inline(always)]
    pub(super) fn scaled(&self, factors: [f64; LANES]) -> Block {
        Block { re: from_fn(|lane| self.re[lane] * factors[lane]), im: from_fn(|lane| self.im[lane] * factors[lane]) }
    }
}

/// The tables of a transform of one length and direction.
pub struct Fft {
    /// The sine and cosine for butterfly `k` of the stage whose halves are `half` long lie at `half + k`.
    twiddles: Vec<(f64, f64)>,
    bit_reversed: Vec<usize>,
}

impl Fft {
    /// A transform of `n` points, a power of two, whose exponent has the given sign.
    pub fn new(n: usize, sign: f64) -> Fft {
        let twiddle = |index: usize| {
            let half = 1 << index.max(1).ilog2();
            (sign * PI * (index % half) as f64 / half as f64).sin_cos()
        };
        Fft {
            twiddles: (0..n).map(twiddle).collect(),
            bit_reversed: (0..n).map(|index| index.reverse_bits() >> (usize::BITS - n.ilog2())).collect(),
        }
    }

    /// Transforms each column of a matrix that has as many rows as this transform has points.
    #[inline(always)]
    pub fn transform_columns(&self, matrix: &mut [Block]) {
        let n = self.bit_reversed.len();
        let width = matrix.len() / n;
        let mut line = vec![Block::ZERO; n];
        for column in 0..width {
            for (block, &row) in line.iter_mut().zip(&self.bit_reversed) {
                *block = matrix[row * width + column];
            }
            self.butterflies(&mut line);
            for (row, block) in line.iter().enumerate() {
                matrix[row * width + column] = *block;
            }
        }
    }

    /// Transforms each row of a matrix whose rows have as many numbers as this transform has points.
    #[inline(always)]
    pub fn transform_rows(&self, matrix: &mut [Block]) {
        let n = self.bit_reversed.len();
        let width = n / LANES;
        let mut line = vec![Block::ZERO; n];
        for rows in matrix.chunks_exact_mut(n) {
            for column in 0..width {
                let tile: [&Block; LANES] = from_fn(|row| &rows[row * width + column]);
                for (x, &slot) in self.bit_reversed[column * LANES..][..LANES].iter().enumerate() {
                    line[slot] = transposed(tile, x);
                }
            }
            self.butterflies(&mut line);
            for (column, tile) in line.as_chunks::<LANES>().0.iter().enumerate() {
                for row in 0..LANES {
                    rows[row * width + column] = transposed(tile.each_ref(), row);
                }
            }
        }
    }

    /// Transforms a line that is in bit-reversed order.
    #[inline(always)]
    fn butterflies(&self, line: &mut [Block]) {
        for stage in 0..line.len().ilog2() {
            let half = 1 << stage;
            let twiddles = &self.twiddles[half..2 * half];
            for group in line.chunks_exact_mut(2 * half) {
                let (low, high) = group.split_at_mut(half);
                for k in 0..half {
                    let (a, b, (sin, cos)) = (low[k], high[k], twiddles[k]);
                    let re: [f64; LANES] = from_fn(|lane| cos * b.re[lane] - sin * b.im[lane]);
                    let im: [f64; LANES] = from_fn(|lane| cos * b.im[lane] + sin * b.re[lane]);
                    low[k] = Block { re: from_fn(|l| a.re[l] + re[l]), im: from_fn(|l| a.im[l] + im[l]) };
                    high[k] = Block { re: from_fn(|l| a.re[l] - re[l]), im: from_fn(|l| a.im[l] - im[l]) };
                }
            }
        }
    }
}

/// One lane of each block of a tile.
#[inline(always)]
fn transposed(tile: [&Block; LANES], lane: usize) -> Block {
    Block { re: from_fn(|row| tile[row].re[lane]), im: from_fn(|row| tile[row].im[lane]) }
}
