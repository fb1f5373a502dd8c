//! The sparse matrix of CG.

use crate::npb::random::Stream;
use std::collections::BTreeMap;

/// A square matrix in compressed rows.
#[derive(omp::Map)]
pub struct Matrix {
    /// Where the entries of each row start, and where the last ones end.
    pub row_starts: Vec<usize>,
    /// The column of each entry.
    pub columns: Vec<u32>,
    /// The value of each entry.
    pub values: Vec<f64>,
}

impl Matrix {
    /// A weighted sum of the outer products of random vectors with `entries` entries, less `shift` on the diagonal.
    pub fn random(order: usize, entries: usize, shift: f64) -> Matrix {
        const SMALLEST_WEIGHT: f64 = 0.1;
        let mut stream = Stream::PI.after(1);
        let mut rows = vec![BTreeMap::new(); order];
        for i in 0..order {
            let mut vector = random_vector(&mut stream, order, entries);
            vector.insert(i, 0.5);
            let weight = SMALLEST_WEIGHT.powf(i as f64 / order as f64);
            for (&row, left) in &vector {
                for (&column, right) in &vector {
                    *rows[row].entry(column as u32).or_default() += weight * left * right;
                }
            }
            *rows[i].entry(i as u32).or_default() += SMALLEST_WEIGHT - shift;
        }
        Matrix::from_rows(rows)
    }

    /// Compresses rows that list their columns and values.
    pub fn from_rows(rows: impl IntoIterator<Item: IntoIterator<Item = (u32, f64)>>) -> Matrix {
        let mut matrix = Matrix { row_starts: vec![0], columns: Vec::new(), values: Vec::new() };
        for row in rows {
            for (column, value) in row {
                matrix.columns.push(column);
                matrix.values.push(value);
            }
            matrix.row_starts.push(matrix.values.len());
        }
        matrix
    }

    /// The number of rows, and of columns.
    pub fn order(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// One element of the product with `x`.
    #[omp::enable]
    #[inline(always)]
    pub fn row_times(&self, row: usize, x: &[f64]) -> f64 {
        let entries = self.row_starts[row]..self.row_starts[row + 1];
        let (columns, values) = (&self.columns[entries.clone()], &self.values[entries]);
        let mut sum = 0.0;
        #[omp::simd(simdlen(4), reduction(+: sum))]
        for k in 0..values.len() {
            sum += values[k] * x[columns[k] as usize];
        }
        sum
    }
}

fn random_vector(stream: &mut Stream, order: usize, entries: usize) -> BTreeMap<usize, f64> {
    let mut vector = BTreeMap::new();
    while vector.len() < entries {
        let value = stream.draw();
        let position = (order.next_power_of_two() as f64 * stream.draw()) as usize;
        if position < order {
            vector.entry(position).or_insert(value);
        }
    }
    vector
}
