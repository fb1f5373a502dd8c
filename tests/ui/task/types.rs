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
    #[omp::task]
    println!("{shared}"); //~ `shared` is shared between threads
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
