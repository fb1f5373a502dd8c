//! The parts of an array that an iteration is seen to own.

use std::sync::Mutex;

use omp_tests::on_each_team;

use crate::{assert_panics, table};

#[test]
#[omp::enable]
fn offsets_and_strides() {
    on_each_team(|| {
        let (n, k, c, mut a) = (10, 3, 2, vec![0; 30]);
        #[omp::parallel_for]
        for i in 0..n {
            a[k * i + c] = 3;
        }
        #[omp::parallel_for]
        for i in 1..=n {
            a[3 * (i - 1)] = 1;
            a[3 * i - 2] = a[3 * i - 3] + 1;
        }
        assert_eq!(a, table(30, |p| p % 3 + 1));
        #[omp::parallel_for]
        for i in 0..n {
            a[a.len() - 1 - i] = i;
        }
        #[omp::parallel_for]
        for i in -5..5i32 {
            a[(i + 5) as usize] = a[(i + 25) as usize];
        }
        assert_eq!(a[..10], table(10, |i| 9 - i));
    });
}

#[test]
#[omp::enable]
fn rows_planes_and_columns() {
    on_each_team(|| {
        let (l, m, n) = (3, 4, 5);
        let mut a = vec![0; l * m * n];
        #[omp::parallel_for]
        for i in 0..l {
            for j in 0..m {
                for k in 0..n {
                    a[(i * m + j) * n + k] = (i * m + j) * n + k;
                }
            }
        }
        #[omp::parallel_for(collapse(2))]
        for k in 0..n {
            for i in 0..l {
                for j in 0..m {
                    a[k + n * (j + m * i)] += 1;
                }
            }
        }
        #[omp::parallel_for]
        for i in 0..n {
            for j in 1..l * m {
                a[j * n + i] -= usize::min(a[(j - 1) * n + i], 1);
            }
        }
        assert_eq!(a, table(60, |p| p + usize::from(p < n)));
    });
}

#[test]
#[omp::enable]
fn a_row_may_carry_a_dependence_of_its_own() {
    on_each_team(|| {
        let (n, mut a) = (8, vec![1; 64]);
        #[omp::parallel_for]
        for i in 0..n {
            let base = i * n;
            for j in 1..n {
                a[base + j] += a[base + j - 1];
            }
            for j in (0..n - 1).rev() {
                a[base + j] = a[base + j].max(a[base + j + 1] - 2 * (j % 2));
            }
            a[base] = a[base + n - 1];
        }
        assert_eq!(a[56..], [8, 2, 4, 4, 6, 6, 8, 8]);
    });
}

#[test]
#[omp::enable]
fn ranges_of_a_slice() {
    fn double(row: &mut [usize]) {
        row.iter_mut().for_each(|x| *x *= 2);
    }
    on_each_team(|| {
        let (n, mut a) = (4, vec![0; 24]);
        #[omp::parallel_for]
        for i in 0..6 {
            a[i * n..(i + 1) * n].fill(i);
            double(&mut a[i * n..i * n + n]);
            let row = &mut a[i * n..][..n];
            row[0] += 1;
        }
        #[omp::parallel_for]
        for i in 0..6 {
            let (start, end) = (i * n, (i + 1) * n);
            for x in &mut a[start..end] {
                *x += 1;
            }
            a[start..=end - 1].reverse();
        }
        assert_eq!(a, table(24, |p| p / 4 * 2 + 1 + usize::from(p % 4 == 3)));
    });
}

#[test]
#[omp::enable]
fn nested_arrays_along_either_axis() {
    on_each_team(|| {
        let (mut a, mut cube) = (vec![vec![0; 5]; 4], Box::new([[[0; 2]; 3]; 4]));
        #[omp::parallel_for]
        for i in 0..a.len() {
            for j in 0..a[i].len() {
                a[i][j] = j;
            }
        }
        #[omp::parallel_for]
        for j in 0..a[0].len() {
            for i in 1..a.len() {
                a[i][j] += a[i - 1][j];
            }
        }
        assert_eq!(a, table(4, |i| table(5, |j| (i + 1) * j)));
        for k in 0..4 {
            #[omp::parallel_for]
            for j in 0..3 {
                cube[k][j][1] = a[k][j];
                cube[k][j][0] = if k > 0 { cube[k - 1][j][1] } else { 0 };
            }
        }
        assert_eq!(cube[3], [[0, 0], [3, 4], [6, 8]]);
    });
}

#[test]
#[omp::enable]
fn through_enumerate_and_lets() {
    on_each_team(|| {
        let (x, mut y) = (table(10, |i| i * i), vec![0; 21]);
        #[omp::parallel_for]
        for (i, &value) in x.iter().enumerate() {
            let even = 2 * i;
            let odd = even + 1;
            (y[even], y[odd]) = (value, value + 1);
        }
        assert_eq!(y[16..], [64, 65, 81, 82, 0]);
    });
}

#[test]
#[omp::enable]
fn inner_loops_of_any_shape() {
    on_each_team(|| {
        let (n, mut a, picks) = (7, vec![0; 49], [5, 2]);
        #[omp::parallel_for(schedule(dynamic))]
        for i in 0..n {
            for j in 0..=i {
                a[i * n + j] += 1;
            }
            for j in (i..n).step_by(1) {
                a[i * n + j] += 10;
            }
        }
        #[omp::parallel_for]
        for i in 0..n {
            for &j in &picks {
                a[i * n + j] += 100;
            }
            let mut j = 0;
            while j < n {
                a[i * n + j] += 1000;
                j += 6;
            }
        }
        assert_eq!(a[21..28], [1001, 1, 101, 11, 10, 110, 1010]);
    });
}

#[test]
#[omp::enable]
fn a_triangle_may_read_the_other_one() {
    on_each_team(|| {
        let (n, mut a) = (7, table(49, |p| p));
        #[omp::parallel_for(disjoint(a))]
        for i in 0..n {
            for j in 0..i {
                a[i * n + j] = a[j * n + i];
            }
        }
        assert_eq!(a, table(49, |p| (p / 7).min(p % 7) * 7 + (p / 7).max(p % 7)));
    });
}

#[test]
#[omp::enable]
fn what_lies_in_no_window_may_be_read() {
    on_each_team(|| {
        let mut a = table(64, |i| i);
        let mut half = 32;
        while half > 0 {
            #[omp::parallel_for]
            for i in 0..half {
                a[i] += a[i + half];
            }
            half /= 2;
        }
        assert_eq!(a[0], 2016);

        let mut line = table(21, |i| if i % 2 == 0 { i } else { 0 });
        #[omp::parallel_for]
        for i in (1..20).step_by(2) {
            line[i] = (line[i - 1] + line[i + 1]) / 2;
        }
        assert_eq!(line, table(21, |i| i));
    });
}

#[test]
#[omp::enable]
fn swaps() {
    on_each_team(|| {
        let (n, mut a) = (10, table(10, |i| i));
        #[omp::parallel_for]
        for i in 0..n / 2 {
            a.swap(i, n - 1 - i);
        }
        #[omp::parallel_for]
        for i in (0..n - 1).step_by(2) {
            if a[i] > a[i + 1] {
                a.swap(i, i + 1);
            }
        }
        assert_eq!(a, [8, 9, 6, 7, 4, 5, 2, 3, 0, 1]);

        let (mut b, mut rows) = (vec![0; 10], vec![[1, 2]; 10]);
        #[omp::parallel_for]
        for i in 0..n {
            std::mem::swap(&mut a[i], &mut b[i]);
            rows[i].swap(0, 1);
        }
        assert_eq!((a, b[0], rows), (vec![0; 10], 8, vec![[2, 1]; 10]));
    });
}

#[test]
#[omp::enable]
fn methods_of_elements_write_or_only_read() {
    #[derive(Clone, Default)]
    struct Cell(Vec<usize>);

    impl Cell {
        fn add(&mut self, value: usize) {
            self.0.push(value);
        }

        fn total(&self) -> usize {
            self.0.iter().sum()
        }
    }

    on_each_team(|| {
        let (mut cells, mut sums, mut text) = (vec![Cell::default(); 8], vec![0; 8], vec![String::new(); 8]);
        let mut locks = vec![Mutex::new(0)];
        locks.push(Mutex::new(0));
        #[omp::parallel_for]
        for i in 0..8 {
            use std::fmt::Write;
            cells[i].add(i);
            cells[i].0.push(1);
            write!(text[i], "{}", cells[i].total()).unwrap();
        }
        #[omp::parallel_for]
        for i in 0..8 {
            sums[i] = cells[i].total() + cells[(i + 1) % 8].total();
            *locks[i % 2].lock().unwrap() += 1;
        }
        assert_eq!((sums, text.concat()), (vec![3, 5, 7, 9, 11, 13, 15, 9], "12345678".into()));
        assert_eq!(*locks[1].lock().unwrap(), 4);
    });
}

#[test]
#[omp::enable]
fn an_inner_loop_shares_out_the_window_of_the_outer() {
    on_each_team(|| {
        let (n, mut flat, mut rows) = (6, vec![0; 36], vec![vec![0; 6]; 6]);
        #[omp::parallel_for]
        for i in 0..n {
            #[omp::parallel_for]
            for j in 0..n {
                flat[i * n + j] = i * j;
                rows[i][j] = i + j;
            }
            #[omp::simd]
            for j in 0..n {
                flat[i * n + j] += rows[i][j];
            }
        }
        assert_eq!(flat, table(36, |p| (p / 6 + 1) * (p % 6 + 1) - 1));
    });
}

#[test]
#[omp::enable]
fn each_thread_has_a_slot() {
    on_each_team(|| {
        let threads = omp::max_threads();
        let (mut sums, mut padded, mut lists) = (vec![0; threads], vec![0; 8 * threads], vec![Vec::new(); threads]);
        #[omp::parallel_for]
        for i in 0..100 {
            sums[omp::thread_num()] += i;
        }
        #[omp::parallel]
        {
            let id = omp::thread_num();
            padded[8 * id] = sums[id] / 2;
            padded[8 * id + 1] = sums[id] - padded[8 * id];
            lists[id].push(id);
            #[omp::for_loop]
            for i in 0..100 {
                padded[8 * id + i % 8] += 1;
            }
        }
        assert_eq!(padded.iter().sum::<usize>(), 5050);
        assert_eq!(lists.concat(), table(threads, |id| id));
    });
}

#[test]
#[omp::enable]
fn a_guarded_write_may_have_a_window_past_the_end() {
    on_each_team(|| {
        let mut a = vec![0; 10];
        #[omp::parallel_for]
        for i in 0..16 {
            if i > 0 && i <= a.len() {
                a[i - 1] = i;
            }
        }
        assert_eq!(a, table(10, |i| i + 1));
    });
}

#[test]
#[omp::enable]
fn overlap_panics_on_any_team() {
    on_each_team(|| {
        let (mut a, shift, stride) = (vec![0; 100], 1, 3);
        assert_panics("`a`", || {
            #[omp::parallel_for]
            for i in 0..50 {
                a[i] = a[i + shift];
            }
        });
        assert_panics("disjoint(a)", || {
            #[omp::parallel_for]
            for i in 0..10 {
                for j in 0..4 {
                    a[i * stride + j] = 1;
                }
            }
        });
        assert_panics("the len of `a` is 100 but the index is 100", || {
            #[omp::parallel_for]
            for i in 0..=100 {
                a[i] = 1;
            }
        });
    });
}

#[test]
#[omp::enable]
fn a_diagonal_reads_the_other_elements_of_its_neighbours_rows() {
    const N: usize = 7;
    on_each_team(|| {
        let mut paths = [[1_u32; N]; N];
        for sum in 2..=2 * (N - 1) {
            #[omp::parallel_for]
            for i in sum.saturating_sub(N - 1).max(1)..sum.min(N) {
                let j = sum - i;
                paths[i][j] = paths[i - 1][j] + paths[i][j - 1];
            }
        }
        assert_eq!(paths[N - 1][N - 1], 924);

        let mut trees: Vec<Vec<u32>> = (0..N).map(|i| (0..N).map(|j| u32::from(i == j)).collect()).collect();
        for length in 1..N {
            #[omp::parallel_for]
            for i in 0..N - length {
                for k in i..i + length {
                    trees[i][i + length] += trees[i][k] * trees[k + 1][i + length];
                }
            }
        }
        assert_eq!(trees[0], [1, 1, 2, 5, 14, 42, 132]);
    });
}

#[test]
#[omp::enable]
fn the_loops_of_a_region_swap_their_own_elements() {
    fn odd_even_sort(a: &mut [u8]) {
        #[omp::parallel]
        for phase in 0..a.len() {
            #[omp::for_loop]
            for i in (phase % 2..a.len() - 1).step_by(2) {
                if a[i] > a[i + 1] {
                    a.swap(i, i + 1);
                }
            }
        }
    }

    on_each_team(|| {
        let mut a = [5, 3, 9, 1, 4, 0, 7];
        odd_even_sort(&mut a);
        assert_eq!(a, [0, 1, 3, 4, 5, 7, 9]);
    });
}

#[test]
#[omp::enable]
fn an_inner_team_shares_out_a_row() {
    on_each_team(|| {
        omp::set_max_active_levels(2);
        let mut a = vec![vec![1, 2, 3]; 3];
        #[omp::parallel_for]
        for i in 1..a.len() {
            #[omp::parallel_for(num_threads(2))]
            for j in 0..3 {
                a[i][j] = a[i][j] * i + a[0][j];
            }
        }
        assert_eq!(a, [[1, 2, 3], [2, 4, 6], [3, 6, 9]]);
    });
}

#[test]
#[omp::enable]
fn an_inner_loop_reduces_into_the_element_of_an_outer_iteration() {
    on_each_team(|| {
        let (a, mut sums, mut extremes) = ([[1, 2, 3], [4, 5, 6]], [10, 20], [(0, 0); 2]);
        #[omp::parallel_for]
        for i in 0..2 {
            #[omp::simd(reduction(+: sums[i]))]
            for j in 0..3 {
                sums[i] += a[i][j];
            }
            #[omp::parallel_for(reduction(max: extremes[i].1))]
            for j in 0..3 {
                extremes[i].1 = a[i][j].max(extremes[i].1);
            }
        }
        assert_eq!((sums, extremes), ([16, 35], [(0, 3), (0, 6)]));
    });
}
