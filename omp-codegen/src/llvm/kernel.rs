//! Makes one kernel's own module, optimised and the same for every device.
//!
//! With a module each, a kernel's mode is a constant, it pays for no feature that it does not use, and the driver
//! compiles only the kernels that a program launches.

use anyhow::{Result, ensure};
use inkwell::context::Context;
use inkwell::module::Module;

use super::cache::Source;
use super::gather::{Entry, Program};
use super::graph::{self, Graph};
use super::machine::{self, Machine};
use super::markers::{self, helper};
use super::team::alike;
use super::value::{self, Value};
use super::{heap, lean, portable, refuse, requests, team};
use crate::key::Region;

/// The function that each thread runs, with a pointer to the launch's control block and one to its arguments.
pub const MAIN: &str = "main";
/// The runtime's control block has this many slots.
const SLOTS: usize = 64;

/// Removes the `Option` of each iterator from its loop. It runs as for the host, since LLVM threads no jump for a GPU.
const SETTLE_ITERATORS: &str = "cgscc(inline,function(\
    sroa,early-cse,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,simplifycfg))";

/// What a launch must provide. The bits of `flags` are those of the runtime's `Needs`.
pub struct Needs {
    pub flags: u64,
    /// The keys of the statics and locks that the kernel uses, in the order of their slots.
    pub slots: Vec<String>,
    /// The size that every team must have.
    pub threads: Option<u64>,
    /// Whether the kernel may give up before it starts, and ask for its full form.
    pub full_form: bool,
}

/// What a kernel is built to count on.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    /// A loop leaves out the checks that few loops need, which take a stack and many registers.
    is_lean: bool,
    threads_agree: bool,
    teams_agree: bool,
}

/// The kernel's optimised module, which is lean if it can be. It is built on the hope that its threads agree, and again
/// if that is not proven.
pub fn build<'ctx>(context: &'ctx Context, source: &Source<'_>, gpu: &Machine) -> Result<(Module<'ctx>, Needs)> {
    let Source { program, entry, .. } = *source;
    let mut form = Form { is_lean: source.may_be_lean(), threads_agree: true, teams_agree: true };
    loop {
        let module = source.extract(context, form.is_lean, gpu)?;
        let (graph, threads) = simplify(&module, (program, entry), form, gpu)?;
        let has_workers = team::join(&module, MAIN, gpu)?;
        let main = helper(&module, MAIN)?;
        let proven = Form {
            threads_agree: form.threads_agree && alike::threads_agree(&module, main)?,
            teams_agree: form.teams_agree && alike::teams_agree(&module, main),
            ..form
        };
        if std::mem::replace(&mut form, proven) != proven {
            continue;
        }
        let has_heap = optimise(&module, entry, &graph, has_workers, gpu)?;
        if lean::move_tests(&module, helper(&module, MAIN)?)? {
            let needs = finish(&module, entry, &graph, (has_workers, has_heap), gpu)?;
            return Ok((module, Needs { threads: threads.filter(|_| has_workers), ..needs }));
        }
        form.is_lean = false;
    }
}

/// Inlines and simplifies, in stages between which the runtime's requests are answered. It gives the graph from before
/// any inlining, and the size of a team if that is fixed.
fn simplify(
    module: &Module<'_>,
    (program, entry): (&Program, &Entry),
    form: Form,
    gpu: &Machine,
) -> Result<(Graph, Option<u64>)> {
    let Region { is_combined, is_distributed, .. } = entry.key.parts()?;
    portable::force_inline(helper(module, &entry.body)?);
    // These two keep alive the functions that the answers call.
    machine::internalize(module, &[MAIN, "helpers", "roots"]);
    requests::answer(module, "__omp_pass_is_combined", is_combined);
    requests::answer(module, "__omp_pass_is_distributed", is_distributed);
    requests::answer(module, "__omp_pass_is_lean", form.is_lean);
    requests::answer(module, alike::THREADS.question, form.threads_agree && !is_combined);
    requests::answer(module, alike::TEAMS.question, form.teams_agree && !is_combined);
    if is_combined {
        requests::answer(module, team::IS_SERIAL, false);
    }
    // This drops most of the runtime's code for the host, and inlines nothing, so the graph has every frame.
    gpu.run(module, "globaldce,function(sroa),ipsccp<no-func-spec>,function(simplifycfg),globaldce")?;
    let graph = Graph::of_mentions(module);
    team::inline_constructs(module);
    spare_cold_code(module, &graph);
    gpu.run(module, "always-inline,globaldce")?;
    team::find_serial_code(module, helper(module, MAIN)?);
    let threads = requests::fix_threads(module);
    requests::local_words(module);
    let roots = || anyhow::Ok([vec![helper(module, MAIN)?], team::jobs(module)].concat());
    requests::place_member(module, &roots()?, false)?;
    let host = machine::host(&program.host)?;
    if !team::jobs(module).is_empty() {
        gpu.run_on(module, MAIN, "sroa,sccp,simplifycfg")?;
        team::find_fills(module, MAIN, &host, gpu)?;
    }
    // These leave loops as they are.
    host.run(module, SETTLE_ITERATORS)?;
    gpu.run(module, "thinlto-pre-link<O3>")?;
    requests::place_member(module, &roots()?, true)?;
    Ok((graph, threads))
}

/// Optimises in full, and says whether the kernel has a heap.
fn optimise(module: &Module<'_>, entry: &Entry, graph: &Graph, has_workers: bool, gpu: &Machine) -> Result<bool> {
    markers::take(module, alike::THREADS.marker);
    markers::take(module, alike::TEAMS.marker);
    let has_heap = heap::connect(module, graph, &entry.body)?;
    requests::answer(module, "__omp_pass_has_heap", has_heap);
    if has_workers {
        team::dissolve(module, MAIN, gpu)?;
        team::memory::share_locals(module, helper(module, MAIN)?)?;
        team::guard::serial_code(module, helper(module, MAIN)?)?;
    }
    value::functions(module).into_iter().for_each(|function| function.remove_attribute("optnone"));
    machine::internalize(module, &[MAIN, lean::START_OVER]);
    gpu.run(module, "default<O3>")?;
    Ok(has_heap)
}

/// Checks the optimised kernel, and answers the remaining requests.
fn finish(
    module: &Module<'_>,
    entry: &Entry,
    graph: &Graph,
    (has_workers, has_heap): (bool, bool),
    gpu: &Machine,
) -> Result<Needs> {
    let region = entry.key.parts()?;
    if has_workers {
        team::barriers::trim(module, helper(module, MAIN)?);
    }
    machine::internalize(module, &[MAIN]);
    gpu.run(module, "always-inline,globaldce,function(early-cse,simplifycfg,loop(indvars),adce)")?;
    refuse::check(module, graph, &entry.body, &region)?;

    let slots = requests::slots(module)?;
    ensure!(
        slots.len() <= SLOTS,
        "the target region at {}:{} uses more than {SLOTS} statics and `critical` names",
        region.file,
        region.line
    );
    requests::control(module, helper(module, MAIN)?);
    team::memory::check_size(module, &region)?;
    let flags = [
        region.is_combined,
        has_workers,
        markers::take(module, "__omp_pass_prints"),
        has_heap,
        markers::take(module, "__omp_pass_claims"),
        has_unbounded_stack(module),
    ];
    let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag));
    Ok(Needs { flags, slots, threads: None, full_form: markers::take(module, "__omp_pass_gives_up") })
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
