//! Keeps subscripts of 32 bits that narrow. A GPU compares two in one instruction, and finds an address in another.

use anyhow::Result;
use inkwell::module::Module;

use super::machine::Machine;
use super::value::{self, Opcode, Value};

pub fn subscripts(module: &Module<'_>, gpu: &Machine) -> Result<()> {
    // LLVM narrows a comparison only if nothing else uses its wide operands. It also sinks the addresses again.
    if move_addresses_up(module) {
        gpu.run(module, "function(instcombine<no-verify-fixpoint>)")?;
        move_addresses_up(module);
    }
    Ok(())
}

/// Gives each address its own widening, right after the subscript is computed, and says whether there were any. The back
/// end would move only the widening there, and it makes a `mad.wide` only within a block.
fn move_addresses_up(module: &Module<'_>) -> bool {
    let mut has_moved = false;
    for function in value::functions(module).into_iter().filter(|function| !function.is_declaration()) {
        let entry = function.blocks()[0];
        for address in function.instructions().into_iter().filter(|it| it.opcode() == Opcode::LLVMGetElementPtr) {
            let [base, index] = address.operands()[..] else { continue };
            if !index.is_instruction() || !matches!(index.opcode(), Opcode::LLVMZExt | Opcode::LLVMSExt) {
                continue;
            }
            let narrow = index.operands()[0];
            let is_early = |value: Value<'_>| !value.is_instruction() || value.block() == entry;
            if is_early(base) && !is_early(narrow) && !matches!(narrow.opcode(), Opcode::LLVMPHI | Opcode::LLVMInvoke) {
                let builder = narrow.after();
                let wide = builder.copy(index, &[narrow]);
                let inputs = address.inputs().into_iter().map(|input| if input == index { wide } else { input });
                address.replace_with(builder.copy(address, &Vec::from_iter(inputs)));
                has_moved = true;
            }
        }
    }
    has_moved
}
