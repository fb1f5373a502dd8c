#[omp::enable]
fn the_whole_team_must_reach_it(n: usize) {
    #[omp::parallel]
    {
        #[omp::for_loop]
        for _ in 0..n {
            omp::barrier!(); //~ `barrier` cannot be inside `for_loop`: every thread of the team must reach it
            #[omp::for_loop] //~ `for_loop` cannot be inside `for_loop`
            for _ in 0..n {}
            #[omp::masked] //~ the chosen thread might not be the one that runs it
            {}
        }
        #[omp::critical]
        #[omp::single] //~ `single` cannot be inside `critical`
        {}
    }
}

#[omp::enable]
fn deadlock() {
    #[omp::critical(log)]
    #[omp::critical(other)]
    #[omp::critical(log)] //~ it would wait for itself
    {}
}

#[omp::enable]
fn wrong_level(n: usize) {
    #[omp::simd]
    for _ in 0..n {
        #[omp::critical] //~ `critical` cannot be inside `simd`
        {}
    }
    #[omp::parallel]
    #[omp::teams] //~ a league starts only in `target` or in serial code
    {}
    #[omp::teams]
    #[omp::for_loop] //~ it needs a `parallel` between the two
    for _ in 0..n {}
    #[omp::target]
    #[omp::target] //~ a device cannot offload in its turn
    {}
}

#[omp::enable]
fn without_its_parent(n: usize) {
    #[omp::section] //~ must be directly inside `sections`
    {}
    #[omp::parallel]
    #[omp::distribute] //~ must be directly inside `teams`
    for _ in 0..n {}
    #[omp::parallel_for]
    for _ in 0..n {
        #[omp::ordered] //~ a loop that has `ordered`
        {}
        omp::doacross!(source); //~ a loop that has `ordered(n)`
        omp::scan!(inclusive(n)); //~ `reduction(inscan, ..)`
        omp::cancel!(parallel); //~ directly inside the construct that it names
    }
}
