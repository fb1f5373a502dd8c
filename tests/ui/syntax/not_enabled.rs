fn on_a_statement(n: usize) {
    #[omp::parallel_for] //~ only inside a function that has `#[omp::enable]`
    //~^ attributes on expressions are experimental
    //~^^ custom attributes cannot be applied to expressions
    for _ in 0..n {}
    omp::barrier!(); //~ `omp::barrier!` works only inside a function that has `#[omp::enable]`
}

#[omp::parallel] //~ only inside a function that has `#[omp::enable]`
fn on_a_function() {}

#[omp::parallel_for] //~ needs exactly one top-level `for` loop
fn two_loops() {
    for _ in 0..1 {}
    for _ in 0..1 {}
}

#[omp::enable] //~ goes on a `fn`, an `impl`, a `trait` or an inline `mod`
struct NotCode;

#[omp::enable(parallel)] //~ takes no arguments
fn with_arguments() {}
