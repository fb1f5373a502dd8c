//! Loops that write an array under one name and read it under another.

use std::ops::Deref;

const N: usize = 20;

#[test]
#[omp::enable]
fn through_raw_pointers() {
    let (mut array, mut sum) = ([1.0; 2 * N], 0.0);
    let written = &raw mut array;
    let read = written.cast_const();
    // SAFETY: both point to `array`, which nothing borrows.
    unsafe {
        #[omp::simd(reduction(+: sum))]
        for j in 0..N {
            (*written)[j] = 3.0;
            sum += (*read)[j] * (*read)[j + N];
        }
    }
    assert_eq!(sum, 60.0);
    #[omp::parallel_for(reduction(+: sum))]
    for _ in 0..2 {
        let mut array = [0.0; N + 1];
        let written = &raw mut array;
        let read = written.cast_const();
        // SAFETY: as above.
        unsafe {
            for j in 0..N {
                (*written)[j + 1] = j as f64;
                sum += (*read)[j + 1] - (*read)[j];
            }
        }
    }
    assert_eq!(sum, 98.0);
}

#[test]
#[omp::enable]
fn through_a_pointer_beside_the_name() {
    let (mut values, mut sum) = (vec![0.0; N], 0.0);
    let address = values.as_mut_ptr().expose_provenance();
    #[omp::simd(reduction(+: sum))]
    for j in 0..N {
        let before = values[j];
        // SAFETY: it is an element of `values`, which nothing borrows.
        unsafe { std::ptr::with_exposed_provenance_mut::<f64>(address).add(j).write(7.0) };
        sum += values[j] - before;
    }
    assert_eq!(sum, 140.0);
}

#[test]
#[omp::enable]
fn through_a_function_with_an_absolute_path() {
    let (mut values, mut sum) = ([1.0; N + 1], 0.0);
    let (written, mut last) = (&raw mut values, [0.0; N]);
    let (read, first) = (written.cast_const(), written.cast::<f64>());
    let places = Vec::from_iter((0..N).map(|j| first.wrapping_add(j)));
    // SAFETY: all point into `values`, which nothing borrows.
    unsafe {
        #[omp::simd(reduction(+: sum))]
        for j in 0..N {
            last[j] = (*read)[j + 1];
            ::core::ptr::write(places[j], 3.0);
            sum += (*read)[j] * last[j];
        }
    }
    assert_eq!(sum, 60.0);
}

struct Grid {
    u: Vec<f64>,
}

struct Solver {
    grid: Grid,
}

impl Deref for Solver {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.grid
    }
}

#[test]
#[omp::enable]
fn through_a_deref() {
    let mut sum = 0.0;
    #[omp::parallel_for(reduction(+: sum))]
    for _ in 0..2 {
        let mut solver = Solver { grid: Grid { u: vec![0.0; N + 1] } };
        for j in 0..N {
            solver.grid.u[j + 1] = j as f64;
            sum += solver.u[j + 1] - solver.u[j];
        }
    }
    assert_eq!(sum, 38.0);
}
