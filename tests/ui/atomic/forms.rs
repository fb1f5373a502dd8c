#[omp::enable]
fn not_a_form(mut x: u32, mut v: u32) -> u32 {
    #[omp::atomic] //~ `atomic` takes `x += e`
    println!("{x}");
    #[omp::atomic] //~ say `atomic(write)` for `x = e`, or `atomic(read)` for `v = x`
    v = x;
    #[omp::atomic(write)] //~ where `e` does not use `x`
    x = x + v;
    #[omp::atomic(capture)] //~ `atomic` takes `x += e`
    {
        x += 1;
        v += 1;
    }
    #[omp::atomic(capture)]
    {
        v = x;
        x = v + 1; //~ cannot use what it captures
    }
    #[omp::atomic(compare)]
    if v > 0 { //~ must compare its target
        x = 1;
    }
    x
}

#[omp::enable]
fn bad_clauses(mut x: u32) -> u32 {
    #[omp::atomic(read, release)] //~ an atomic read cannot have this order; use `acquire`
    let v = x;
    #[omp::atomic(write, acquire)] //~ an atomic write cannot have this order; use `release`
    x = v;
    #[omp::atomic(seq_cst, relaxed)] //~ takes one memory order
    x += 1;
    #[omp::atomic(read, capture)] //~ `capture` cannot go with `read`
    let w = x;
    #[omp::atomic(compare, fail(release))] //~ a comparison that fails cannot have this order
    if x == w {
        x = 1;
    }
    x
}
