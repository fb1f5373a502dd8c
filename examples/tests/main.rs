//! The NAS kernels verify in their smallest class, on the host and on resident data, and a wrong result fails.

// As a dependency, this would slow the first build of every example.
#[allow(dead_code)]
#[path = "../../tests/src/lib.rs"]
mod support;

use omp_examples::npb::{Class, Kernel, cg, ep, is};
use serde_json::Value;
use support::with_env;

#[test]
fn every_kernel_verifies_on_the_host() {
    omp::set_num_threads(3);
    for kernel in [Kernel::Ep, Kernel::Cg, Kernel::Mg, Kernel::Is, Kernel::Ft] {
        let report = kernel.on_host()(Class::S);
        assert!(report.verified, "{kernel:?}\n{report}");
    }
}

#[test]
fn a_wrong_result_fails_its_check() {
    assert!(!ep::run(Class::S, |_| ep::tally_on_host(ep::BATCH)).verified);
    assert!(!is::run(Class::S, |keys, counts| is::count_keys(&keys[1..], counts)).verified);
}

#[test]
fn cg_moves_only_scalars_between_its_kernels() {
    let matrix = cg::Matrix::random(200, 5, 10.0);
    expect_resident_data("cg", || {
        let (found, expected) = (cg::solve_on_device(&matrix, 3), cg::solve_on_host(&matrix, 3));
        assert!((found.eigenvalue / expected.eigenvalue - 1.0).abs() < 1e-10);
    });
}

#[test]
fn mg_moves_only_scalars_between_its_kernels() {
    expect_resident_data("mg", || {
        let report = Kernel::Mg.on_device().unwrap()(Class::S);
        assert!(report.verified, "{report}");
    });
}

/// Runs `solve` on an emulated device, and checks in its timeline that arrays cross over only before the first kernel.
fn expect_resident_data(name: &str, solve: impl FnOnce()) {
    let path = format!("{}/{name}-transfers.json", env!("CARGO_TARGET_TMPDIR"));
    let variables = [("OMP_EMULATED_DEVICES", "1"), ("OMP_TARGET_OFFLOAD", "mandatory"), ("OMP_TRACE", &path)];
    let Some(_) = with_env(&variables, solve) else { return };

    let timeline: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap();
    let start = |event: &Value| event["ts"].as_f64().unwrap();
    let kernels: Vec<f64> = events.iter().filter(|event| event["cat"] == "kernel").map(start).collect();
    let is_array = |event: &&Value| event["args"]["bytes"].as_u64().is_some_and(|bytes| bytes > 8);
    let arrays: Vec<f64> = events.iter().filter(is_array).map(start).collect();
    assert!(kernels.len() > 100 && !arrays.is_empty(), "{} kernels, {} arrays", kernels.len(), arrays.len());
    let late = arrays.iter().filter(|&array| kernels.iter().any(|kernel| kernel < array));
    assert_eq!(late.count(), 0, "arrays moved after the first kernel; see {path}");
}
