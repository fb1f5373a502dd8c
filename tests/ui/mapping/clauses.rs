#[omp::enable]
pub fn map_types(a: &mut [u8]) {
    #[omp::target(map(delete: a))] //~ `a` cannot be mapped `delete` by `target`
    a.fill(0);
    omp::target_enter_data!(map(from: a)); //~ which takes `to` or `alloc`
    omp::target_exit_data!(map(to: a)); //~ which takes `from`, `release` or `delete`
    omp::target_update!(to(a), from(a)); //~ `a` is in both `to` and `from`
    omp::target_enter_data!(map(to: a[0:4:2])); //~ only `target_update!` takes strides
}

#[omp::enable]
pub fn missing_clauses() {
    omp::target_update!(device(0)); //~ needs a `to` or a `from` clause
    omp::target_exit_data!(); //~ needs a `map` clause
    #[omp::target_data] //~ needs a `map`
    {}
}

#[omp::enable]
pub fn conflicts(a: &mut [u8], x: u8) {
    #[omp::target(map(to: a[..2]), map(from: a[4..]))] //~ is a second section of `a`
    a.swap(0, 4);
    #[omp::target(map(to: x), firstprivate(x))] //~ `x` is in `firstprivate` and in another clause
    a.fill(x);
    #[omp::target(private(a[0]))] //~ takes a local variable or a field, not `a[0]`
    {}
    #[omp::target(defaultmap(to), defaultmap(from: scalar))] //~ an earlier `defaultmap` covers the same variables
    {}
    #[omp::target(defaultmap(none), map(a))]
    a.fill(x); //~ requires a clause for `x`
    #[omp::target(device(ancestor: 1))] //~ cannot offload back to the host
    {}
    #[omp::target(uses_allocators(mine))] //~ only the predefined allocators
    {}
}

#[omp::enable]
pub fn exits(text: &[u8]) -> Option<u8> {
    #[omp::target]
    {
        text.first()?; //~ `?` cannot leave `target`
    }
    #[omp::target_teams_loop]
    for i in 0..text.len() {
        return Some(text[i]); //~ `return` cannot leave `target_teams_loop`
    }
    None
}

#[omp::enable]
pub fn closures(y: &mut [i32]) {
    let mut k = 1;
    let moved = move |x: i32| x * k; //~ `k` may have changed since the closure moved it
    k += 1;
    #[omp::target]
    y.fill(moved(k));

    let borrowed = |x: i32| x * k; //~ `k` is another variable by the time of the region
    let k = 5;
    #[omp::target]
    y.fill(borrowed(k));
}

#[omp::enable]
pub fn whole_array_in_each_iteration(y: &mut [u8]) {
    #[omp::parallel_for]
    for part in 0..2 {
        #[omp::target_teams_loop]
        for i in 0..4 {
            y[part * 4 + i] = 1; //~ `map(tofrom: y[lo..hi])`
        }
    }
}
