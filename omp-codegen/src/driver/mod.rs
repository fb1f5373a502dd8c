//! The parts that the build script's binary plays, and the processes that it runs.

mod hook;
mod install;
mod nested;
mod rustc;

use std::env;
use std::ffi::OsString;

/// Does what the command line asks for. It returns only to a build script that cargo itself ran.
pub fn run() {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let result = match arguments.split_first() {
        Some((first, linker)) if first == hook::FLAG => hook::link(linker),
        Some(_) if arguments.iter().any(|argument| argument == nested::LIST_FLAG) => nested::list_inputs(&arguments),
        Some(_) if nested::is_inside() => nested::wrap_rustc(&arguments),
        _ => return install::install(),
    };
    std::process::exit(result.unwrap_or_else(|error| {
        eprintln!("\nerror: {error:#}\n");
        1
    }));
}

/// The argument after `flag`.
fn value_of<'a>(arguments: &'a [OsString], flag: &str) -> Option<&'a OsString> {
    arguments.windows(2).find(|pair| pair[0] == flag).map(|pair| &pair[1])
}

/// Runs a tool in this process's place, and gives its exit code.
fn delegate(command: &mut std::process::Command) -> anyhow::Result<i32> {
    use anyhow::Context;
    let status = command.status().with_context(|| format!("{} does not run", command.get_program().display()))?;
    Ok(status.code().unwrap_or(1))
}
