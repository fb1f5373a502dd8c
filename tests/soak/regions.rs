//! The kinds of region. Each checks its own result, and calls [`Case::visit`] on every index below `len`.
#![allow(clippy::needless_range_loop)]

#[derive(Debug)]
pub struct Case {
    pub len: usize,
    pub chunk: usize,
    pub panic_at: Option<usize>,
}

/// The payload of a panic that was put in on purpose.
pub struct Injected;

impl Case {
    /// Gives `index` back, unless it is the one to panic at.
    fn visit(&self, index: usize) -> usize {
        if self.panic_at == Some(index) {
            std::panic::resume_unwind(Box::new(Injected));
        }
        index
    }

    fn sum(&self) -> usize {
        (0..self.len).sum()
    }
}

type Region = fn(&Case);

pub const REGIONS: [(&str, Region); 12] = [
    ("static_loop", static_loop),
    ("dynamic_append", dynamic_append),
    ("phases", phases),
    ("nowait_loops", nowait_loops),
    ("exclusion", exclusion),
    ("ordered", ordered),
    ("early_return", early_return),
    ("cancelled_loop", cancelled_loop),
    ("cancelled_region", cancelled_region),
    ("nested", nested),
    ("task_tree", task_tree),
    ("task_chain", task_chain),
];

#[omp::enable]
fn static_loop(case: &Case) {
    let (mut a, mut sum) = (vec![0; case.len], 0);
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..case.len {
        a[i] = case.visit(i);
        sum += i;
    }
    assert!(a.into_iter().eq(0..case.len) && sum == case.sum());
}

#[omp::enable]
fn dynamic_append(case: &Case) {
    let mut boxes = Vec::new();
    #[omp::parallel_for(schedule(dynamic, case.chunk), reduction(append: boxes))]
    for i in 0..case.len {
        boxes.push(Box::new(case.visit(i)));
    }
    assert!(boxes.into_iter().map(|value| *value).eq(0..case.len));
}

#[omp::enable]
fn phases(case: &Case) {
    let (mut a, mut total) = (vec![0; case.len], 0);
    #[omp::parallel]
    {
        #[omp::for_loop(schedule(guided))]
        for i in 0..case.len {
            a[i] = case.visit(i);
        }
        let name = #[omp::single]
        {
            a.reverse();
            a[0].to_string()
        };
        #[omp::for_loop(reduction(+: total))]
        for i in 0..case.len {
            total += a[i];
        }
        assert_eq!((name, total), ((case.len - 1).to_string(), case.sum()));
    }
}

#[omp::enable]
fn nowait_loops(case: &Case) {
    let (mut a, mut b) = (vec![0; case.len], vec![0; case.len]);
    #[omp::parallel]
    {
        #[omp::for_loop(schedule(dynamic, case.chunk), nowait)]
        for i in 0..case.len {
            a[i] = case.visit(i);
        }
        #[omp::for_loop(schedule(static, case.chunk), nowait)]
        for i in 0..case.len {
            b[i] = a[case.len - 1 - i];
        }
    }
    assert!(b.into_iter().rev().eq(0..case.len));
}

#[omp::enable]
fn exclusion(case: &Case) {
    let (mut seen, mut sum) = (Vec::new(), 0usize);
    #[omp::parallel_for]
    for i in 0..case.len {
        #[omp::critical]
        seen.push(case.visit(i));
        #[omp::atomic]
        sum += i;
    }
    seen.sort_unstable();
    assert!(seen.into_iter().eq(0..case.len) && sum == case.sum());
}

#[omp::enable]
fn ordered(case: &Case) {
    let mut seen = Vec::new();
    #[omp::parallel_for(ordered, schedule(dynamic, 4 * case.chunk))]
    for i in 0..case.len {
        let value = case.visit(i);
        #[omp::ordered]
        seen.push(value);
    }
    assert!(seen.into_iter().eq(0..case.len));
}

fn early_return(case: &Case) {
    #[omp::parallel_for(schedule(static, case.chunk))]
    fn first_past(case: &Case, bound: usize) -> Option<Box<usize>> {
        for i in 0..2 * bound {
            if case.visit(i) >= bound {
                return Some(Box::new(i));
            }
        }
        None
    }
    assert_eq!(first_past(case, case.len), Some(Box::new(case.len)));
}

#[omp::enable]
fn cancelled_loop(case: &Case) {
    let mut finished = 0;
    #[omp::parallel(reduction(+: finished))]
    {
        #[omp::for_loop(schedule(dynamic, case.chunk))]
        for i in 0..case.len {
            omp::cancel!(for, if(i == case.len / 2));
            omp::cancellation_point!(for);
        }
        #[omp::for_loop]
        for i in 0..case.len {
            finished += case.visit(i);
        }
    }
    assert_eq!(finished, case.sum());
}

#[omp::enable]
fn cancelled_region(case: &Case) {
    let token = std::sync::Arc::new(());
    #[omp::parallel(firstprivate(token))]
    {
        if omp::thread_num() == case.chunk % omp::num_threads() {
            (0..case.len).for_each(|i| _ = case.visit(i));
            omp::cancel!(parallel);
        }
        omp::barrier!();
        panic!("{token:?} passed the barrier of a cancelled region");
    }
    assert_eq!(std::sync::Arc::strong_count(&token), 1);
}

#[omp::enable]
fn nested(case: &Case) {
    let mut sum = 0;
    #[omp::parallel_for(num_threads(omp::max_threads().min(4)), reduction(+: sum))]
    for part in 0..4 {
        #[omp::parallel_for(num_threads(2), reduction(+: sum))]
        for i in (part..case.len).step_by(4) {
            sum += case.visit(i);
        }
    }
    assert_eq!(sum, case.sum());
}

#[omp::enable]
fn task_tree(case: &Case) {
    fn sum(case: &Case, from: usize, to: usize) -> usize {
        if to - from == 1 {
            return case.visit(from);
        }
        let (middle, mut low, mut high) = (from.midpoint(to), 0, 0);
        #[omp::task]
        {
            low = sum(case, from, middle);
        }
        #[omp::task]
        {
            high = sum(case, middle, to);
        }
        omp::taskwait!();
        low + high
    }
    #[omp::parallel]
    #[omp::single]
    assert_eq!(sum(case, 0, case.len), case.sum());
}

#[omp::enable]
fn task_chain(case: &Case) {
    let mut chains = vec![Vec::new(); case.chunk];
    #[omp::parallel]
    #[omp::single]
    for i in 0..case.len {
        let chain = i % case.chunk;
        #[omp::task(depend(inout: chains[chain]))]
        chains[chain].push(case.visit(i));
    }
    for (first, chain) in chains.into_iter().enumerate() {
        assert!(chain.into_iter().eq((first..case.len).step_by(case.chunk)));
    }
}
