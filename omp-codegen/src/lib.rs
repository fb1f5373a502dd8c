//! Builds the target regions of a program that uses `omp` into kernels.
//!
//! Add this crate as a build dependency of the package that holds the program, and call [`build`] from its
//! `build.rs`. It needs the stable toolchain and gcc, and neither LLVM nor the CUDA toolkit.

// The build script's own binary plays four parts; `driver` tells them apart.
// 1. As the build script, it asks gcc to call it in place of the linker.
// 2. As that link hook, it runs a nested cargo build of the program being linked,
// 3. in which it wraps rustc, so that each crate stops at LLVM bitcode,
// 4. and stands in for the linker, to list that bitcode.
// The hook then has `llvm` turn the bitcode into kernels and their table, and links those into the program.
#[cfg(has_llvm)]
mod driver;
#[cfg(has_llvm)]
mod key;
#[cfg(has_llvm)]
mod llvm;
#[cfg(has_llvm)]
mod options;
#[cfg(has_llvm)]
mod search;

/// Makes each program of this package carry the kernels of its target regions, and those of the crates that it uses.
///
/// Call it first in `main`: the build script is run again whenever a program links, and then this call does not
/// return. Where kernels cannot be built, it prints one warning, and target regions run on the host.
///
/// ```no_run
/// // In `main` of build.rs:
/// omp_codegen::build();
/// ```
///
/// Two variables steer the build:
///
/// | Variable | Default | Meaning |
/// |---|---|---|
/// | `OMP_OFFLOAD_ARCH` | `sm_70` | The oldest NVIDIA GPU to run on, and AMD GPUs to emit code for: `sm_90,gfx942`. `none` builds no kernel. |
/// | `OMP_OFFLOAD_FMA` | `true` | Whether a GPU may fuse `a * b + c`. |
pub fn build() {
    #[cfg(has_llvm)]
    driver::run();
    #[cfg(not(has_llvm))]
    warn_of_fallback(env!("OMP_CODEGEN_NO_LLVM"));
}

fn warn_of_fallback(cause: &str) {
    println!("cargo::warning=omp: target regions will run on the host: {cause}");
}
