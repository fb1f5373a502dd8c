#[omp::enable]
async fn in_async_function() {
    #[omp::task] //~ `task` cannot be used in `async` code
    {}
}

#[omp::enable]
fn in_async_block() -> impl Future {
    async {
        #[omp::taskgroup] //~ `taskgroup` cannot be used in `async` code
        {}
    }
}

#[omp::enable]
fn ways_out(values: &[Option<u32>]) -> Option<u32> {
    for value in values {
        #[omp::task]
        if (*value)? > 0 { //~ `?` cannot leave a `task`
            continue; //~ `continue` cannot leave a `task`
        }
    }
    #[omp::task] //~ `task` has no value
    let value = 1;
    Some(value)
}

#[omp::enable]
fn waits(x: u32) {
    omp::taskwait!(depend(mutexinoutset: x)); //~ `mutexinoutset`
    omp::taskwait!(nowait); //~ needs a `depend` clause
}

#[omp::enable]
fn unlisted(x: u32, y: u32) {
    #[omp::task(default(none), shared(x))]
    println!("{}", x + y); //~ `default(none)` needs `y` in a clause
}

#[omp::enable]
fn cancelled_from_a_closure() {
    #[omp::task]
    (0..3).for_each(|_| omp::cancel!(taskgroup)); //~ must be directly in a `task` or `taskloop`
}

#[omp::enable]
fn objects(x: u32, flag: bool) {
    let object = omp::depobj!(depend(in: x));
    if flag {
        omp::depobj!(object, update(out)); //~ change `object` where it is declared
    }
    let x = x + 1;
    #[omp::task(depend(depobj: object))] //~ another `x` hides here
    {}
    omp::depobj!(object, destroy);
    omp::taskwait!(depend(depobj: object)); //~ `object` is no dependence object here
}

#[omp::enable]
fn reductions(mut sum: u32, mut list: Vec<u32>) {
    #[omp::taskgroup(task_reduction(+: sum))]
    #[omp::task(in_reduction(*: sum))] //~ `sum` is already being reduced with another operator
    {}
    #[omp::task(in_reduction(append: list))] //~ tasks have no order to `append` in
    list.push(1);
}

#[omp::enable]
fn hidden_subscript(a: &[u32], k: usize) {
    #[omp::task(firstprivate(a[k]))]
    for k in 0..2 {
        println!("{}", a[k]); //~ `k` is not the variable of `a[k]` in the clause
    }
}
