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
