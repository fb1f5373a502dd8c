//! What runs inside a target region. Each test runs on every GPU, on the emulated device and on the host.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

mod code;
mod driver;
mod entries;
mod gathers;
mod loops;
mod panics;
mod reductions;
mod serial;
mod sharing;
mod teams;

use std::process::Output;

/// Runs `test` with each device as the default, and the host last, in a child process whose output the parent gets.
#[track_caller]
fn everywhere(test: impl Fn()) -> Option<Output> {
    omp_tests::with_env(&[("OMP_EMULATED_DEVICES", "1"), ("OMP_TARGET_OFFLOAD", "mandatory")], || {
        for device in 0..=omp::num_devices() {
            omp::set_default_device(device);
            eprintln!("on device {device} of {}", omp::num_devices());
            test();
        }
    })
}

fn is_on_device() -> bool {
    omp::default_device() != omp::initial_device()
}

#[track_caller]
fn assert_panics<T>(parts: &[&str], code: impl FnOnce() -> T) {
    let message = omp_tests::panic_message(code);
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
