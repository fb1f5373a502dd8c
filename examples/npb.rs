//! Runs one of the NAS Parallel Benchmarks, and checks its result.
//!
//! `cargo run --release --example npb -- cg W --device`
#![forbid(unsafe_code)]

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use omp_examples::console;
use omp_examples::npb::{Class, Kernel};
use std::process::ExitCode;

/// Runs one of the NAS Parallel Benchmarks, and checks its result.
#[derive(Parser)]
#[command(name = "npb", arg_required_else_help = true)]
struct Arguments {
    /// The problem to solve
    #[arg(ignore_case = true)]
    kernel: Kernel,
    /// Its size
    #[arg(ignore_case = true, default_value = "S")]
    class: Class,
    /// Run on the default device (ep, cg and mg)
    #[arg(long)]
    device: bool,
}

fn main() -> ExitCode {
    let Arguments { kernel, class, device } = Arguments::parse();
    let name = format!("{kernel:?}").to_uppercase();
    let (run, place) = match (device, kernel.on_device()) {
        (false, _) => (kernel.on_host(), console::host()),
        (true, Some(run)) => (run, console::device()),
        (true, None) => {
            let message = format!("{name} has no device version; drop `--device`, or choose ep, cg or mg");
            Arguments::command().error(ErrorKind::ArgumentConflict, message).exit()
        }
    };

    let title = format!("{name}, class {class:?}");
    let spinner = console::spinner(title.clone());
    let report = run(class);
    drop(spinner);
    println!("{title}\n{:<12}{place}\n{report}", "ran on");
    if report.verified { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
