//! Windows that are bands, tiles, or parts of `ndarray` arrays.

use ndarray::{Array1, Array2, Array3, ArrayViewMut2, s};
use omp_tests::on_each_team;

use crate::{assert_panics, table};

const T: usize = 4;

#[test]
#[omp::enable]
fn blocks_of_a_line_with_the_last_one_clamped() {
    on_each_team(|| {
        let (n, mut a) = (18usize, vec![0; 18]);
        #[omp::parallel_for]
        for b in 0..n.div_ceil(T) {
            for i in b * T..n.min((b + 1) * T) {
                a[i] += i;
            }
        }
        #[omp::parallel_for]
        for start in (0..n).step_by(T) {
            let end = usize::min(start + T, n);
            a[start..end].reverse();
        }
        assert_eq!(a[12..], [15, 14, 13, 12, 17, 16]);
    });
}

#[test]
#[omp::enable]
fn each_thread_takes_a_block() {
    on_each_team(|| {
        let (n, mut a) = (50usize, vec![0; 50]);
        #[omp::parallel]
        {
            let (id, size) = (omp::thread_num(), n.div_ceil(omp::num_threads()));
            for i in id * size..n.min((id + 1) * size) {
                a[i] = i;
            }
        }
        assert_eq!(a, table(50, |i| i));
    });
}

#[test]
#[omp::enable]
fn bands_and_tiles() {
    on_each_team(|| {
        for n in [12usize, 10] {
            let (tiles, mut a) = (n.div_ceil(T), vec![0; n * n]);
            #[omp::parallel_for(collapse(2))]
            for bi in 0..tiles {
                for bj in 0..tiles {
                    for i in 0..T.min(n - bi * T) {
                        for j in 0..T.min(n - bj * T) {
                            a[(bi * T + i) * n + bj * T + j] += 1;
                        }
                    }
                }
            }
            #[omp::parallel_for(collapse(2))]
            for ii in (0..n).step_by(T) {
                for jj in (0..n).step_by(T) {
                    for i in ii..(ii + T).min(n) {
                        for j in jj..(jj + T).min(n) {
                            a[i * n + j] += 10;
                        }
                    }
                }
            }
            #[omp::parallel_for]
            for ii in (0..n).step_by(T) {
                for jj in (0..n).step_by(T) {
                    for i in ii..(ii + T).min(n) {
                        for j in jj..(jj + T).min(n) {
                            a[i * n + j] += 100;
                        }
                    }
                }
            }
            #[omp::parallel_for]
            for bj in 0..tiles {
                for i in 0..n {
                    for j in 0..T {
                        if bj * T + j < n {
                            a[i * n + bj * T + j] += 1000;
                        }
                    }
                }
            }
            assert_eq!(a, vec![1111; n * n]);
        }
    });
}

#[test]
#[omp::enable]
fn tiles_of_nested_vectors() {
    on_each_team(|| {
        let (n, mut a) = (10usize, vec![vec![0; 10]; 10]);
        #[omp::parallel_for(collapse(2))]
        for ii in (0..n).step_by(T) {
            for jj in (0..n).step_by(T) {
                for i in ii..n.min(ii + T) {
                    for j in jj..n.min(jj + T) {
                        a[i][j] += i * j;
                    }
                }
            }
        }
        assert_eq!(a, table(n, |i| table(n, |j| i * j)));
    });
}

#[omp::enable]
fn add_down_columns(mut v: ArrayViewMut2<'_, usize>) {
    #[omp::parallel_for]
    for j in 0..v.ncols() {
        for i in 1..v.nrows() {
            v[[i, j]] += v[[i - 1, j]];
        }
    }
}

#[omp::enable]
fn fill_cube(cube: &mut Array3<usize>) {
    let (l, m, n) = cube.dim();
    #[omp::parallel_for(collapse(2))]
    for k in 0..n {
        for i in 0..l {
            for j in 0..m {
                cube[(i, j, k)] = i * j * k;
            }
        }
    }
}

#[test]
#[omp::enable]
fn ndarray_along_any_axis() {
    on_each_team(|| {
        let (mut v, mut sums, mut cube) = (Array2::zeros((5, 6)), Array1::zeros(5), Array3::zeros((2, 3, 4)));
        #[omp::parallel]
        {
            #[omp::for_loop]
            for i in 0..5 {
                for j in 0..6 {
                    v[[i, j]] = j;
                }
            }
            #[omp::for_loop]
            for i in 0..sums.len() {
                sums[i] = v.row(i).sum();
            }
        }
        add_down_columns(v.slice_mut(s![..;-1, ..;2]));
        fill_cube(&mut cube);
        assert_eq!(sums.to_vec(), [15; 5]);
        assert_eq!(v, Array2::from_shape_fn((5, 6), |(i, j)| if j % 2 == 0 { (5 - i) * j } else { j }));
        assert_eq!(cube, Array3::from_shape_fn((2, 3, 4), |(i, j, k)| i * j * k));

        #[omp::parallel_for]
        for (i, mut row) in v.rows_mut().into_iter().enumerate() {
            row.fill(i);
        }
        let shift = 1;
        assert_panics("`v`", || {
            #[omp::parallel_for]
            for i in 0..4 {
                v[[i, 0]] = v[[i + shift, 0]];
            }
        });
        assert_eq!(v[[4, 5]], 4);
    });
}
