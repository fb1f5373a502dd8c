//! Makes one kernel's own module, optimised and the same for every device.
//!
//! With a module each, a kernel's mode is a constant, it pays for no feature that it does not use, and the driver
//! compiles only the kernels that a program launches.

use anyhow::{Context as _, Result, ensure};
use inkwell::context::Context;
use inkwell::module::Module;

use super::gather::{Entry, Program};
use super::graph::Graph;
use super::machine::{self, Machine};
use super::value::{self, Value};
use super::{portable, refuse, team_memory};

/// The function that each thread runs, with a pointer to the launch's control block and one to its arguments.
pub const MAIN: &str = "main";
/// The runtime's control block has this many slots.
const SLOTS: usize = 64;

/// What a launch must provide. The bits of `flags` are those of the runtime's `Needs`.
pub struct Needs {
    pub flags: u64,
    /// The keys of the statics and locks that the kernel uses, in the order of their slots.
    pub slots: Vec<String>,
}

/// The kernel's part of the program, not yet optimised.
pub fn extract<'ctx>(context: &'ctx Context, program: &Program, entry: &Entry, gpu: &Machine) -> Result<Module<'ctx>> {
    let is_combined = entry.key.parts()?.is_combined;
    let ir = include_str!("ir/main.ll")
        .replace("$MODE", if is_combined { "combined" } else { "serial" })
        .replace("$IS_COMBINED", &is_combined.to_string())
        .replace("$BODY", &entry.body);
    let module = machine::parse(context, &ir)?;
    gpu.adopt(&module);
    machine::link(&module, value::read_lazily(context, &program.bitcode).context("LLVM failed to read bitcode")?)?;
    Ok(module)
}

pub fn optimise<'ctx>(context: &'ctx Context, module: &Module<'ctx>, entry: &Entry, gpu: &Machine) -> Result<Needs> {
    let region = entry.key.parts()?;
    let body = value::function(module, &entry.body).context("a kernel has no body")?;
    if region.is_combined {
        portable::force_inline(body);
    }
    machine::internalize(module, MAIN);
    let graph = Graph::of_mentions(module);
    // It is called only from code that is added after the optimiser.
    let is_serial = || value::function(module, team_memory::IS_SERIAL).context("the runtime is incomplete");
    is_serial()?.set_linkage(value::Linkage::LLVMExternalLinkage);
    value::function(module, "roots").into_iter().for_each(Value::erase);
    gpu.run(module, "default<O3>")?;
    refuse::check(module, &graph, &entry.body, &region)?;

    team_memory::share_locals(context, module, MAIN, &region)?;
    portable::force_inline(is_serial()?);
    machine::internalize(module, MAIN);
    let slots = number_slots(module)?;
    ensure!(
        slots.len() <= SLOTS,
        "the target region at {}:{} uses more than {SLOTS} statics and `critical` names",
        region.file,
        region.line
    );
    pass_control(module)?;
    let take = |marker| value::calls_of(module, marker).into_iter().map(Value::erase).count() > 0;
    let flags = [
        region.is_combined,
        take(team_memory::FORK),
        take("__omp_pass_prints"),
        take("__omp_pass_allocates"),
        has_unbounded_stack(module),
    ];
    gpu.run(module, "always-inline,globaldce")?;
    Ok(Needs { flags: flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag)), slots })
}

/// Answers each request for the slot of a key.
fn number_slots(module: &Module<'_>) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for call in value::calls_of(module, "__omp_pass_slot") {
        let operands = call.operands();
        let key = operands[0].as_text(operands[1]).context("the key of a static or a lock is not a constant")?;
        let slot = keys.iter().position(|other| *other == key).unwrap_or_else(|| {
            keys.push(key);
            keys.len() - 1
        });
        call.replace_with(call.ty().integer(slot as u64));
    }
    Ok(keys)
}

/// Answers each request for the control block: with the parameter, or through team memory where that is out of reach.
fn pass_control(module: &Module<'_>) -> Result<()> {
    let main = value::function(module, MAIN).context("a kernel has no entry")?;
    let control = main.parameters()[0];
    let mut copy = None;
    for call in value::calls_of(module, "__omp_pass_control") {
        if call.parent() == main {
            call.replace_with(control);
            continue;
        }
        let copy = *copy.get_or_insert_with(|| {
            // Every thread stores the same value, which needs no barrier and, being volatile, is no race.
            let copy = team_memory::add(module, control.ty(), 8);
            main.instructions()[0].before().store(copy, control).set_volatile(true);
            copy
        });
        let load = call.before().load(copy);
        load.set_volatile(true);
        call.replace_with(load);
    }
    Ok(())
}

/// Whether the driver cannot work out the size of the stack, because of recursion or a call through a pointer.
fn has_unbounded_stack(module: &Module<'_>) -> bool {
    let graph = Graph::of_mentions(module);
    value::functions(module).into_iter().any(|function| {
        let mut callees = function.instructions().into_iter().filter_map(Value::callee);
        graph.reaches(&function.name(), &function.name()) || callees.any(|callee| !callee.is_function())
    })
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
    machine::internalize(&module, name);
    for function in value::functions(&module).into_iter().filter(|function| !function.is_declaration()) {
        if function.name() == MAIN || portable::is_primitive(&function.name()) {
            portable::force_inline(function);
        }
    }
    Ok(module)
}
