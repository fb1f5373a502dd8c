//! Data that threads cannot share, and containers that could alias.

use std::cell::{Cell, LazyCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

#[omp::enable]
fn not_sync(hits: Cell<u32>) {
    #[omp::parallel_for]
    for _ in 0..8 {
        hits.set(1); //~ `hits` is shared between threads, but `Cell<u32>` is not `Sync`
    }
}

#[omp::enable]
fn not_send(names: &mut [Rc<str>]) {
    #[omp::parallel_for]
    for i in 0..8 {
        names[i] = Rc::from(""); //~ `names` is written by other threads, but `[Rc<str>]` is not `Send`
        //~^ `Rc<str>: Send`
    }
}

#[omp::enable]
fn deref_that_writes(mut table: LazyCell<Vec<AtomicU32>>) {
    #[omp::parallel]
    {
        #[omp::for_loop]
        for i in 0..8 {
            table[i].fetch_add(1, Ordering::Relaxed); //~ cannot be indexed
            //~^ cannot be shared between threads safely
        }
    }
}

#[omp::enable]
fn index_of_another_crate(queue: &mut VecDeque<u32>) {
    #[omp::parallel_for]
    for i in 0..8 {
        queue[i] = 1; //~ iterations cannot own parts of a `VecDeque<u32>`
    }
}
