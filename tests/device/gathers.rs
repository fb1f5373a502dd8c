//! Subscripts that are loaded. A device checks those of several iterations at once.

use std::ops::Index;

use crate::{assert_panics, everywhere, is_on_device};

/// Row `r` has `r` entries, so every number of whole groups meets every remainder.
const ROWS: usize = 12;
const ENTRIES: usize = ROWS * (ROWS - 1) / 2;
const COLUMNS: u8 = 17;

fn column(entry: usize) -> u8 {
    (entry * 5) as u8 % COLUMNS
}

/// Makes a test of a sparse product whose columns count from `$origin`. The column `$beyond` must panic as `$index`.
macro_rules! products {
    ($($name:ident [$type:ty, $origin:literal, $beyond:expr => $index:expr] |$x:ident, $columns:ident, $k:ident| $term:expr;)*) => {$(
        #[test]
        #[omp::enable]
        fn $name() {
            fn product($x: &[u32], $columns: &[$type]) -> u32 {
                let mut y = [0; ROWS];
                #[omp::target_teams_loop]
                for row in 0..ROWS {
                    let (start, mut sum) = (row * row.saturating_sub(1) / 2, 0);
                    for $k in start..start + row {
                        sum += $term;
                    }
                    y[row] = sum;
                }
                y.iter().sum()
            }
            let x = Vec::from_iter((0..COLUMNS.into()).map(|column| column * column));
            let columns = Vec::from_iter((0..ENTRIES).map(|entry| <$type>::from(column(entry) + $origin)));
            everywhere(|| {
                assert_eq!(product(&x, &columns), (0..ENTRIES).map(|entry| x[usize::from(column(entry))]).sum());
                for entry in ENTRIES - 7..ENTRIES {
                    let mut columns = columns.clone();
                    columns[entry] = $beyond;
                    let message = format!("the len is {COLUMNS} but the index is {}", $index);
                    assert_panics(&[&message], || product(&x, &columns));
                }
            });
        }
    )*};
}

products! {
    narrow [u32, 0, 17 => 17] |x, columns, k| x[columns[k] as usize];
    wide [usize, 0, 1 << 40 => 1u64 << 40] |x, columns, k| x[columns[k]];
    wide_and_cast [u64, 0, 1 << 32 => 1u64 << 32] |x, columns, k| x[columns[k] as usize];
    signed_from_one [i32, 1, 0 => usize::MAX] |x, columns, k| x[(columns[k] - 1) as usize];
    through_a_variable [u16, 1, 18 => 17] |x, columns, k| {
        let column = columns[k] as usize;
        x[column - 1]
    };
}

#[test]
#[omp::enable]
fn a_panic_has_the_place_of_its_gather() {
    everywhere(|| {
        let (x, columns, mut y) = ([1; 4], [0usize, 1, 2, 3, 0, 4, 2, 3], [0; 2]);
        let place = if is_on_device() { format!("{}:{}:31", file!(), line!() + 5) } else { String::new() };
        assert_panics(&["the index is 4", &place], || {
            #[omp::target_teams_loop]
            for row in 0..2 {
                for k in 4 * row..4 * row + 4 {
                    y[row] += x[columns[k]];
                }
            }
        });
    });
}

#[test]
#[omp::enable]
fn an_array_with_an_index_of_its_own_decides_its_bounds() {
    #[derive(omp::Map)]
    struct Ring([u32; 3]);

    impl Index<usize> for Ring {
        type Output = u32;

        fn index(&self, index: usize) -> &u32 {
            &self.0[index % 3]
        }
    }

    everywhere(|| {
        let (ring, columns, mut y) = (Ring([1, 2, 0]), [9u32, 10, 11, 12, 13, 14], [0; 2]);
        #[omp::target_teams_loop]
        for row in 0..2 {
            for k in row..row + 5 {
                y[row] += ring[columns[k] as usize] + columns[ring[k] as usize];
            }
        }
        assert_eq!(y, [6 + 51, 5 + 50]);
    });
}
