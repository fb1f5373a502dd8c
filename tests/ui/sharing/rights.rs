//! Writes that have no right.

#[omp::enable]
fn forgotten_reduction(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    #[omp::parallel_for]
    for i in 0..x.len() {
        sum += x[i]; //~ `sum` is shared, and several threads would write it at once; add a reduction such as `reduction(+: sum)`
    }
    sum
}

#[omp::enable]
fn push_without_a_guard(out: &mut Vec<u32>) {
    #[omp::parallel_for]
    for i in 0..8 {
        out.push(i); //~ add `reduction(append: out)`
    }
}

#[omp::enable]
fn recurrence(a: &mut [f64]) {
    #[omp::parallel_for]
    for i in 1..a.len() {
        a[i] = a[i - 1]; //~ `a` carries a dependence from one iteration to the next
    }
}

#[omp::enable]
fn scatter(a: &mut [usize], to: &[usize]) {
    #[omp::parallel_for]
    for i in 0..to.len() {
        a[to[i]] = i; //~ add `disjoint(a)`
    }
}

#[omp::enable]
fn atomic_and_plain(mut hits: u32) {
    #[omp::parallel_for]
    for _ in 0..8 {
        #[omp::atomic]
        hits += 1;
        assert!(hits > 0); //~ `hits` is used both atomically and plainly
    }
}

#[omp::enable]
fn two_critical_names(mut hits: u32) {
    #[omp::parallel_for]
    for _ in 0..8 {
        #[omp::critical(up)]
        {
            hits += 1;
        }
        #[omp::critical(down)]
        {
            hits -= 1; //~ `hits` is written under `critical(up)`
        }
    }
}

#[omp::enable]
fn write_by_thread_zero(mut done: bool) {
    #[omp::parallel]
    {
        if omp::thread_num() == 0 {
            done = true; //~ `#[omp::masked]`
        }
    }
}

#[omp::enable]
fn early_break(x: &[u32]) {
    #[omp::parallel_for]
    for i in 0..x.len() {
        if x[i] == 0 {
            break; //~ `break` cannot leave `parallel_for`; to stop early, use `omp::cancel!(for)`
        }
    }
}

struct Solver {
    u: Vec<f64>,
    step: f64,
}

#[omp::enable]
impl Solver {
    fn source(&self) -> f64 {
        self.step
    }

    fn advance(&mut self) {
        #[omp::parallel_for]
        for i in 0..self.u.len() {
            self.u[i] = self.source(); //~ borrow the fields first
        }
    }
}

#[omp::enable]
fn running_total_between_collapsed_loops(a: &mut [[u32; 4]; 4]) {
    #[omp::parallel_for(collapse(2))]
    for i in 0..4 {
        let mut total = 0; //~ `total` would start afresh in every iteration of the inner loop
        for j in 0..4 {
            total += a[i][j];
            a[i][j] = total;
        }
    }
}
