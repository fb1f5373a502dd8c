// A mistake in a body is reported once, in rustc's own words.
#[omp::enable]
fn in_a_loop(x: &[f64], y: &mut [f64]) -> f64 {
    let mut sum = 0.0;
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..x.len() {
        y[i] = i; //~ expected `f64`, found `usize`
        sum += x[i].sqr(); //~ no method named `sqr` found for type `f64`
    }
    sum
}

#[omp::enable]
fn in_a_region() {
    #[omp::parallel]
    {
        #[omp::single]
        #[omp::task]
        println!("{}", missing); //~ cannot find value `missing`
    }
}

#[omp::enable]
fn on_a_device(y: &mut [f32]) {
    #[omp::target_teams_loop]
    for i in 0..y.len() {
        y[i] = 1; //~ expected `f32`, found integer
    }
}

#[omp::enable]
fn in_a_clause() {
    #[omp::parallel(if(1))] //~ expected `bool`, found integer
    {}
}
