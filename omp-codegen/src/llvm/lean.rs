//! Moves the conditions that the lean form of a kernel counts on to its start, where it can still start over.

use std::collections::HashMap;

use anyhow::Result;
use inkwell::module::Module;

use super::markers::helper;
use super::team::alike::reads_constant;
use super::value::{self, Builder, Opcode, Value};

/// The runtime's request, with the condition.
pub const TEST: &str = "__omp_pass_test_at_start";
/// The runtime's function that acts on it.
pub const START_OVER: &str = "__omp_start_over_unless";

/// It is false if a condition cannot move, or never holds.
pub fn move_tests<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) -> Result<bool> {
    let (tests, mut copies) = (value::calls_of(module, TEST), HashMap::new());
    let builder = main.instructions()[0].before();
    for test in &tests {
        let condition = test.operands()[0];
        if condition.as_integer() == Some(1) {
            continue;
        }
        let can_move = test.parent() == main && !condition.is_constant();
        let Some(copy) = can_move.then(|| copy(&builder, condition, &mut copies)).flatten() else { return Ok(false) };
        // Where the test would never have been reached, the copy may be poison.
        builder.call(helper(module, START_OVER)?, &[builder.freeze(copy)]);
    }
    tests.into_iter().for_each(Value::erase);
    Ok(true)
}

/// Computes `value` again, if it follows from the kernel's arguments by steps that cannot trap.
fn copy<'ctx>(
    builder: &Builder<'ctx>,
    value: Value<'ctx>,
    copies: &mut HashMap<Value<'ctx>, Value<'ctx>>,
) -> Option<Value<'ctx>> {
    use Opcode::*;
    if let Some(&known) = copies.get(&value).or((!value.is_instruction()).then_some(&value)) {
        return Some(known);
    }
    let is_pure = match value.opcode() {
        LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr | LLVMXor | LLVMICmp => true,
        LLVMSelect | LLVMZExt | LLVMSExt | LLVMTrunc | LLVMExtractValue | LLVMGetElementPtr | LLVMFreeze => true,
        LLVMUDiv | LLVMURem => value.operands()[1].as_integer().is_some_and(|divisor| divisor != 0),
        LLVMLoad => reads_constant(value) && value.operands()[0].inputs().iter().all(|input| !input.is_instruction()),
        LLVMCall if ["__omp_gpu_threads", "__omp_gpu_teams"].contains(&value.callee_name().as_str()) => true,
        LLVMCall => value.callee_name().starts_with("llvm.") && value.callee()?.has_attribute("speculatable"),
        _ => false,
    };
    let inputs = is_pure.then(|| value.inputs())?.into_iter().map(|input| copy(builder, input, copies));
    let new = builder.copy(value, &inputs.collect::<Option<Vec<_>>>()?);
    copies.insert(value, new);
    Some(new)
}
