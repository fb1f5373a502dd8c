//! Borrows that would outlast their right.

#[omp::enable]
fn atomic_on_a_detached_thread() {
    let mut count = 0;
    #[omp::parallel_for]
    for _ in 0..8 {
        std::thread::spawn(move || {
            #[omp::atomic]
            count += 1; //~ `count`
        });
    }
}

#[omp::enable]
fn element_kept_from_an_iteration<'a>(a: &'a mut [u32], kept: &mut Vec<&'a mut u32>) {
    #[omp::parallel_for]
    for i in 0..8 {
        #[omp::critical]
        kept.push(&mut a[i]); //~ lifetime
    }
}

#[omp::enable]
fn borrow_out_of_critical(mut total: u32) {
    #[omp::parallel_for]
    for _ in 0..8 {
        let kept = #[omp::critical]
        {
            &mut total //~ dropped while borrowed
        };
        *kept += 1;
    }
}

#[omp::enable]
fn borrow_of_a_private_out_of_single() {
    #[omp::parallel]
    {
        let mine = 1;
        let theirs = #[omp::single]
        {
            &mine //~ `mine`
        };
        println!("{theirs}");
    }
}

#[omp::enable]
fn borrow_past_source(a: &mut [u32]) {
    #[omp::parallel_for(ordered(1))]
    for i in 1..8 {
        omp::doacross!(sink: i - 1);
        let mine = &mut a[i]; //~ more than once
        omp::doacross!(source);
        *mine = 1;
    }
}

#[omp::enable]
fn return_hidden_in_a_macro() {
    macro_rules! give_up {
        () => {
            return //~ `return;`
        };
    }
    #[omp::parallel]
    {
        give_up!();
    }
}

#[omp::enable]
async fn await_behind_a_macro() {
    macro_rules! pause {
        () => {
            std::future::ready(()).await
        };
    }
    #[omp::critical] //~ could hide an `.await`
    {
        pause!();
    }
}
