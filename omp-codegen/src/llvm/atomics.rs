//! Fits atomic instructions to what a GPU has.

use anyhow::Result;
use inkwell::context::Context;
use inkwell::module::Module;

use super::machine::Machine;
use super::team;
use super::value::{self, Opcode, Ordering, Type, Value};

fn all<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = Value<'ctx>> {
    value::functions(module).into_iter().flat_map(Value::instructions).filter(|instruction| instruction.is_atomic())
}

/// Limits them to the threads of the device, which each back end calls by its own name.
pub fn set_scope(module: &Module<'_>, scope: &str) {
    all(module).for_each(|atomic| atomic.set_scope(scope));
}

/// Adds the fences that NVPTX's back end leaves out, since it drops the ordering of an `atomicrmw`.
pub fn add_fences(module: &Module<'_>) {
    use Ordering::*;
    for update in all(module).filter(|atomic| atomic.opcode() == Opcode::LLVMAtomicRMW) {
        let (before, after) = match update.ordering() {
            LLVMAtomicOrderingAcquire => (None, true),
            LLVMAtomicOrderingRelease => (Some(LLVMAtomicOrderingRelease), false),
            LLVMAtomicOrderingAcquireRelease => (Some(LLVMAtomicOrderingRelease), true),
            LLVMAtomicOrderingSequentiallyConsistent => (Some(LLVMAtomicOrderingSequentiallyConsistent), true),
            _ => (None, false),
        };
        if let Some(ordering) = before {
            update.before().fence(ordering);
        }
        if after {
            update.after().fence(LLVMAtomicOrderingAcquire);
        }
    }
}

/// PTX has no atomic access to a stack, which no other thread can see anyway. So in a kernel that has one, each access
/// tests its address, and is a plain one there. The back end folds the test where it knows the address space.
pub fn allow_on_stack<'ctx>(context: &'ctx Context, module: &Module<'ctx>, gpu: &Machine) -> Result<()> {
    if value::functions(module).into_iter().all(|function| team::memory::stack_slots(function).is_empty()) {
        return Ok(());
    }
    let test = Type::of(context.bool_type()).taking(&[Type::of(context.ptr_type(0.into()))]);
    let is_on_stack = value::declare(module, "llvm.nvvm.isspacep.local", test);
    for (number, atomic) in
        all(module).filter(|atomic| atomic.opcode() != Opcode::LLVMFence).collect::<Vec<_>>().into_iter().enumerate()
    {
        let (operands, plain) = (atomic.operands(), format!("plain.{number}"));
        let address = operands[usize::from(atomic.opcode() == Opcode::LLVMStore)];
        let either = value::choice(module, atomic.outline(module, &plain), Some(atomic.outline(module, "atomic")));
        gpu.run_on(module, &plain, "lower-atomic")?;
        let builder = atomic.before();
        let arguments = [vec![builder.call(is_on_stack, &[address])], atomic.inputs()].concat();
        atomic.replace_with(builder.call(either, &arguments));
    }
    Ok(())
}
