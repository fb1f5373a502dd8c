//! Loops that are written out draw no warning that they would not draw as loops.
#![forbid(arithmetic_overflow, unconditional_panic)]

const OFFSETS: [usize; 2] = [0, 1];

#[omp::enable]
fn main() {
    let (x, weights, mut y) = (vec![0.5; 40], [1.0, 2.0, 3.0], vec![0.0; 40]);
    #[omp::parallel_for]
    for i in 0..x.len() {
        let (mut power, mut last) = (1.0, 0.0);
        for k in 0..4 {
            if k > 0 {
                y[i] += weights[k - 1] * power;
            }
            power *= x[i];
            last = y[i];
        }
        for _k in 0..2 {
            y[i] *= last;
        }
    }
    #[omp::parallel_for]
    for value in &mut y {
        for k in 0..3u8 {
            *value *= f64::from(k);
        }
    }
    let rows = [[1.0; 20]; 2];
    #[omp::parallel_for]
    for i in 0..y.len() {
        if OFFSETS.len() >= 3 {
            for j in 0..20 {
                for k in 0..3 {
                    y[i] += x[j + OFFSETS[k]] + x[j + (k - 1)];
                }
            }
            for j in 0..20 {
                for k in 0..3usize {
                    y[i] += rows[k][j];
                }
            }
        }
    }
    println!("{y:?}");
}
