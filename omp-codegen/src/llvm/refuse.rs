//! Explains why a region cannot run on a device.

use std::fmt::Write;

use anyhow::{Result, bail};
use inkwell::module::Module;

use super::graph::Graph;
use super::portable::{self, ASSEMBLY, demangle};
use super::value::{self, Value};
use crate::key::Region;

/// Fails if the optimised `module` still lacks a definition. `graph` is from before the optimiser inlined the callers.
pub fn check(module: &Module<'_>, graph: &Graph, body: &str, region: &Region<'_>) -> Result<()> {
    let is_supplied = |name: &str| {
        let is_hosts = name.starts_with("llvm.x86.") || name.starts_with("llvm.aarch64.");
        portable::is_primitive(name) || name.starts_with("llvm.") && !is_hosts
    };
    let lacking = value::globals(module).into_iter().filter(|global| global.is_declaration());
    let lacking = lacking.filter(|global| !is_supplied(&global.name()) && !global.users().is_empty());
    let chain = |global: Value<'_>| {
        let name = global.name();
        let path = graph.path(body, &name).unwrap_or_default();
        // The runtime's frames and closures of the expansion say nothing to the user.
        let frames = path.into_iter().map(demangle).filter(|frame| is_shown(frame));
        let mut frames: Vec<_> = frames.map(|frame| frame.replace("::{{closure}}", "")).collect();
        frames.dedup();
        frames
    };
    // Freeing follows from allocating, and is the less telling of the two.
    let rank = |(global, chain): &(Value<'_>, Vec<String>)| (global.name().contains("dealloc"), chain.len());
    let Some((global, chain)) = lacking.map(|global| (global, chain(global))).min_by_key(rank) else { return Ok(()) };

    let (cause, fix) = explain(global);
    let mut text = format!("this target region {cause}\n  --> {}:{}\n", region.file, region.line);
    for (depth, frame) in chain.iter().enumerate() {
        let _ = writeln!(text, "   | {} `{frame}`", if depth == 0 { "the region in" } else { "reaches" });
    }
    bail!("{text}   = help: {fix}")
}

fn is_shown(frame: &str) -> bool {
    let own = ["omp_runtime::", "__omp_", "__rustc::", "alloc_", "anon.", "vtable.", "core::ops::function::", ASSEMBLY];
    !own.iter().any(|start| frame.trim_start_matches('<').starts_with(start))
}

fn explain(global: Value<'_>) -> (String, &'static str) {
    const MOVE: &str = "move that call out of the region, and map its result";
    let path = demangle(&global.name());
    if !global.is_function() {
        let fix = "mark it `#[omp::declare_target]`, or read it into a local variable before the region";
        (format!("uses the static `{path}`, which can change, and of which the device has no copy"), fix)
    } else if portable::is_allocator(&path) || path.starts_with("alloc::") {
        let fix = "use an array, or allocate before the region and map the buffer";
        ("uses the heap, which a device does not have".to_owned(), fix)
    } else if path == "__omp_host_only" {
        ("uses a routine or a directive that only the host has".to_owned(), MOVE)
    } else if path.starts_with(ASSEMBLY) {
        (format!("has {path}, which only the host's processor can run"), "write that part in plain Rust")
    } else if let Some(intrinsic) = path.strip_prefix("llvm.") {
        let fix = "use the scalar form of that code, which a crate often offers as a feature";
        (format!("uses `{intrinsic}`, which only the host's processor has"), fix)
    } else if path.contains("std::") {
        (format!("calls `{path}`, which needs an operating system"), MOVE)
    } else {
        (format!("calls `{path}`, which is a system call or foreign code that a device does not have"), MOVE)
    }
}
