#![forbid(unsafe_code)]

fn add(from: &[f64], to: &mut [f64]) {
    to[0] += from[0];
}

#[omp::enable]
fn fib(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (mut a, mut b) = (0, 0);
    #[omp::task(if(n > 10), final(n < 5))]
    {
        a = fib(n - 1);
    }
    #[omp::task]
    {
        b = fib(n - 2);
    }
    omp::taskwait!();
    a + b
}

#[omp::enable]
fn graph(tiles: &mut [Vec<f64>], line: &mut [f64], label: &String) -> usize {
    let mut count = 0;
    for i in 1..tiles.len() {
        #[omp::task(depend(in: tiles[i - 1]), depend(inout: tiles[i]), priority(1), firstprivate(label))]
        add(&tiles[i - 1], &mut tiles[i]);
        #[omp::task(depend(iterator(k = 0..i), in: line[k]), depend(out: line[i]))]
        {
            line[i] = line[i - 1] + 1.0;
            #[omp::atomic]
            {
                count += label.capacity();
            }
        }
        omp::taskwait!(depend(in: line[0]));
    }
    #[omp::taskgroup]
    {
        let event;
        #[omp::task(detach(event))]
        event.fulfill();
    }
    omp::taskwait!();
    count
}
