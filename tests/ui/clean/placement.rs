// Everywhere that a directive may be written.
#![forbid(unsafe_code)]

use omp::{atomic, taskyield};

#[omp::enable]
mod whole_module {
    trait Counter {
        fn declared(&self);

        fn provided(&self, count: &mut u32) {
            #[omp::atomic]
            *count += 1;
        }
    }

    impl Counter for u8 {
        #[omp::enable]
        fn declared(&self) {
            fn nested(count: &mut u32) {
                #[omp::atomic]
                *count += 1;
            }
            nested(&mut 0);
        }
    }
}

#[omp::enable]
fn imported(count: &mut u32) {
    use omp::critical;
    #[atomic]
    *count += 1;
    #[critical]
    taskyield!();
}

#[omp::enable]
fn in_expressions(count: &mut u32, choice: Option<u32>) -> u32 {
    println!("{}", #[omp::critical] { *count });
    match choice {
        Some(step) => #[omp::atomic] *count += step,
        None => omp::flush!(),
    }
    #[omp::critical]
    println!("{count}");
    #[omp::critical]
    { *count }
}

#[omp::enable]
fn conditional(a: &mut [usize]) {
    #[cfg_attr(all(), omp::parallel_for)]
    for x in a.iter_mut() {
        *x += 1;
        #[cfg(any())]
        #[omp::critical]
        absent.push(*x);
    }
    #[cfg_attr(any(), omp::no_such_directive)]
    for x in a {
        *x += 1;
    }
}

macro_rules! generate {
    ($name:ident, $depth:literal, $body:expr) => {
        #[omp::enable]
        fn $name() {
            #[omp::parallel_for(collapse($depth))]
            for _ in 0..4 {
                $body;
            }
        }
    };
}

generate!(generated, 1, println!());
