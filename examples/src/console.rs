//! What the examples tell the person who runs them.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

/// A progress bar of `steps` steps. It shows only on a terminal, and goes away when it is dropped.
pub fn progress_bar(label: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta}").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}

/// Like [`progress_bar`], for work that does not report its steps.
pub fn spinner(label: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}").expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style).with_message(label);
    spinner.enable_steady_tick(Duration::from_millis(200));
    spinner.with_finish(ProgressFinish::AndClear)
}

/// Says where parallel regions run.
pub fn host() -> String {
    match omp::max_threads() {
        1 => "the host, with 1 thread".to_owned(),
        threads => format!("the host, with {threads} threads"),
    }
}

/// Says where target regions run, by asking one.
#[omp::enable]
pub fn device() -> String {
    let fell_back = #[omp::target]
    {
        omp::is_initial_device()
    };
    if fell_back {
        format!("{}, for lack of a device (OMP_EMULATED_DEVICES=1 adds one)", host())
    } else {
        format!("device {}", omp::default_device())
    }
}
