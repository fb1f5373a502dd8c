//! A second way to a place that has a right.

#[omp::enable]
fn read_through_a_macro(a: &mut [u32]) {
    macro_rules! before {
        ($i:expr) => {
            a[$i - 1]
        };
    }
    #[omp::parallel_for] //~ `*a`
    for i in 1..a.len() {
        a[i] = before!(i);
    }
}

#[omp::enable]
fn read_through_a_macro_beside_critical(mut list: Vec<usize>) {
    macro_rules! first {
        () => {
            list[0]
        };
    }
    #[omp::parallel_for] //~ `list`
    for i in 0..8 {
        let value = first!() + i;
        #[omp::critical]
        list.push(value);
    }
}

struct Field {
    u: Vec<u32>,
}

struct Solver {
    field: Box<Field>,
}

#[omp::enable] //~ `field.u`
fn two_spellings(mut field: Box<Field>) {
    #[omp::parallel_for]
    for i in 1..8 {
        field.u[i] = (*field).u[i - 1];
    }
}

#[omp::enable]
fn two_spellings_of_a_shared_parameter(solver: &mut omp::Shared<Solver>) {
    #[omp::for_loop]
    for i in 1..8 {
        solver.field.u[i] = (*solver.field).u[i - 1]; //~ field.u`
    }
}

#[omp::enable]
fn borrowed_before(a: &mut [u32]) {
    let old = &*a;
    #[omp::parallel_for]
    for i in 1..8 {
        a[i] = old[i - 1]; //~ `*a`
    }
}

#[omp::enable]
fn reduction_of_a_shadowed_element(totals: &mut [u32], k: usize) {
    #[omp::parallel_for(reduction(+: totals[k]))]
    for _ in 0..8 {
        for k in 0..2 {
            totals[k] += 1; //~ `k` is another variable
        }
    }
}
