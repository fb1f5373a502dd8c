#[omp::enable]
fn names(n: usize) {
    #[omp::parallel(schedule(static))] //~ `schedule` is not a clause of `parallel`; `parallel` takes `allocate`, `copyin`
    {}
    #[omp::parallel_for(nowait)] //~ `nowait` is not a clause of `parallel_for`
    for _ in 0..n {}
    #[omp::master(filter(1))] //~ `master` takes no clauses
    {}
    #[omp::parallel(NUM_THREADS(2))] //~ did you mean `num_threads`?
    {}
    #[omp::parallel(num_threads(2), num_threads(3))] //~ takes only one `num_threads`
    {}
    #[omp::parallel(unsafe(shared(n)))] //~ as in `unsafe(disjoint(a))`
    {}
    #[omp::parallel(if(target: n > 1))] //~ `target` is not a part of `parallel`
    {}
}

#[omp::enable]
fn arguments(n: usize) {
    #[omp::parallel(num_threads)] //~ as in `num_threads(4)`
    {}
    #[omp::single(nowait(true))] //~ `nowait` takes no argument
    {}
    #[omp::parallel_for(schedule(dinamic))] //~ did you mean `dynamic`?
    for _ in 0..n {}
    #[omp::parallel_for(schedule(runtime, 4))] //~ take no chunk size
    for _ in 0..n {}
    #[omp::parallel_for(schedule(monotonic, nonmonotonic: dynamic))] //~ `nonmonotonic` cannot follow `monotonic`
    for _ in 0..n {}
    #[omp::parallel_for(collapse(9))] //~ from 1 to 8
    for _ in 0..n {}
    #[omp::parallel_for(collapse(n))] //~ a literal number of loops
    for _ in 0..n {}
    #[omp::parallel_for(reduction(n))] //~ as in `reduction(+: sum)`
    for _ in 0..n {}
    #[omp::parallel_for(reduction(mxa: n))] //~ did you mean `max`?
    for _ in 0..n {}
    #[omp::parallel_for(reduction(/: n))] //~ unknown reduction `/`; expected `+`
    for _ in 0..n {}
    #[omp::parallel(private(n + 1))] //~ expected a variable or a part of one
    {}
    #[omp::task(depend(n))] //~ `depend` needs a type
    {}
    #[omp::task(depend(in: omp_all_memory))] //~ needs `out` or `inout`
    {}
    #[omp::target(map(too: n))] //~ did you mean `to`?
    {}
    omp::cancel!(); //~ needs `parallel`, `for`, `sections` or `taskgroup`
}

#[omp::enable]
fn combinations(n: usize) {
    #[omp::taskloop(grainsize(1), num_tasks(2))] //~ choose `grainsize` or `num_tasks`
    for _ in 0..n {}
    #[omp::parallel_for(collapse(2), ordered(1))] //~ must cover at least the loops of `collapse`
    for _ in 0..n {}
    #[omp::parallel_for(ordered, schedule(nonmonotonic: dynamic))] //~ cannot be `nonmonotonic`
    for _ in 0..n {}
    #[omp::parallel(reduction(inscan, +: n))] //~ `inscan` is for a worksharing loop
    {}
    #[omp::parallel(shared(n), firstprivate(n))] //~ `n` is in two data clauses
    {}
}

#[omp::enable]
fn unknown_variables() {
    #[omp::parallel(shared(absent))] //~ there is no variable `absent` here
    omp::flush!(missing); //~ there is no variable `missing` here
}

#[omp::enable]
fn unknown_values(n: usize) {
    #[omp::simd(simdlen(WIDTH))] //~ cannot find value `WIDTH`
    for _ in 0..n {}
}
