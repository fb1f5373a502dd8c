//! The kernels, in safe Rust. Each has a twin of the same name in `twins.cu`.
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

pub const TILE: usize = 16;

#[omp::enable]
pub fn empty() {
    #[omp::target]
    {}
}

#[omp::target_teams_loop]
pub fn copy(n: usize, a: &[f64], _: &[f64], c: &mut [f64]) {
    for i in 0..n {
        c[i] = a[i];
    }
}

#[omp::target_teams_loop]
pub fn scale(n: usize, a: &[f64], _: &[f64], c: &mut [f64]) {
    for i in 0..n {
        c[i] = 0.4 * a[i];
    }
}

#[omp::target_teams_loop]
pub fn add(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for i in 0..n {
        c[i] = a[i] + b[i];
    }
}

#[omp::target_teams_loop]
pub fn triad(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for i in 0..n {
        c[i] = a[i] + 0.4 * b[i];
    }
}

#[omp::target_teams_loop(reduction(+: total[0]))]
pub fn dot(n: usize, a: &[f64], b: &[f64], total: &mut [f64]) {
    for i in 0..n {
        total[0] += a[i] * b[i];
    }
}

#[omp::target_teams_loop(collapse(2))]
pub fn stencil(n: usize, u: &[f64], f: &[f64], next: &mut [f64]) {
    for i in 1..n - 1 {
        for j in 1..n - 1 {
            let k = i * n + j;
            next[i * n + j] = 0.25 * (u[k - n] + u[k + n] + u[k - 1] + u[k + 1] + f[k]);
        }
    }
}

#[omp::target_teams_loop]
pub fn sparse(starts: &[u32], columns: &[u32], values: &[f64], x: &[f64], y: &mut [f64]) {
    for row in 0..y.len() {
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += values[k] * x[columns[k] as usize];
        }
        y[row] = sum;
    }
}

pub fn nbody(_: usize, positions: &[f64], masses: &[f64], pulls: &mut [f64]) {
    attract(positions.as_chunks().0, masses, pulls.as_chunks_mut().0);
}

#[omp::target_teams_loop]
fn attract(positions: &[[f64; 3]], masses: &[f64], pulls: &mut [[f64; 3]]) {
    for i in 0..positions.len() {
        let (own, mut pull) = (positions[i], [0.0; 3]);
        for (other, mass) in positions.iter().zip(masses) {
            let [x, y, z] = [0, 1, 2].map(|axis| other[axis] - own[axis]);
            let square = x * x + y * y + z * z + 0.01;
            let weight = mass / (square * square.sqrt());
            pull = [pull[0] + weight * x, pull[1] + weight * y, pull[2] + weight * z];
        }
        pulls[i] = pull;
    }
}

/// `n` is a multiple of [`TILE`].
#[omp::target_teams_distribute(collapse(2), thread_limit(TILE * TILE))]
pub fn matmul(n: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for bi in 0..n / TILE {
        for bj in 0..n / TILE {
            let (mut left, mut right, mut sums) = ([0.0; TILE * TILE], [0.0; TILE * TILE], [0.0; TILE * TILE]);
            #[omp::parallel]
            for bk in 0..n / TILE {
                #[omp::for_loop]
                for cell in 0..TILE * TILE {
                    let (i, j) = (cell / TILE, cell % TILE);
                    left[cell] = a[(bi * TILE + i) * n + bk * TILE + j];
                    right[cell] = b[(bk * TILE + i) * n + bj * TILE + j];
                }
                #[omp::for_loop]
                for cell in 0..TILE * TILE {
                    let (i, j) = (cell / TILE, cell % TILE);
                    sums[cell] = (0..TILE).fold(sums[cell], |sum, k| sum + left[i * TILE + k] * right[k * TILE + j]);
                }
            }
            #[omp::parallel_for(collapse(2))]
            for i in 0..TILE {
                for j in 0..TILE {
                    c[(bi * TILE + i) * n + bj * TILE + j] = sums[i * TILE + j];
                }
            }
        }
    }
}
