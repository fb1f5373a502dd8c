//! What the test programs share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Output};

/// The team sizes that host tests run with.
pub const TEAM_SIZES: [usize; 4] = [1, 2, 3, 16];

/// Runs `test` once with each of [`TEAM_SIZES`] as the default team.
pub fn on_each_team(mut test: impl FnMut()) {
    for threads in TEAM_SIZES {
        omp::set_num_threads(threads);
        test();
    }
}

/// The message of the panic that `code` must raise.
#[track_caller]
pub fn panic_message<T>(code: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(code)) else { panic!("the code did not panic") };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("the payload is text").to_string(),
    }
}

/// Runs the calling test again in a child process with `variables` set, since settings are read once per process.
///
/// In the child, `test` runs and the result is `None`. In the parent, the result is the output of the child, which
/// must have passed. A test may call this several times with different variables.
#[track_caller]
pub fn with_env(variables: &[(&str, &str)], test: impl FnOnce()) -> Option<Output> {
    const CHILD: &str = "OMP_TESTS_CHILD";
    let key = format!("{} {variables:?}", std::panic::Location::caller());
    if let Ok(wanted) = std::env::var(CHILD) {
        if wanted == key {
            test();
        }
        return None;
    }
    let name = std::thread::current().name().expect("the harness names the test's thread").to_owned();
    let output = Command::new(std::env::current_exe().expect("the test binary has a path"))
        .args([&name, "--exact", "--nocapture", "--include-ignored"])
        .envs(variables.iter().copied())
        .env(CHILD, key)
        .output()
        .expect("the test binary starts");
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains("1 passed"), "with {variables:?}:\n{stdout}\n{stderr}");
    Some(output)
}
