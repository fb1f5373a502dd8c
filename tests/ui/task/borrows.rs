#[omp::enable]
fn missing_wait() -> u32 {
    let mut result = 0;
    #[omp::task]
    {
        result = 1;
    }
    let doubled = 2 * result; //~ a task may still be writing `result`; add `omp::taskwait!();`
    omp::taskwait!();
    doubled
}

#[omp::enable]
fn siblings_write(mut harvest: u32) {
    for plot in 0..4 {
        #[omp::task]
        {
            harvest += plot; //~ the tasks of this loop all write `harvest`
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
fn creator_writes_what_is_read(mut step: u32) {
    #[omp::task]
    println!("{step}");
    step += 1; //~ a task may still be reading `step`; give it `firstprivate(step)`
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
    #[omp::task]
    #[omp::task(depend(inout: ledger))]
    {
        ledger *= 10; //~ two tasks use `ledger`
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
fn in_a_region(a: &mut [usize]) {
    #[omp::parallel]
    #[omp::single]
    for i in 0..4 {
        #[omp::task]
        {
            a[i] = i; //~ order them with `depend(inout: a[i])`
        }
    }
}

#[omp::enable]
fn never_at_the_same_time(mut x: u32, mut y: u32, mut text: String, flag: bool) {
    if flag {
        #[omp::task]
        {
            x = 1;
        }
    } else {
        x = 2;
    }
    for i in 0..4 {
        if i == 2 {
            #[omp::task]
            {
                y = i;
            }
            break;
        }
    }
    #[omp::task]
    drop(text);
    text = String::new();
    omp::taskwait!();
    println!("{x} {y} {text}");
}
