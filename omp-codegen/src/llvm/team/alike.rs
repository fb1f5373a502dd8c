//! Proves that all the threads of a region, or all the teams, make the same calls of a marker.
//!
//! A value may differ if it is computed from one that does. Where a branch may differ, so may all that lies between it
//! and the point where its paths meet. A path that leads to no marker and does not return, such as a panic, is left out.

use std::collections::HashSet;

use anyhow::Result;
use inkwell::module::Module;

use super::{BARRIER, OWN, Regions, is_slot};
use crate::llvm::flow::Flow;
use crate::llvm::portable::is_primitive;
use crate::llvm::value::{self, Opcode, Value};

/// Those who share some work.
pub struct Peers {
    /// The runtime asks this, and calls `marker` in place of its checks if the answer is yes.
    pub question: &'static str,
    pub marker: &'static str,
}

pub const THREADS: Peers = Peers { question: "__omp_pass_threads_agree", marker: "__omp_pass_alike_in_threads" };
pub const TEAMS: Peers = Peers { question: "__omp_pass_teams_agree", marker: "__omp_pass_alike_in_teams" };

/// Whether the threads of each region agree.
pub fn threads_agree<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) -> Result<bool> {
    let (flow, regions) = (paths(main, THREADS.marker), Regions::of(main)?);
    // The sharing rights let no thread write what another reads between the same barriers, unless a lock parts them.
    let live = flow.blocks.iter().filter(|block| !block.successors.is_empty()).flat_map(|block| &block.instructions);
    let may_lock = live.copied().any(|instruction| regions.contains(instruction) && is_opaque(instruction));
    Ok(agree(module, main, &flow, THREADS.marker, |instruction| {
        is_slot(instruction, OWN) || regions.contains(instruction) && differs_in_team(instruction, may_lock)
    }))
}

/// Whether the teams agree.
pub fn teams_agree<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) -> bool {
    agree(module, main, &paths(main, TEAMS.marker), TEAMS.marker, |instruction| match instruction.opcode() {
        Opcode::LLVMLoad => !reads_constant(instruction),
        Opcode::LLVMCall => {
            let name = instruction.callee_name();
            !name.starts_with("llvm.") && !SAME_IN_GRID.contains(&name.as_str())
        }
        _ => instruction.is_slot() || instruction.is_atomic(),
    })
}

/// Whether the threads of a team are always at the same barrier of the optimised `main`, where one may have copies.
pub fn barriers_agree<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) -> bool {
    agree(module, main, &paths(main, BARRIER), BARRIER, |instruction| differs_in_team(instruction, true))
}

/// Whether the result may differ between threads even if the operands do not.
fn differs_in_team(instruction: Value<'_>, loads_differ: bool) -> bool {
    match instruction.opcode() {
        Opcode::LLVMLoad if loads_differ => !reads_constant(instruction),
        Opcode::LLVMAlloca => true,
        _ => is_opaque(instruction) || DIFFER_IN_TEAM.contains(&instruction.callee_name().as_str()),
    }
}

/// The primitives whose result is not the same for a whole team.
const DIFFER_IN_TEAM: [&str; 3] = [super::THREAD, "__omp_gpu_shuffle", "__omp_gpu_ballot"];
const SAME_IN_GRID: [&str; 4] = ["__omp_gpu_teams", "__omp_gpu_threads", "__omp_pass_control", TEAMS.marker];

fn is_opaque(instruction: Value<'_>) -> bool {
    let name = instruction.callee_name();
    let is_call = instruction.callee().is_some() && !name.starts_with("llvm.") && !is_primitive(&name);
    is_call || instruction.is_atomic() || instruction.is_volatile()
}

/// Whether a load reads the kernel's arguments or a constant.
pub fn reads_constant(load: Value<'_>) -> bool {
    let base = load.operands()[0].base();
    base == load.parent().parameters()[1] || base.is_variable() && !base.is_mutable()
}

fn paths<'ctx>(main: Value<'ctx>, marker: &str) -> Flow<'ctx> {
    let mut flow = Flow::of(main);
    flow.keep_paths_to(|it| it.opcode() == Opcode::LLVMRet || it.callee_name() == marker);
    flow
}

fn agree<'ctx>(
    module: &Module<'ctx>,
    main: Value<'ctx>,
    flow: &Flow<'ctx>,
    marker: &str,
    is_source: impl Fn(Value<'ctx>) -> bool,
) -> bool {
    let markers = value::calls_of(module, marker);
    if markers.iter().any(|marker| marker.parent() != main) {
        return false;
    }
    let (points, mut differing) = (flow.meeting_points(), HashSet::new());
    let mut pending: Vec<_> = flow.instructions().filter(|&instruction| is_source(instruction)).collect();
    while let Some(instruction) = pending.pop() {
        let Some(block) = flow.block_of(instruction).filter(|_| differing.insert(instruction)) else { continue };
        pending.extend(instruction.users());
        if flow.blocks[block].instructions.last() == Some(&instruction) && flow.blocks[block].successors.len() > 1 {
            let is_phi = |it: &Value<'_>| it.opcode() == Opcode::LLVMPHI;
            let all = |block: usize| flow.blocks[block].instructions.iter().copied();
            let between = flow.between(block, points[block]).into_iter().flat_map(all);
            pending.extend(between.filter(|it| is_phi(it) || markers.contains(it)));
            pending.extend(points[block].into_iter().flat_map(all).filter(is_phi));
        }
    }
    !markers.iter().any(|marker| differing.contains(marker))
}
