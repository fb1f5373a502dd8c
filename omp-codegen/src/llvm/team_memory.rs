//! Memory that the threads of a team share.

use anyhow::{Context, Result, ensure};
use inkwell::module::Module;

use super::graph::Graph;
use super::portable::{TEAM_SECTION, demangle};
use super::value::{self, Opcode, Type, Value};
use crate::key::Region;

/// The runtime calls this where a team's serial code hands a closure to the other threads.
pub const FORK: &str = "__omp_pass_forks";
/// Whether the calling thread is in its team's serial code.
const IS_SERIAL: &str = "__omp_is_serial";
/// The function in which that code starts.
pub const SERIAL_CODE: &str = "__omp_serial_code";
/// What CUDA gives a block without being asked.
const LIMIT: u64 = 48 * 1024;
/// The same on NVIDIA's and AMD's GPUs.
const SHARED_SPACE: u32 = 3;

pub fn variables<'ctx>(module: &Module<'ctx>) -> Vec<Value<'ctx>> {
    // The optimiser turns a variable that only ever gets one value into a constant, which all teams can share.
    let is_teams = |variable: &Value<'_>| variable.section() == TEAM_SECTION && variable.is_mutable();
    value::variables(module).into_iter().filter(is_teams).collect()
}

pub fn add<'ctx>(module: &Module<'ctx>, ty: Type<'ctx>, alignment: u32) -> Value<'ctx> {
    let variable = value::add_variable(module, ty.undefined(), 0, alignment);
    variable.set_section(TEAM_SECTION);
    variable
}

pub fn stack_slots(function: Value<'_>) -> Vec<Value<'_>> {
    function.instructions().into_iter().filter(|instruction| instruction.opcode() == Opcode::LLVMAlloca).collect()
}

/// Puts `new` in the place of a stack slot.
pub fn replace_slot<'ctx>(slot: Value<'ctx>, new: Value<'ctx>) {
    let is_lifetime = |user: &Value<'_>| user.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime"));
    slot.users().into_iter().filter(is_lifetime).for_each(Value::erase);
    slot.replace_with(new);
}

/// Moves the locals of a team's serial code into team memory, since no thread of a GPU can see another's stack.
///
/// Only a function that reaches a fork can have a frame while the other threads run.
pub fn share_locals(module: &Module<'_>, kernel: &str, region: &Region<'_>) -> Result<()> {
    let graph = Graph::of_calls(module);
    // The kernel's own frame is the workers', and the serial code has not been inlined into it.
    let forks = |function: &Value<'_>| function.name() != kernel && graph.reaches(&function.name(), FORK);
    for function in value::functions(module).into_iter().filter(forks) {
        let (name, slots) = (function.name(), stack_slots(function));
        ensure!(
            slots.is_empty() || !graph.reaches(&name, &name),
            "the target region at {}:{} starts a `parallel` region under `{}`, which is recursive; \
             a device has room for one copy of the locals that its threads share, so move `parallel` out of it",
            region.file,
            region.line,
            demangle(&name),
        );
        for slot in slots {
            let mut new = add(module, slot.content_type(), slot.alignment());
            // Called from inside a parallel region, a function forks nothing, and needs a frame for each thread.
            if name != SERIAL_CODE {
                let builder = slot.before();
                let is_serial =
                    builder.call(value::function(module, IS_SERIAL).context("the runtime is incomplete")?, &[]);
                new = builder.select(is_serial, new, builder.slot_like(slot));
            }
            replace_slot(slot, new);
        }
    }
    Ok(())
}

pub fn check_size(module: &Module<'_>, region: &Region<'_>) -> Result<()> {
    let Region { file, line, .. } = region;
    let mut bytes = 0;
    for variable in variables(module) {
        bytes += variable.content_type().size(module).next_multiple_of(u64::from(variable.alignment().max(8)));
    }
    ensure!(
        bytes <= LIMIT,
        "the teams of the target region at {file}:{line} each share {bytes} bytes of locals, and a GPU has room for \
         {LIMIT}; make the arrays smaller, or map a buffer with a part for each team"
    );
    Ok(())
}

/// Moves team memory into a GPU's shared memory.
pub fn place_on_gpu(module: &Module<'_>) {
    for variable in variables(module) {
        let shared =
            value::add_variable(module, variable.content_type().undefined(), SHARED_SPACE, variable.alignment());
        variable.replace_with(shared.cast_to(variable.ty()));
    }
}
