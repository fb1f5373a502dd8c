//! Makes one kernel's own module, optimised and the same for every device.
//!
//! With a module each, a kernel's mode is a constant, it pays for no feature that it does not use, and the driver
//! compiles only the kernels that a program launches.

use anyhow::{Context as _, Result, ensure};
use inkwell::context::Context;
use inkwell::module::Module;

use super::gather::{Entry, Program};
use super::graph::{self, Graph};
use super::machine::{self, Machine};
use super::value::{self, Value};
use super::{heap, portable, refuse, requests, team_memory};

/// The function that each thread runs, with a pointer to the launch's control block and one to its arguments.
pub const MAIN: &str = "main";
/// The runtime's control block has this many slots.
const SLOTS: usize = 64;

/// What a launch must provide. The bits of `flags` are those of the runtime's `Needs`.
pub struct Needs {
    pub flags: u64,
    /// The keys of the statics and locks that the kernel uses, in the order of their slots.
    pub slots: Vec<String>,
    /// Whether the kernel may give up before it starts, and ask for its full form.
    pub full_form: bool,
}

/// The kernel's part of the program, not yet optimised.
pub fn extract<'ctx>(context: &'ctx Context, program: &Program, entry: &Entry, gpu: &Machine) -> Result<Module<'ctx>> {
    let is_combined = entry.key.parts()?.is_combined;
    let ir = concat!(include_str!("ir/main.ll"), include_str!("ir/roots.ll"))
        .replace("$MODE", if is_combined { "combined" } else { "serial" })
        .replace("$BODY", &entry.body);
    let module = machine::parse(context, &ir)?;
    gpu.adopt(&module);
    machine::link(&module, value::read_lazily(context, &program.bitcode).context("LLVM failed to read bitcode")?)?;
    Ok(module)
}

/// Optimises the kernel, in stages between which the runtime's requests are answered.
///
/// A combined loop that `is_lean` leaves out the checks that few loops need, which take a stack and many registers.
pub fn optimise<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    entry: &Entry,
    is_lean: bool,
    gpu: &Machine,
) -> Result<Needs> {
    /// Inlines and simplifies, and leaves loops as they are.
    const SIMPLIFY: &str = "thinlto-pre-link<O3>";
    let region = entry.key.parts()?;
    portable::force_inline(requests::helper(module, &entry.body)?);
    // These two keep alive the functions that the answers call.
    machine::internalize(module, &[MAIN, "helpers", "roots"]);
    requests::answer(module, "__omp_pass_is_combined", region.is_combined);
    requests::answer(module, "__omp_pass_is_lean", region.is_combined && is_lean);
    // This drops most of the runtime's code for the host, and inlines nothing, so the graph has every frame.
    gpu.run(module, "globaldce,function(sroa),ipsccp<no-func-spec>,function(simplifycfg),globaldce")?;
    let graph = Graph::of_mentions(module);
    let has_workers = requests::jobs(context, module)? && !region.is_combined;
    requests::reads_member(module);
    spare_cold_code(module, &graph);
    gpu.run(module, "always-inline,globaldce")?;
    requests::local_words(module);
    gpu.run(module, SIMPLIFY)?;
    if requests::reads_member(module) {
        requests::place_member(context, module, &[MAIN, team_memory::SERIAL_CODE])?;
        gpu.run(module, SIMPLIFY)?;
    }
    let has_heap = heap::connect(module, &graph, &entry.body)?;
    requests::answer(module, "__omp_pass_has_heap", has_heap);
    if has_workers {
        gpu.run(module, SIMPLIFY)?;
        team_memory::share_locals(module, MAIN, &region)?;
    }
    requests::take(module, team_memory::FORK);
    value::function(module, team_memory::SERIAL_CODE).into_iter().for_each(portable::force_inline);
    value::functions(module).into_iter().for_each(|function| function.remove_attribute("optnone"));
    machine::internalize(module, &[MAIN]);
    gpu.run(module, "default<O3>")?;
    refuse::check(module, &graph, &entry.body, &region)?;

    let slots = requests::slots(module)?;
    ensure!(
        slots.len() <= SLOTS,
        "the target region at {}:{} uses more than {SLOTS} statics and `critical` names",
        region.file,
        region.line
    );
    requests::control(module, requests::helper(module, MAIN)?);
    team_memory::check_size(module, &region)?;
    let flags = [
        region.is_combined,
        has_workers,
        requests::take(module, "__omp_pass_prints"),
        has_heap,
        requests::take(module, "__omp_pass_claims"),
        has_unbounded_stack(module),
    ];
    let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag));
    Ok(Needs { flags, slots, full_form: requests::take(module, "__omp_pass_gives_up") })
}

/// Keeps the optimiser off formatting and the libraries' slow paths, most of which will turn out to be dead.
/// What is left of them at the end is optimised for size.
fn spare_cold_code(module: &Module<'_>, graph: &Graph) {
    let is_warm = |name: &str| {
        let path = portable::demangle(name);
        let is_library = ["omp_runtime::", "core::"].iter().any(|start| path.starts_with(start));
        let is_apart =
            is_library && value::function(module, name).is_some_and(|function| function.has_attribute("noinline"));
        !is_apart && !path.contains(" as core::fmt::")
    };
    let warm = graph.reachable([MAIN], is_warm);
    for function in value::functions(module) {
        let name = function.name();
        if !function.is_declaration() && name != MAIN && !warm.contains(name.as_str()) {
            function.add_attribute("optnone");
            function.add_attribute("minsize");
        }
    }
}

/// Whether the driver cannot work out the size of the stack, because of recursion or a call through a pointer.
fn has_unbounded_stack(module: &Module<'_>) -> bool {
    let graph = Graph::of_calls(module);
    let is_recursive = |function: &Value<'_>| graph.reaches(&function.name(), &function.name());
    graph.reaches(MAIN, graph::POINTER) || value::functions(module).iter().any(is_recursive)
}

/// A copy of `module` for `machine`, with that device's primitives, and with its entry under the name `name`.
pub fn specialise<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    machine: &Machine,
    primitives: &str,
    (name, entry): (&str, &Entry),
) -> Result<Module<'ctx>> {
    let module = module.clone();
    machine.adopt(&module);
    let ir = primitives
        .replace("$NAME", name)
        .replace("$SIZE", &entry.argument_size.max(1).to_string())
        .replace("$ALIGN", &entry.argument_alignment.to_string());
    machine::link(&module, machine::parse(context, &ir)?)?;
    machine::internalize(&module, &[name]);
    for function in value::functions(&module).into_iter().filter(|function| !function.is_declaration()) {
        if function.name() == MAIN || portable::is_primitive(&function.name()) {
            portable::force_inline(function);
        }
    }
    Ok(module)
}
