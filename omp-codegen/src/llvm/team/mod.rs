//! Turns a team's serial code, and the `parallel` regions that it starts, into code that all its threads run.
//!
//! A thread that waits for work would get its values through memory, and none of them would be a constant. Here each
//! thread computes them for itself, as in a kernel written by hand:
//!
//! 1. [`inline_constructs`] brings all forks into the kernel's own function.
//! 2. [`join`] inlines each region there, and dissolves the locals that no region writes.
//! 3. [`alike`] tries to prove that all threads meet the same constructs, which spares them the checks of that.
//! 4. [`memory`] moves the other locals of the serial code to team memory.
//! 5. [`guard`] leaves the effects of the serial code to thread 0, between the barriers that they need.
//! 6. [`barriers`] trims those of the optimised kernel.

pub mod alike;
pub mod barriers;
pub mod guard;
pub mod memory;

use std::collections::HashSet;

use anyhow::{Result, ensure};
use inkwell::module::Module;

use super::flow::Flow;
use super::graph::Graph;
use super::machine::Machine;
use super::markers::{self, GET_MEMBER, SET_MEMBER, helper};
use super::portable::{demangle, force_inline};
use super::value::{self, Opcode, Value};

pub const IS_SERIAL: &str = "__omp_pass_is_serial";
const FORK: &str = "__omp_pass_fork";
const BARRIER: &str = "__omp_gpu_barrier";
const THREAD: &str = "__omp_gpu_thread";
/// These enclose the code of a region that has been inlined.
const BEGIN: &str = "__omp_pass_begin";
const END: &str = "__omp_pass_end";
/// Keeps in memory what its argument points to.
const PIN: &str = "__omp_pass_pin";
/// These start the names of the serial code's locals and of a region's. The parts of a local inherit its name.
const TEAMS: &str = "team.";
const OWN: &str = "own.";

/// Marks for inlining all that leads to a fork, a barrier, a claim or the thread's member, so that this can dissolve.
pub fn inline_constructs(module: &Module<'_>) {
    let callers = Graph::of_calls(module).reversed();
    let ends = [IS_SERIAL, BARRIER, alike::THREADS.marker, alike::TEAMS.marker, GET_MEMBER, SET_MEMBER];
    let names = callers.reachable(ends, |name| name != super::graph::POINTER);
    let is_glue = |function: &Value<'_>| {
        let path = demangle(&function.name());
        ["omp_runtime::worksharing::", "omp_runtime::team::"].iter().any(|start| path.starts_with(start))
            && !function.has_attribute("noinline")
    };
    let is_wanted = |function: &Value<'_>| names.contains(function.name().as_str()) || is_glue(function);
    value::functions(module).into_iter().filter(|it| !it.is_declaration() && is_wanted(it)).for_each(force_inline);
}

/// Says that what has been inlined into `main` is serial code, and that nothing else is.
pub fn find_serial_code(module: &Module<'_>, main: Value<'_>) {
    for call in value::calls_of(module, IS_SERIAL) {
        call.replace_with(call.ty().integer((call.parent() == main).into()));
    }
}

/// Turns the serial code's loops that clear an array into calls of `memset`, which its threads can share.
///
/// LLVM makes those only for a machine with a C library, so the module is that of the `host` meanwhile.
pub fn find_fills(module: &Module<'_>, main: &str, host: &Machine, gpu: &Machine) -> Result<()> {
    ["no-builtin-strlen=", "no-builtin-wcslen="]
        .into_iter()
        .try_for_each(|name| helper(module, main).map(|serial| serial.add_attribute(name)))?;
    host.adopt(module);
    gpu.run_on(module, main, "loop(loop-rotate,loop-idiom,loop-deletion),simplifycfg,memcpyopt")?;
    gpu.adopt(module);
    Ok(())
}

/// The functions that hold the regions.
pub fn jobs<'ctx>(module: &Module<'ctx>) -> Vec<Value<'ctx>> {
    value::calls_of(module, FORK).into_iter().map(|fork| fork.operands()[0]).collect()
}

/// Inlines the regions into `main`, and says whether there were any.
pub fn join(module: &Module<'_>, main: &str, gpu: &Machine) -> Result<bool> {
    let serial = helper(module, main)?;
    let (forks, dead): (Vec<_>, Vec<_>) =
        value::calls_of(module, FORK).into_iter().partition(|fork| fork.parent() == serial);
    dead.into_iter().for_each(Value::erase);
    if forks.is_empty() {
        return Ok(false);
    }
    for call in value::calls_of(module, THREAD).into_iter().filter(|call| call.parent() == serial) {
        call.replace_with(call.ty().integer(0));
    }
    memory::stack_slots(serial).into_iter().for_each(|slot| slot.set_name(TEAMS));
    for fork in forks {
        let (operands, builder) = (fork.operands(), fork.before());
        memory::stack_slots(operands[0]).into_iter().for_each(|slot| slot.set_name(OWN));
        force_inline(operands[0]);
        builder.call(helper(module, BEGIN)?, &[]);
        builder.call(operands[0], &operands[1..3]);
        builder.call(helper(module, END)?, &[]);
        fork.erase();
    }
    gpu.run(module, "always-inline")?;
    dissolve(module, main, gpu)?;
    Ok(true)
}

/// Turns into values the locals that only the serial code writes, and those that are a region's own.
///
/// LLVM takes a local to be one thread's, so no pass that knows more of memory may run until the others have moved.
pub fn dissolve(module: &Module<'_>, main: &str, gpu: &Machine) -> Result<()> {
    const PASSES: &str = "sroa,sccp,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,\
                          loop(loop-rotate),loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa,sccp,simplifycfg,adce";
    let mut slots = usize::MAX;
    loop {
        let function = helper(module, main)?;
        let left = memory::stack_slots(function).into_iter().map(|slot| slot.users().len() + 1).sum();
        if std::mem::replace(&mut slots, left) <= left {
            return Ok(());
        }
        for write in Regions::of(function)?.0 {
            if let Some(pointer) = written_by(write).filter(|pointer| !is_slot(pointer.base(), OWN)) {
                write.before().call(helper(module, PIN)?, &[pointer]);
            }
        }
        gpu.run_on(module, main, PASSES)?;
        markers::take(module, PIN);
    }
}

/// Where a store, or an intrinsic that stands for many, writes.
fn written_by(instruction: Value<'_>) -> Option<Value<'_>> {
    match instruction.opcode() {
        Opcode::LLVMStore => Some(instruction.operands()[1]),
        _ => instruction.callee_name().starts_with("llvm.mem").then(|| instruction.operands()[0]),
    }
}

fn is_slot(value: Value<'_>, owner: &str) -> bool {
    value.is_slot() && value.name().starts_with(owner)
}

/// The instructions of a function that lie in regions.
struct Regions<'ctx>(HashSet<Value<'ctx>>);

impl<'ctx> Regions<'ctx> {
    fn of(function: Value<'ctx>) -> Result<Self> {
        let (flow, mut inside) = (Flow::of(function), HashSet::new());
        let mut starts_inside = vec![None; flow.blocks.len()];
        // Each block has a predecessor with a lower number.
        for (number, block) in flow.blocks.iter().enumerate() {
            let mut is_inside = starts_inside[number].unwrap_or(false);
            for &instruction in &block.instructions {
                match instruction.callee_name().as_str() {
                    BEGIN => is_inside = true,
                    END => is_inside = false,
                    _ => inside.extend(is_inside.then_some(instruction)),
                }
            }
            for &next in &block.successors {
                let is_empty = flow.blocks[next].instructions[0].opcode() == Opcode::LLVMUnreachable;
                let agrees = *starts_inside[next].get_or_insert(is_inside) == is_inside;
                ensure!(agrees || is_empty, "LLVM has merged a `parallel` region with the code around it");
            }
        }
        Ok(Self(inside))
    }

    fn contains(&self, instruction: Value<'ctx>) -> bool {
        self.0.contains(&instruction)
    }
}
