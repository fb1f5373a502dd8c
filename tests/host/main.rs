//! The host constructs, and the rights that let their threads write.

#![expect(clippy::needless_range_loop, reason = "these are loops as C and Fortran programs have them")]

mod aliases;
mod balance;
mod blocks;
mod borders;
mod bounds;
mod cancel;
mod collapse;
mod components;
mod critical;
mod disjoint;
mod exits;
mod fast_paths;
mod fields;
mod formulas;
mod idioms;
mod iterators;
mod lanes;
mod namesakes;
mod ordered;
mod orphans;
mod placement;
mod private;
mod reductions;
mod regions;
mod scan;
mod schedules;
mod sections;
mod simd;
mod single;
mod solvers;
mod sweeps;
mod teams;
mod tiles;
mod windows;

/// `[f(0), f(1), .., f(len - 1)]`.
fn table<T>(len: usize, f: impl FnMut(usize) -> T) -> Vec<T> {
    (0..len).map(f).collect()
}

/// Checks that `code` panics with a message that holds `text`.
#[track_caller]
fn assert_panics<T>(text: &str, code: impl FnOnce() -> T) {
    let message = omp_tests::panic_message(code);
    assert!(message.contains(text), "{message:?} lacks {text:?}");
}
