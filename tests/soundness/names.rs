//! Shadowing, and macros that hide a use or a declaration.

use crate::panics_with;

#[test]
#[omp::enable]
fn a_shadowed_row_number_names_its_own_row() {
    let (mut a, mut sums, k) = (vec![vec![1; 4], vec![10; 4], vec![100; 4]], vec![0; 4], 0);
    #[omp::parallel_for]
    for i in 0..4 {
        a[k][i] = 2;
        for k in 0..3 {
            sums[i] += a[k][i];
        }
    }
    assert_eq!(sums, [112; 4]);
}

#[test]
#[omp::enable]
fn a_shadowed_loop_variable_gives_no_right() {
    let mut a = vec![0; 8];
    macro_rules! reset {
        ($name:ident) => {
            let $name = 0;
        };
    }
    panics_with("of `a` lies outside the part that this iteration owns", || {
        #[omp::parallel_for]
        for i in 0..8usize {
            std::hint::black_box(i);
            reset!(i);
            a[i] = 1;
        }
    });
}

#[test]
#[omp::enable]
fn a_variable_that_a_macro_declares_is_not_taken_for_the_outer_one() {
    let (mut a, scale) = (vec![0; 4], std::hint::black_box(1));
    macro_rules! declare {
        ($name:ident) => {
            let $name = 5;
        };
    }
    #[omp::parallel_for]
    for i in 0..4 {
        a[i] = scale * 100;
        declare!(scale);
        a[i] += scale * 2;
    }
    assert_eq!(a, [110; 4]);
}

#[test]
#[omp::enable]
fn a_number_that_a_macro_changes_is_read_again() {
    let (mut a, mut next) = (vec![0; 4], 0);
    macro_rules! advance {
        () => {
            next += 1
        };
    }
    #[omp::simd]
    for i in 0..4 {
        advance!();
        a[i] = next * 2;
    }
    assert_eq!(a, [2, 4, 6, 8]);
}

#[test]
#[omp::enable]
fn a_write_in_a_macros_argument_gets_its_window() {
    let mut a = vec![0; 8];
    macro_rules! set {
        ($place:expr, $value:expr) => {
            $place = $value
        };
    }
    #[omp::parallel_for]
    for i in 0..8 {
        set!(a[i], i);
    }
    assert!(a.into_iter().eq(0..8));
}

#[test]
#[omp::enable]
fn the_array_of_a_doacross_loop_can_be_shadowed() {
    let mut a = vec![1; 16];
    #[omp::parallel_for(ordered(1), num_threads(3))]
    for i in 1..16 {
        omp::doacross!(sink: i - 1);
        a[i] += a[i - 1];
        let a = a[i];
        omp::doacross!(source);
        assert_eq!(a, i + 1);
    }
    assert_eq!(a[15], 16);
}
