//! The two halves of a scan run as two loops, so only what can be computed again may cross `scan!`.

#[omp::enable]
fn changed_variable(a: &[u32], b: &mut [u32], mut sum: u32) {
    #[omp::parallel_for(reduction(inscan, +: sum))]
    for i in 0..a.len() {
        let mut x = a[i]; //~ `x` cannot be carried across `scan!`
        x *= 2;
        sum += x;
        omp::scan!(inclusive(sum));
        b[i] = sum + x;
    }
}

#[omp::enable]
fn changed_source(a: &mut [u32], b: &mut [u32], mut sum: u32) {
    #[omp::parallel_for(reduction(inscan, +: sum))]
    for i in 0..b.len() {
        let x = a[i]; //~ `x` cannot be carried across `scan!`
        a[i] = 0;
        sum += x;
        omp::scan!(inclusive(sum));
        b[i] = sum + x;
    }
}

#[omp::enable]
fn private_temporary(a: &[u32], b: &mut [u32], mut sum: u32, mut x: u32) {
    #[omp::parallel_for(reduction(inscan, +: sum), private(x))]
    for i in 0..a.len() {
        x = a[i];
        sum += x;
        omp::scan!(inclusive(sum));
        b[i] = sum + x; //~ `x` is written on one side of `scan!` and used on the other
    }
}

#[omp::enable]
fn input_from_the_output(a: &mut [u32], mut sum: u32) {
    #[omp::parallel_for(reduction(inscan, +: sum))]
    for i in 0..a.len() {
        a[i] = sum + 1;
        omp::scan!(exclusive(sum));
        sum += a[i]; //~ `a` is written on one side of `scan!` and used on the other
    }
}

#[omp::enable]
fn in_place(a: &mut [u32], mut sum: u32) {
    #[omp::parallel_for(reduction(inscan, +: sum))]
    for i in 0..a.len() {
        sum += a[i];
        omp::scan!(inclusive(sum));
        a[i] = sum;
    }
    #[omp::parallel_for(reduction(inscan, +: sum))]
    for i in 0..a.len() {
        let x = a[i];
        a[i] = sum;
        omp::scan!(exclusive(sum));
        sum += x;
    }
}
