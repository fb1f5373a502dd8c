//! How data gets to a device and back. Each test runs on every GPU and on two emulated devices, and most on the host.
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop)]

mod captures;
mod clauses;
mod deep;
mod idioms;
mod league;
mod loops;
mod memory;
mod model;
mod regions;
mod requires;
mod resident;
mod sections;
mod statics;
mod tasks;
mod threads;
mod transfers;

const DEVICES: [(&str, &str); 2] = [("OMP_EMULATED_DEVICES", "2"), ("OMP_TARGET_OFFLOAD", "mandatory")];

/// Runs `test` with each device as the default. It may rely on the device having memory of its own.
#[track_caller]
fn on_each_device(test: impl Fn()) {
    omp_tests::with_env(&DEVICES, || run_on(0..omp::num_devices(), test));
}

/// Runs `test` with each device as the default, and then the host.
#[track_caller]
fn everywhere(test: impl Fn()) {
    omp_tests::with_env(&DEVICES, || run_on(0..omp::num_devices() + 1, test));
}

fn run_on(devices: std::ops::Range<usize>, test: impl Fn()) {
    for device in devices {
        eprintln!("on device {device}, where the host is {}", omp::initial_device());
        omp::set_default_device(device);
        test();
    }
}

fn is_present<T: omp::Map>(elements: &[T]) -> bool {
    omp::target_is_present(elements, omp::default_device())
}

#[track_caller]
fn assert_panics<T>(parts: &[&str], code: impl FnOnce() -> T) {
    let message = omp_tests::panic_message(code);
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
