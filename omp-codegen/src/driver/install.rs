//! The build script proper: it asks gcc to run the link hook.

use std::env;
use std::process::Command;

use super::{hook, rustc};
use crate::options::{self, Options};

pub fn install() {
    for name in options::VARIABLES {
        println!("cargo::rerun-if-env-changed={name}");
    }
    match Options::from_env().map(|options| options.map(|_| wrapper())) {
        Err(error) => println!("cargo::error=omp: {error}"),
        Ok(None) => {}
        Ok(Some(Err(cause))) => crate::warn_of_fallback(&cause),
        Ok(Some(Ok(wrapper))) => println!("cargo::rustc-link-arg=-wrapper\ncargo::rustc-link-arg={wrapper}"),
    }
}

/// The value of gcc's `-wrapper`, or why there can be none.
fn wrapper() -> Result<String, String> {
    let read = |name| env::var(name).unwrap_or_default();
    let target = read("TARGET");
    if !["x86_64", "aarch64"].iter().any(|arch| target == format!("{arch}-unknown-linux-gnu")) {
        return Err(format!("kernels are built for x86_64 and aarch64 Linux with glibc, not for {target}"));
    }
    let flags = rustc::Arguments::new(read("CARGO_ENCODED_RUSTFLAGS").split('\u{1f}'));
    let linker = flags.codegen("linker").map(str::to_owned).or(env::var("RUSTC_LINKER").ok());
    let linker = linker.as_deref().unwrap_or("cc");
    // Only gcc has specs.
    if !Command::new(linker).arg("-dumpspecs").output().is_ok_and(|output| output.status.success()) {
        return Err(format!("kernels need gcc as the linker driver, and `{linker}` is not gcc"));
    }
    let script = env::current_exe().map_err(|error| format!("the build script has no path: {error}"))?;
    // The path through which this process has just found libLLVM.
    let libraries = format!("LD_LIBRARY_PATH={}", read("LD_LIBRARY_PATH"));
    match script.to_str() {
        Some(script) if !script.contains([',', '=', '\n']) && !libraries.contains([',', '\n']) => {
            Ok(["env", &libraries, script, hook::FLAG].join(","))
        }
        _ => Err("gcc cannot call a program whose path has a comma or `=`; use another target directory".to_owned()),
    }
}
