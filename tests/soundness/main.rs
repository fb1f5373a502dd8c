//! Mistakes that could race, dangle, hang or give a wrong result, and what each comes to at run time.
//!
//! Those that do not compile are in `ui/sharing`.

mod divergence;
mod lending;
mod names;
mod subscripts;
mod threads;
mod unwinding;
mod user_types;

/// Checks that `code` panics with a message that contains `expected`.
#[track_caller]
fn panics_with<T>(expected: &str, code: impl FnOnce() -> T) {
    let message = omp_tests::panic_message(code);
    assert!(message.contains(expected), "expected `{expected}` in: {message}");
}

/// Runs `test` on teams that meet directly and through the tree, whose barriers differ.
fn on_several_threads(mut test: impl FnMut()) {
    for threads in [2, 5] {
        omp::set_num_threads(threads);
        test();
    }
}
