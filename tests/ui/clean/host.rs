#![forbid(unsafe_code)]

#[omp::threadprivate]
static CALLS: usize = 0;

#[omp::enable]
fn loops(x: &[f64], y: &mut [f64], perm: &[usize], n: usize) -> Result<f64, std::num::TryFromIntError> {
    let (mut sum, mut last, mut hits, scale) = (0.0, 0, Vec::new(), 2.0);
    #[omp::parallel_for(reduction(+: sum), reduction(append: hits), lastprivate(last), firstprivate(scale), if(n > 9))]
    for i in 0..n {
        y[i] = scale * x[i];
        sum += f64::from(u32::try_from(i)?);
        hits.push(i);
        last = i;
    }
    #[omp::parallel_for_simd(collapse(2), schedule(static, 4))]
    for i in 0..n {
        for column in 0..n {
            y[i * n + column] += x[column];
        }
    }
    #[omp::parallel_for(disjoint(y[perm[i]]))]
    for i in 0..n {
        y[perm[i]] = x[i];
    }
    #[omp::parallel_for(schedule(dynamic))]
    for (to, from) in y.iter_mut().zip(x) {
        *to += from;
    }
    #[omp::simd(reduction(max: sum))]
    for value in x {
        sum = f64::max(sum, *value);
    }
    println!("{last} {hits:?}");
    Ok(sum)
}

#[omp::enable]
fn orphan(a: &mut omp::Shared<[usize]>) {
    #[omp::for_loop(nowait)]
    for i in 0..a.len() {
        a[i] += i;
    }
}

#[omp::enable]
fn region(n: usize) -> (Vec<usize>, Vec<usize>, [u32; 2]) {
    let (mut a, mut log, mut counts) = (vec![0; n], Vec::new(), [0u32; 2]);
    #[omp::parallel(num_threads(2), copyin(CALLS))]
    {
        CALLS += 1;
        orphan(&mut a);
        omp::barrier!();
        let first = #[omp::single] { a[0] };
        #[omp::critical(log)]
        log.push(first);
        #[omp::atomic]
        counts[first % 2] += 1;
        omp::barrier!();
        #[omp::masked]
        log.clear();
        omp::barrier!();
        #[omp::for_loop(ordered)]
        for i in 0..n {
            #[omp::ordered]
            log.push(i);
        }
        #[omp::sections]
        {
            #[omp::section]
            a.reverse();
            #[omp::section]
            log.reverse();
        }
        omp::cancel!(parallel, if(first > n));
    }
    (a, log, counts)
}

#[omp::enable]
fn wavefront(a: &mut [[u32; 8]; 8], sums: &mut [u32; 8]) {
    #[omp::parallel_for(ordered(2))]
    for i in 1..8 {
        for j in 1..8 {
            omp::doacross!(sink: i - 1, j);
            a[i][j] += a[i - 1][j];
            omp::doacross!(source);
        }
    }
    let mut sum = 0;
    #[omp::parallel_for(reduction(inscan, +: sum))]
    for i in 0..8 {
        sum += a[i][i];
        omp::scan!(inclusive(sum));
        sums[i] = sum;
    }
}

#[omp::enable]
fn atomics(x: &mut u64, y: &mut f32, step: u64) -> u64 {
    #[omp::parallel]
    {
        #[omp::atomic]
        *y = y.max(1.0) * 2.0;
    }
    let seen;
    #[omp::atomic(compare, capture)]
    {
        seen = *x;
        if *x < step {
            *x = step;
        }
    }
    #[omp::atomic(capture)]
    let old = std::mem::replace(x, seen);
    #[omp::atomic(read)]
    let new = *x;
    old + new
}

#[omp::enable]
fn short_names(a: f64, x: &[f64], b: f64, y: &mut [f64]) {
    #[omp::parallel_for]
    for i in 0..y.len() {
        y[i] = a * x[i] + b * y[i];
    }
}

#[omp::enable]
pub fn pulls(n: usize, x: &[f64], pulls: &mut [f64]) {
    let at = |i, j| i * n + j;
    #[omp::parallel_for]
    for i in 0..n {
        let mut pull = 0.0;
        for j in 0..n {
            if i == j {
                continue;
            }
            pull += x[i] / x[at(i, j)];
        }
        pulls[at(i, 0)] = pull;
    }
}
