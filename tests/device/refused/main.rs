//! Regions that no device can run. `.ci/devices` builds this, and looks for the text of each `expect:` in the errors.

use std::sync::atomic::{AtomicU32, Ordering};

static CALLS: AtomicU32 = AtomicU32::new(0);

fn digits(n: u32) -> usize {
    n.to_string().len() + boxed(n).len()
}

fn boxed(n: u32) -> Vec<u8> {
    vec![0; n as usize]
}

fn clock() -> u32 {
    std::process::id()
}

#[omp::enable]
fn main() {
    let n = std::env::args().count() as u32;

    // expect: uses the heap
    // expect: --> src/main.rs:26
    // expect: reaches `refused::digits`
    #[omp::target]
    {
        std::hint::black_box(digits(n));
    }

    // expect: calls `std::process::id`, which needs an operating system
    // expect: reaches `refused::clock`
    #[omp::target]
    {
        println!("{}", clock());
    }

    // expect: uses the static `refused::CALLS`
    #[omp::target]
    {
        CALLS.fetch_add(n, Ordering::Relaxed);
    }

    // expect: has inline assembly "nop"
    #[omp::target]
    {
        // SAFETY: it does nothing.
        unsafe { std::arch::asm!("nop") };
    }

    // expect: a GPU has room for 49152
    #[omp::target]
    {
        let mut large = [0u32; 20_000];
        #[omp::parallel_for]
        for i in 0..20_000 {
            large[i] = n;
        }
        println!("{}", large[n as usize]);
    }
}
