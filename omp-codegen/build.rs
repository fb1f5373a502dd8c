//! Links against the LLVM that rustc itself uses, since no other is sure to read rustc's bitcode.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The major version whose C API inkwell is built for.
const LLVM: &str = "22";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_llvm)");
    match link_llvm() {
        Ok(()) => println!("cargo::rustc-cfg=has_llvm"),
        Err(cause) => println!("cargo::rustc-env=OMP_CODEGEN_NO_LLVM={cause}"),
    }
}

fn link_llvm() -> Result<(), String> {
    if cfg!(omp_device) {
        return Err("this is the nested build".to_owned());
    }
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return Err("kernels are built only on Linux".to_owned());
    }
    let version = rustc(&["--version", "--verbose"])?;
    let version = version.lines().find_map(|line| line.strip_prefix("LLVM version: ")).unwrap_or("of no known version");
    if version.split('.').next() != Some(LLVM) {
        return Err(format!("this rustc has LLVM {version}, and omp-codegen needs LLVM {LLVM}, as in Rust 1.95"));
    }
    let directory = Path::new(rustc(&["--print", "sysroot"])?.trim_end()).join("lib");
    let is_llvm = |name: &String| name.starts_with(&format!("libLLVM.so.{LLVM}"));
    let files = fs::read_dir(&directory).into_iter().flatten().flatten();
    let name = files.filter_map(|file| file.file_name().into_string().ok()).find(is_llvm);
    let name = name.ok_or("this toolchain ships no libLLVM, as the ones from rustup do")?;

    // cargo puts a search path on the library path of later build scripts only if it lies in the target directory.
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for link in [&name, "libomp_llvm.so"] {
        let _ = fs::remove_file(out.join(link));
        #[cfg(unix)]
        std::os::unix::fs::symlink(directory.join(&name), out.join(link))
            .map_err(|error| format!("no link to libLLVM can be made in the target directory: {error}"))?;
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=dylib=omp_llvm");
    Ok(())
}

fn rustc(arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(env::var_os("RUSTC").expect("cargo sets RUSTC")).args(arguments).output();
    let output = output.map_err(|error| format!("rustc does not run: {error}"))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
