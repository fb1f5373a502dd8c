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

#[omp::enable]
fn in_a_subscript(y: &mut [f64], counts: &mut [u32], stride: i32) {
    #[omp::parallel_for]
    for i in 0..stride {
        y[i] = 0.0; //~ cannot be indexed by `i32`
        #[omp::atomic]
        counts[i] += 1; //~ cannot reach into a `[u32]` with this subscript
    }
    #[omp::parallel_for]
    for i in 0..4_usize {
        y[i * stride] = 0.0; //~ expected `usize`, found `i32`
        //~^ cannot multiply `usize` by `i32`
    }
}

#[omp::enable]
fn in_a_header(x: &[u8]) {
    #[omp::parallel_for]
    for _ in x.iter().filter(|it| **it > 1) {} //~ cannot be split between threads
}

#[omp::enable]
fn in_other_constructs(points: &mut [(f64, f64)], total: &mut f64) {
    #[omp::parallel]
    {
        #[omp::for_loop]
        for i in 0..2 {
            #[omp::atomic]
            points[i].2 += 1.0; //~ no field `2`
        }
        #[omp::critical]
        {
            *total = 1; //~ expected `f64`, found integer
        }
    }
    #[omp::taskloop]
    for i in 0..2 {
        points[i] = 1.0; //~ expected `(f64, f64)`
    }
    #[omp::task(depend(out: points[0]))]
    {
        points[0].0 = true; //~ expected `f64`, found `bool`
    }
}

#[omp::enable]
fn without_mut() -> u32 {
    let sum = 0;
    #[omp::parallel_for(reduction(+: sum))] //~ not declared as mutable
    for i in 0..4 {
        sum += i;
    }
    sum
}

#[omp::enable]
fn without_a_first_value() {
    let parsed; //~ needs a value before that
    #[omp::task]
    parsed = "1".parse::<u8>();
    omp::taskwait!();
    drop(parsed);
}

#[omp::enable]
fn a_cell_in_a_task() {
    let count = std::cell::Cell::new(0);
    #[omp::task]
    count.set(1); //~ `count` is shared between threads
    count.set(2);
}
