//! What a launch asks of the CUDA driver. A library in front of the driver logs the calls.

use std::process::Command;
use std::{env, fs};

use omp_tests::with_env;

/// The driver that this process has loaded.
fn driver_path() -> Option<String> {
    omp::num_devices().checked_sub(1)?;
    let maps = fs::read_to_string("/proc/self/maps").ok()?;
    maps.lines()
        .filter_map(|line| Some(&line[line.find('/')?..]))
        .find(|path| path.contains("/libcuda.so"))
        .map(From::from)
}

/// C code that logs and forwards every function of the driver.
fn spy(driver: &str) -> String {
    let symbols = Command::new("nm").args(["-D", "--defined-only", "--format=just-symbols", driver]).output().unwrap();
    let symbols = String::from_utf8(symbols.stdout).unwrap();
    let calls = symbols.lines().filter(|name| name.starts_with("cu")).map(|name| format!("SPY({name})\n"));
    format!("#define DRIVER {driver:?}\n{}{}", include_str!("spy.h"), calls.collect::<String>())
}

#[test]
#[ignore = "needs a CUDA driver, gcc and nm"]
#[omp::enable]
fn a_launch_on_resident_data_only_launches_and_waits() {
    let folder = format!("{}/spy", env!("CARGO_TARGET_TMPDIR"));
    if env::var_os("OMP_TESTS_SPY").is_none() {
        fs::create_dir_all(&folder).unwrap();
        fs::write(format!("{folder}/spy.c"), spy(&driver_path().expect("a CUDA driver shows a GPU"))).unwrap();
        let mut compile = Command::new("cc");
        assert!(
            compile
                .args(["-shared", "-fPIC", "spy.c", "-o", "libcuda.so"])
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
    }
    let output = with_env(&[("LD_LIBRARY_PATH", &folder), ("OMP_TESTS_SPY", "1")], || {
        let (x, mut y) = (vec![1.0; 1000], vec![0.0; 1000]);
        #[omp::target_data(map(to: x), map(tofrom: y))]
        for round in 0..3 {
            eprintln!("round {round}");
            let factor = f64::from(round);
            #[omp::target_teams_loop]
            for i in 0..1000 {
                y[i] += factor * x[i];
            }
        }
        assert_eq!(y, [3.0; 1000]);
    });
    let Some(output) = output else { return };
    let log = String::from_utf8(output.stderr).unwrap();
    let calls: Vec<_> =
        log.lines().skip_while(|line| *line != "round 1").skip(1).take_while(|line| *line != "round 2").collect();
    assert_eq!(calls, ["cuCtxGetCurrent", "cuLaunchKernel", "cuStreamSynchronize"], "{log}");
}
