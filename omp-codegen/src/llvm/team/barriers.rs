//! Trims the barriers of a kernel whose threads are proven to meet at each of them.
//!
//! The runtime counts the threads at every barrier, to learn of one that has failed. Where none can have failed since
//! the last barrier, the count is known. If no memory has been touched either, the barrier does nothing.

use std::collections::HashMap;

use inkwell::module::Module;

use super::{BARRIER, alike};
use crate::llvm::flow::Flow;
use crate::llvm::portable::is_primitive;
use crate::llvm::value::{self, Opcode, Value};

/// What a thread may have done since the last barrier.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Since {
    Nothing,
    Accessed,
    Failed,
}

pub fn trim<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) {
    // A barrier with any other vote has threads that wait for the end of a region.
    let all_vote = value::calls_of(module, BARRIER).iter().all(|barrier| barrier.operands()[0].as_integer() == Some(1));
    if !all_vote || !alike::barriers_agree(module, main) {
        return;
    }
    let (whole, mut flow) = (Flow::of(main), Flow::of(main));
    flow.keep_paths_to(|instruction| instruction.opcode() == Opcode::LLVMRet);
    let mut at_starts = vec![None; flow.blocks.len()];
    let (mut pending, mut found) = (vec![(0, Since::Nothing)], HashMap::new());
    while let Some((block, mut since)) = pending.pop() {
        if at_starts[block] >= Some(since) {
            continue;
        }
        at_starts[block] = Some(since);
        let (instructions, successors) = (&flow.blocks[block].instructions, &flow.blocks[block].successors);
        for &instruction in instructions {
            if instruction.callee_name() == BARRIER {
                found.insert(instruction, std::mem::replace(&mut since, Since::Nothing));
            } else {
                since = since.max(effect(instruction));
            }
        }
        // All threads take the same way from the test of a count.
        let condition = instructions.last().and_then(|last| last.operands().first().copied());
        if successors.len() < whole.blocks[block].successors.len() && condition.and_then(expected_count).is_none() {
            since = Since::Failed;
        }
        pending.extend(successors.iter().map(|&next| (next, since)));
    }
    for (barrier, since) in found.into_iter().filter(|(_, since)| *since != Since::Failed) {
        if let [test] = barrier.users()[..]
            && let Some(count) = expected_count(test)
        {
            if since == Since::Accessed {
                barrier.before().copy(barrier, &[]);
            }
            barrier.replace_with(count);
        }
    }
}

/// What a comparison compares the count of a barrier with.
fn expected_count(test: Value<'_>) -> Option<Value<'_>> {
    let [a, b] = (test.is_instruction() && test.opcode() == Opcode::LLVMICmp).then(|| test.operands())?[..] else {
        return None;
    };
    [(a, b), (b, a)].into_iter().find(|(count, _)| count.callee_name() == BARRIER).map(|(_, expected)| expected)
}

fn effect(instruction: Value<'_>) -> Since {
    match (instruction.opcode(), instruction.callee()) {
        (_, Some(callee)) if callee.is_function() && callee.has_attribute("speculatable") => Since::Nothing,
        (_, Some(callee)) if callee.name().starts_with("llvm.") || is_primitive(&callee.name()) => Since::Accessed,
        (_, Some(_)) => Since::Failed,
        (Opcode::LLVMLoad | Opcode::LLVMStore, _) => Since::Accessed,
        _ if instruction.is_atomic() => Since::Accessed,
        _ => Since::Nothing,
    }
}
