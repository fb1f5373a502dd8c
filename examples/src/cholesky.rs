//! A tiled Cholesky factorisation, `A = U' U`, as a graph of tasks.

/// The side of a tile.
pub const TILE: usize = 32;

/// A square block of the matrix, in rows.
pub type Tile = [[f64; TILE]; TILE];

/// Replaces the upper triangle of a symmetric positive definite matrix, `tiles[row][column]`, by its factor.
///
/// The loops are the serial algorithm. Each task borrows the tiles that it depends on, and runs once they are ready.
#[omp::enable]
pub fn factorise(tiles: &mut [Vec<Tile>]) {
    let n = tiles.len();
    #[omp::parallel]
    #[omp::single]
    for k in 0..n {
        #[omp::task(depend(inout: tiles[k][k]))]
        factorise_tile(&mut tiles[k][k]);
        for j in k + 1..n {
            #[omp::task(depend(in: tiles[k][k]), depend(inout: tiles[k][j]))]
            solve(&tiles[k][k], &mut tiles[k][j]);
        }
        for i in k + 1..n {
            for j in i..n {
                #[omp::task(depend(in: tiles[k][i], tiles[k][j]), depend(inout: tiles[i][j]))]
                update(&tiles[k][i], &tiles[k][j], &mut tiles[i][j]);
            }
        }
    }
}

fn factorise_tile(a: &mut Tile) {
    for k in 0..TILE {
        let pivot = a[k][k].sqrt();
        for j in k..TILE {
            a[k][j] /= pivot;
        }
        for i in k + 1..TILE {
            for j in i..TILE {
                a[i][j] -= a[k][i] * a[k][j];
            }
        }
    }
}

/// Solves `U' x = a` in place.
fn solve(u: &Tile, a: &mut Tile) {
    for i in 0..TILE {
        let row = subtract_rows(a[i], u, i, &a[..i]);
        a[i] = row.map(|value| value / u[i][i]);
    }
}

/// `c -= a' b`
#[omp::enable]
fn update(a: &Tile, b: &Tile, c: &mut Tile) {
    #[omp::simd]
    for i in 0..TILE {
        c[i] = subtract_rows(c[i], a, i, b);
    }
}

/// `row`, less each of `rows` times the matching element of a column of `weights`.
#[inline(always)]
fn subtract_rows(mut row: [f64; TILE], weights: &Tile, column: usize, rows: &[[f64; TILE]]) -> [f64; TILE] {
    for (weights, other) in weights.iter().zip(rows) {
        for j in 0..TILE {
            row[j] -= weights[column] * other[j];
        }
    }
    row
}

/// The Lehmer matrix, `min(i, j) / max(i, j)` counting from 1, with `n` by `n` tiles.
pub fn lehmer_matrix(n: usize) -> Vec<Vec<Tile>> {
    let element = |i: usize, j: usize| (i.min(j) + 1) as f64 / (i.max(j) + 1) as f64;
    let tile = |row: usize, column: usize| -> Tile {
        std::array::from_fn(|i| std::array::from_fn(|j| element(row * TILE + i, column * TILE + j)))
    };
    (0..n).map(|row| (0..n).map(|column| tile(row, column)).collect()).collect()
}

/// The elements on and above the diagonal, with their rows and columns.
pub fn upper_triangle(tiles: &[Vec<Tile>]) -> impl Iterator<Item = (usize, usize, f64)> {
    let order = tiles.len() * TILE;
    (0..order).flat_map(move |i| (i..order).map(move |j| (i, j, tiles[i / TILE][j / TILE][i % TILE][j % TILE])))
}
