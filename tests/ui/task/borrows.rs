#[omp::enable]
fn missing_wait() -> u32 {
    let mut result = 0;
    #[omp::task]
    {
        result = 1;
    }
    let doubled = 2 * result; //~ `result`
    omp::taskwait!();
    doubled
}

#[omp::enable]
fn siblings_write(mut harvest: u32) {
    for plot in 0..4 {
        #[omp::task] //~ `harvest`
        {
            harvest += plot;
        }
    }
}

#[omp::enable]
fn never_silently_copied() {
    for _ in 0..4 {
        let mut local = 0;
        #[omp::task]
        {
            local = 1;
        }
        println!("{local}"); //~ `local`
    }
}

#[omp::enable]
fn never_silently_copied_by_a_method() {
    for _ in 0..4 {
        let mut pair = [1, 2];
        #[omp::task]
        pair.rotate_left(1); //~ `pair`
        pair[0] += 1;
        assert_eq!(pair, [2, 1]);
    }
}

#[omp::enable]
fn creator_writes_what_is_read(mut step: u32) {
    #[omp::task]
    println!("{step}");
    step += 1; //~ `step`
    omp::taskwait!();
    println!("{step}");
}

#[omp::enable]
fn cousins(mut ledger: u32) {
    #[omp::task]
    #[omp::task(depend(inout: ledger))]
    {
        ledger += 4;
    }
    #[omp::task] //~ `ledger`
    #[omp::task(depend(inout: ledger))]
    {
        ledger *= 10;
    }
}

#[omp::enable]
fn wrong_type(mut x: u32, a: &mut [u32]) {
    #[omp::task(depend(out: x))]
    {}
    #[omp::task(depend(in: x))]
    {
        x = 1; //~ the task writes `x`, which it may only read
    }
    #[omp::task(depend(in: a[0]), depend(out: a[1]))]
    std::mem::swap(&mut a[0], &mut a[1]); //~ list it as `depend(inout: a[0])`
}

#[omp::enable]
fn not_mutable(x: u32) {
    #[omp::task(depend(out: x))] //~ `x`
    {}
}

#[omp::enable]
fn reference_outlives_its_task(mut x: u32) {
    let mut kept = None;
    #[omp::task(depend(in: x))]
    {
        kept = Some(&x); //~ escapes
    }
    #[omp::task(depend(out: x))]
    {}
    omp::taskwait!();
    drop(kept);
}

#[omp::enable]
fn not_for_threads(shared: std::rc::Rc<u32>) {
    #[omp::task] //~ cannot be shared between threads
    println!("{shared}");
}

#[omp::enable]
fn not_for_readers(mut cells: Vec<std::cell::Cell<u32>>) {
    #[omp::task(depend(out: cells[0]))]
    cells[0].set(1);
    #[omp::task(depend(in: cells[0]))] //~ cannot be shared between threads
    cells[0].set(2);
}

#[omp::enable]
fn no_elements(queue: &mut std::collections::VecDeque<u32>) {
    #[omp::task(depend(out: queue[0]))] //~ a dependence cannot name an element of `VecDeque<u32>`
    {}
}
