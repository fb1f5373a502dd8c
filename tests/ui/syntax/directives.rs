// One build reports every bad directive.
#[omp::enable]
fn misspelt(a: &mut [u32]) {
    #[omp::paralel_for] //~ unknown directive `paralel_for`; did you mean `parallel_for`?
    for x in a.iter_mut() {
        *x += 1;
    }
    #[omp::PARALLEL] //~ did you mean `parallel`?
    {}
    #[omp::parallel_do] //~ did you mean `parallel_for`?
    for _ in 0..1 {}
    #[omp::parallel_single] //~ OpenMP has no combined directive `parallel_single`
    {}
    #[omp::parallel(for)] //~ write `parallel_for`
    for _ in 0..1 {}
    #[omp(parallel for)] //~ `#[omp::directive(parallel for ..)]`
    for _ in 0..1 {}
    #[omp::directive(declare simd)] //~ OpenMP's `declare_simd` directive is not supported; mark the function `#[inline]`
    {}
    #[omp::directive()] //~ expected a directive
    {}
    omp::barier!(); //~ did you mean `barrier`?
}

#[omp::enable]
fn misplaced(mut n: u32) -> u32 {
    #[omp::parallel_for] //~ must sit directly on a `for` loop
    while n > 0 {
        n -= 1;
    }
    #[omp::barrier] //~ write `omp::barrier!(..);`
    {}
    omp::critical!(); //~ write `#[omp::critical]`
    #[omp::threadprivate] //~ goes on an item
    let x = 1;
    #[omp::single] //~ needs a `let` that has a value
    let y;
    y = x;
    y
}

#[omp::enable]
fn the_rest_of_the_function_is_still_checked() -> u32 {
    #[omp::parallel(num_thread(2))] //~ did you mean `num_threads`?
    {
        let _: u32 = "one"; //~ mismatched types
    }
    1
}

#[omp::enable]
fn routines_of_c() {
    println!("{}", omp_get_thread_num()); //~ `omp_get_thread_num` is the name in C; write `omp::thread_num`
    omp_set_num_threads(4); //~ write `omp::set_num_threads`
    let _ = omp::get_wtime(); //~ write `omp::wtime`
    omp_set_lock(&mut 0); //~ use `omp::Lock`
}

#[omp::enable]
fn one_mistake_draws_one_error(mut count: u32) -> u32 {
    #[omp::parallel]
    {
        #[omp::atomc] //~ did you mean `atomic`?
        count += 1;
        #[omp::sectons] //~ did you mean `sections`?
        {
            #[omp::section]
            omp::taskwiat!(); //~ did you mean `taskwait`?
        }
    }
    count
}
