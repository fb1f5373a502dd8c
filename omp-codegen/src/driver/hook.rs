//! What gcc runs in place of the linker.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{delegate, nested, rustc, value_of};
use crate::options::Options;
use crate::{key, llvm, search};

pub const FLAG: &str = "--omp-link";

/// Links as asked and then, if the program turns out to have target regions, again with their kernels.
pub fn link(command: &[OsString]) -> Result<i32> {
    let (linker, arguments) = command.split_first().context("gcc named no linker")?;
    let code = delegate(Command::new(linker).args(arguments))?;
    let (0, Some(output), Some(options)) = (code, value_of(arguments, "-o"), Options::from_env()?) else {
        return Ok(code);
    };
    // Cargo would take a program that lacks its kernels for a finished one.
    add_kernels(linker, arguments, output, &options).inspect_err(|_| drop(fs::remove_file(output)))
}

fn add_kernels(linker: &OsStr, arguments: &[OsString], output: &OsStr, options: &Options) -> Result<i32> {
    let program = fs::read(output).context("the linker left no program")?;
    let has = |text: &str| search::contains(&program, text);
    if !has(key::MAGIC) {
        return Ok(0);
    }
    let Some(rustc) = rustc::linking()? else { return Ok(0) };
    let Some(target) = nested::Target::find(&rustc)? else { return Ok(0) };

    let out_dir = PathBuf::from(env::var_os("OUT_DIR").context("cargo set no OUT_DIR")?);
    let profile = out_dir.ancestors().nth(3).context("OUT_DIR is not in a target directory")?;
    let bitcode = target.build(&rustc, profile)?;
    let directory = profile.join("omp-kernels").join(env::var("CARGO_PKG_NAME")?).join(target.label());
    let job = llvm::Job { bitcode: &bitcode, options, directory: &directory, rustc: &rustc.program };
    // A library may hold regions that this program never reaches.
    let objects = llvm::compile(&job, has)?;

    // The kernels call the C library, so they go before it.
    let libraries = arguments.iter().position(|argument| argument.as_encoded_bytes().starts_with(b"-l"));
    let (before, after) = arguments.split_at(libraries.unwrap_or(arguments.len()));
    delegate(Command::new(linker).args(before).args(objects).args(after))
}
