//! The routines, the `OMP_*` variables, and the runtime in the process around it.

#[cfg(target_os = "linux")]
mod affinity;
mod allocators;
mod locks;
mod names;
#[cfg(target_os = "linux")]
mod process;
mod routines;
mod threadprivate;
mod tracing;
mod variables;

use std::process::Output;
use std::sync::Mutex;

/// What each thread of a default team answers, in thread order.
#[omp::enable]
fn ask_team<T: Send>(question: impl Fn() -> T + Sync) -> Vec<T> {
    let answers = Mutex::new(Vec::new());
    #[omp::parallel]
    {
        let answer = question();
        answers.lock().unwrap().push((omp::thread_num(), answer));
    }
    let mut answers = answers.into_inner().unwrap();
    answers.sort_by_key(|(thread, _)| *thread);
    answers.into_iter().map(|(_, answer)| answer).collect()
}

/// The sum of the numbers below `n`, on a default team.
#[omp::enable]
fn triangle(n: u64) -> u64 {
    let mut sum = 0;
    #[omp::parallel_for(reduction(+: sum))]
    for i in 0..n {
        sum += i;
    }
    sum
}

/// The lines of a child's standard error that begin with `prefix`.
fn lines(output: &Output, prefix: &str) -> Vec<String> {
    String::from_utf8_lossy(&output.stderr).lines().filter(|line| line.starts_with(prefix)).map(String::from).collect()
}

fn warnings(output: &Output) -> Vec<String> {
    lines(output, "omp: warning:")
}
