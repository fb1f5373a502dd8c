//! Memory that the threads of a team share.

use anyhow::{Result, ensure};
use inkwell::module::Module;

use super::{OWN, TEAMS, is_slot};
use crate::key::Region;
use crate::llvm::portable::TEAM_SECTION;
use crate::llvm::value::{self, Type, Value};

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
    function.instructions().into_iter().filter(|instruction| instruction.is_slot()).collect()
}

/// Puts `new` in the place of a stack slot.
pub fn replace_slot<'ctx>(slot: Value<'ctx>, new: Value<'ctx>) {
    let is_lifetime = |user: &Value<'_>| user.callee_name().starts_with("llvm.lifetime");
    slot.users().into_iter().filter(is_lifetime).for_each(Value::erase);
    slot.replace_with(new);
}

/// Moves the locals of a team's serial code into team memory, since no thread of a GPU can see another's stack.
pub fn share_locals<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) -> Result<()> {
    for slot in stack_slots(main).into_iter().filter(|&slot| !is_slot(slot, OWN)) {
        ensure!(is_slot(slot, TEAMS), "LLVM has made a local that neither a team nor a thread owns");
        replace_slot(slot, add(module, slot.content_type(), slot.alignment()));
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
