//! Leaves the effects of serial code to thread 0, and adds the barriers by which all threads read the same values.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use inkwell::module::Module;

use super::{BEGIN, END, Regions, THREAD, alike, memory, written_by};
use crate::llvm::flow::Flow;
use crate::llvm::markers::{self, helper};
use crate::llvm::portable::{self, demangle};
use crate::llvm::value::{self, Opcode, Type, Value};

/// What the serial code does to memory in one step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access<'ctx> {
    by_all: bool,
    writes: bool,
    /// The only variable that it touches, if that is known.
    variable: Option<Value<'ctx>>,
}

impl<'ctx> Access<'ctx> {
    const REGION: Self = Self { by_all: true, writes: true, variable: None };
    const ANY_READ: Self = Self { writes: false, ..Self::REGION };

    fn to(self, pointer: Value<'ctx>) -> Self {
        Self { variable: Some(pointer.base()).filter(|base| base.is_variable()), ..self }
    }

    fn races_with(self, other: Self) -> bool {
        let are_apart = self.variable.zip(other.variable).is_some_and(|(a, b)| a != b);
        (self.by_all || other.by_all) && (self.writes || other.writes) && !are_apart
    }
}

struct Guard<'a, 'ctx> {
    module: &'a Module<'ctx>,
    accesses: HashMap<Value<'ctx>, Access<'ctx>>,
}

/// Rewrites `main`, whose serial code has no local left, and erases the marks around its regions.
pub fn serial_code<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) -> Result<()> {
    let (regions, mut guard) = (Regions::of(main)?, Guard { module, accesses: HashMap::new() });
    let serial: Vec<_> = Flow::of(main).instructions().filter(|&instruction| !regions.contains(instruction)).collect();
    serial.into_iter().try_for_each(|instruction| guard.add(instruction))?;
    let wait = helper(module, "__omp_team_wait")?;
    for instruction in guard.needing_barriers(&Flow::of(main)) {
        instruction.before().call(wait, &[]);
    }
    markers::take(module, BEGIN);
    markers::take(module, END);
    for call in value::calls_of(module, "__omp_pass_thread_at_fork") {
        call.replace_with(call.before().call(helper(module, THREAD)?, &[]));
    }
    Ok(())
}

impl<'ctx> Guard<'_, 'ctx> {
    fn add(&mut self, instruction: Value<'ctx>) -> Result<()> {
        let (name, is_plain) = (instruction.callee_name(), !instruction.is_atomic() && !instruction.is_volatile());
        let access = match instruction.opcode() {
            Opcode::LLVMLoad if is_plain && alike::reads_constant(instruction) => return Ok(()),
            Opcode::LLVMLoad if is_plain => Access::ANY_READ.to(instruction.operands()[0]),
            // Of the threads that fail, the first reports. None may go ahead of a failure of thread 0.
            Opcode::LLVMUnreachable => Access::ANY_READ,
            Opcode::LLVMCall if instruction.callee().is_some_and(is_report) => Access::ANY_READ,
            Opcode::LLVMCall if name == BEGIN => Access::REGION,
            Opcode::LLVMCall if name.starts_with("llvm.memset") && self.fill_together(instruction)? => return Ok(()),
            Opcode::LLVMCall if name.starts_with("llvm.mem") => return self.leave_to_first(instruction),
            Opcode::LLVMCall if name.starts_with("llvm.") || portable::is_primitive(&name) => return Ok(()),
            Opcode::LLVMCall | Opcode::LLVMStore => return self.leave_to_first(instruction),
            _ if is_plain => return Ok(()),
            _ => return self.leave_to_first(instruction),
        };
        self.accesses.insert(instruction, access);
        Ok(())
    }

    /// Has only thread 0 run `instruction`, and gives any result to the others through team memory.
    fn leave_to_first(&mut self, instruction: Value<'ctx>) -> Result<()> {
        let (module, builder) = (self.module, instruction.before());
        let is_store = instruction.opcode() == Opcode::LLVMStore && !instruction.is_atomic();
        let access = Access { by_all: false, ..Access::REGION };
        let access = written_by(instruction).filter(|_| is_store).map_or(access, |pointer| access.to(pointer));
        let arguments = [vec![builder.call(helper(module, "is_first")?, &[])], instruction.inputs()].concat();
        let guarded = builder.call(value::choice(module, instruction.outline(module, "effect"), None), &arguments);
        self.accesses.insert(guarded, access);
        if instruction.users().is_empty() {
            instruction.erase();
            return Ok(());
        }
        let result = memory::add(module, instruction.ty(), 16);
        let (store, load) = (builder.store(result, guarded), builder.load(instruction.ty(), result));
        instruction.replace_with(load);
        self.add(store)?;
        self.add(load)
    }

    /// Shares out among the threads a `memset` of whole words of a variable, and says whether it is one.
    fn fill_together(&mut self, memset: Value<'ctx>) -> Result<bool> {
        const WORD: u32 = 8;
        let [variable, byte, length, ..] = memset.operands()[..] else { return Ok(false) };
        let bytes = length.as_integer().filter(|bytes| variable.is_variable() && bytes % u64::from(WORD) == 0);
        let Some(words) =
            bytes.map(|bytes| Type::of(self.module.get_context().i32_type()).integer(bytes / u64::from(WORD)))
        else {
            return Ok(false);
        };
        variable.set_alignment(variable.alignment().max(WORD));
        let fill = memset.before().call(helper(self.module, "fill")?, &[variable, byte, words]);
        self.accesses.insert(fill, Access::REGION.to(variable));
        memset.erase();
        Ok(true)
    }

    /// The instructions that may race with an access since the last barrier.
    fn needing_barriers(&self, flow: &Flow<'ctx>) -> HashSet<Value<'ctx>> {
        let (mut needing, mut at_starts) = (HashSet::new(), vec![HashSet::new(); flow.blocks.len()]);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (number, block) in flow.blocks.iter().enumerate() {
                let mut recent: HashSet<Access<'_>> = at_starts[number].clone();
                for (instruction, &access) in block.instructions.iter().filter_map(|it| self.accesses.get_key_value(it))
                {
                    if needing.contains(instruction) || recent.iter().any(|earlier| earlier.races_with(access)) {
                        needing.insert(*instruction);
                        recent.clear();
                    }
                    // A region ends with a barrier.
                    recent.extend((access != Access::REGION).then_some(access));
                }
                for &next in &block.successors {
                    has_changed |= !recent.is_subset(&at_starts[next]);
                    at_starts[next].extend(&recent);
                }
            }
        }
        needing
    }
}

/// Whether `function` is one of the runtime's that report a failure and end the thread.
fn is_report(function: Value<'_>) -> bool {
    demangle(&function.name()).starts_with("omp_runtime::inside::panic::") && function.has_attribute("noreturn")
}
