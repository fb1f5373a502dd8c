//! `collapse`, on rectangular and other nests.

use omp_tests::on_each_team;

use crate::table;

#[test]
#[omp::enable]
fn a_rectangle_keeps_the_serial_order() {
    on_each_team(|| {
        let mut cells = Vec::new();
        #[omp::parallel_for(collapse(3), schedule(dynamic, 5), reduction(append: cells))]
        for i in (0..3u8).rev() {
            for j in (-4..4i64).step_by(3) {
                for k in 7..=8 {
                    cells.push((i, j, k));
                }
            }
        }
        assert_eq!(cells, table(18, |p| (2 - p as u8 / 6, p as i64 / 2 % 3 * 3 - 4, 7 + p % 2)));
    });
}

#[test]
#[omp::enable]
fn the_inner_loop_is_shared_out_too() {
    let mut owner = [[0; 4]; 2];
    #[omp::parallel_for(collapse(2), num_threads(4), schedule(static))]
    for i in 0..2 {
        for j in 0..4 {
            owner[i][j] = omp::thread_num();
        }
    }
    assert_eq!(owner, [[0, 0, 1, 1], [2, 2, 3, 3]]);
}

#[test]
#[omp::enable]
fn four_loops_of_256_have_more_iterations_than_u32_counts() {
    fn start_of_second_half() -> Option<[u8; 4]> {
        #[omp::parallel_for(collapse(4), num_threads(2), schedule(static))]
        for i in 0..=255 {
            for j in 0..=255 {
                for k in 0..=255 {
                    for l in 0..=255 {
                        SEEN.lock().unwrap().push([i, j, k, l]);
                        BOTH.wait();
                        None?;
                    }
                }
            }
        }
        None
    }
    static SEEN: std::sync::Mutex<Vec<[u8; 4]>> = std::sync::Mutex::new(Vec::new());
    static BOTH: std::sync::Barrier = std::sync::Barrier::new(2);
    start_of_second_half();
    assert_eq!(SEEN.lock().unwrap().iter().max(), Some(&[128, 0, 0, 0]));
}

#[test]
#[omp::enable]
fn triangles() {
    on_each_team(|| {
        let mut cells = 0;
        #[omp::parallel_for(collapse(2), reduction(+: cells))]
        for i in 1..=10 {
            for _ in 1..=i {
                cells += 1;
            }
        }
        assert_eq!(cells, 55);

        let n = 9;
        let (mut flat, mut rows) = (vec![0; n * n], table(n, |i| vec![0; i]));
        #[omp::parallel]
        {
            #[omp::for_loop(collapse(2), schedule(guided))]
            for i in 0..n {
                for j in i + 1..n {
                    flat[i * n + j] = j - i;
                }
            }
            #[omp::for_loop(collapse(2))]
            for i in 0..n {
                for j in 0..rows[i].len() {
                    rows[i][j] = flat[j * n + i];
                }
            }
        }
        assert_eq!(rows, table(n, |i| table(i, |j| i - j)));

        let mut triples = Vec::new();
        #[omp::parallel_for(collapse(3), reduction(append: triples))]
        for i in 0..4 {
            for j in 0..i {
                for k in 0..j {
                    triples.push([i, j, k]);
                }
            }
        }
        assert_eq!(triples, [[2, 1, 0], [3, 1, 0], [3, 2, 0], [3, 2, 1]]);
    });
}

#[test]
#[omp::enable]
fn lets_may_stand_between_the_loops() {
    on_each_team(|| {
        let (n, mut a) = (5, vec![0; 20]);
        #[omp::parallel_for(collapse(2))]
        for i in 0..4 {
            let row = i * n;
            for j in 0..n {
                if j == 0 {
                    continue;
                }
                a[row + j] = row;
            }
        }
        assert_eq!(a, table(20, |p| if p % 5 == 0 { 0 } else { p / 5 * 5 }));
    });
}

#[test]
#[omp::enable]
fn an_empty_loop_empties_the_nest() {
    on_each_team(|| {
        let mut grid: Vec<Vec<u8>> = Vec::new();
        #[omp::parallel_for(collapse(2))]
        for i in 0..grid.len() {
            for j in 0..grid[0].len() {
                grid[i][j] = 1;
            }
        }
        assert!(grid.is_empty());
    });
}
