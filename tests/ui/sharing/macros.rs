macro_rules! count_if {
    ($counter:expr, $test:expr) => {
        if $test {
            $counter += 1;
        }
    };
}

#[omp::enable]
pub fn write_in_a_macro() -> u32 {
    let mut multiples = 0u32;
    #[omp::parallel]
    #[omp::for_loop]
    for i in 0..100 {
        count_if!(multiples, i % 3 == 0); //~ `multiples` is shared, and several threads would write it by this call
    }
    multiples
}

#[omp::enable]
pub fn private_copy_behind_a_macro(a: &mut [usize], mut row: usize) {
    macro_rules! twice_the_row {
        () => {
            2 * row
        };
    }
    #[omp::parallel_for(private(row))]
    for i in 0..a.len() {
        row = i;
        a[i] = row + twice_the_row!(); //~ it would see the original `row` and not the private copy
    }
}

#[omp::enable]
pub fn private_copy_in_a_move_closure() -> usize {
    let mut sum = 0;
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..9 {
        (0..i).for_each(move |k| sum += k); //~ a `move` closure cannot take the private copy of `sum`
    }
    sum
}
