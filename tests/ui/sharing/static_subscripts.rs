#[omp::threadprivate]
static WIDTH: usize = 4;

#[omp::parallel_for]
pub fn differs_between_threads(a: &mut [f64]) {
    for i in 0..4 {
        a[i * WIDTH] = 1.0; //~ copy it to a variable before the loop
    }
}
