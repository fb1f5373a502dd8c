#![forbid(unsafe_code)]

#[omp::enable]
fn checked(a: &mut [usize], to: &[usize]) {
    #[omp::parallel_for(disjoint(a))]
    for i in 0..to.len() {
        a[to[i]] = i;
    }
}

#[omp::enable]
fn trusted(a: &mut [usize], to: &[usize]) {
    #[omp::parallel_for(unsafe(disjoint(a)))] //~ usage of an `unsafe` block
    for i in 0..to.len() {
        a[to[i]] = i;
    }
}
