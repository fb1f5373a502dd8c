//! Modules, passes and code generation, with LLVM's errors as values.

use anyhow::{Result, anyhow};
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::support::LLVMString;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};

use super::value::{self, Linkage};

pub fn initialize() {
    let config = InitializationConfig::default();
    Target::initialize_nvptx(&config);
    Target::initialize_amd_gpu(&config);
    Target::initialize_x86(&config);
    Target::initialize_aarch64(&config);
    // A bounds check is an exit, and would keep an inner loop from being unrolled.
    value::set_option(c"-unroll-runtime-multi-exit");
    // It gives most loops more counters and instructions, and `ptxas` has its own.
    value::set_option(c"-disable-lsr");
    value::set_option(c"-nvptx-mad-wide-opt");
}

pub fn failed(step: &str) -> impl Fn(LLVMString) -> anyhow::Error {
    move |error| anyhow!("LLVM failed to {step}: {}", error.to_string_lossy())
}

/// A processor to optimise and emit code for.
pub struct Machine(TargetMachine);

impl Machine {
    pub fn new(triple: &str, cpu: &str, features: &str, level: OptimizationLevel) -> Result<Self> {
        let triple = TargetTriple::create(triple);
        let target = Target::from_triple(&triple).map_err(failed("find a back end"))?;
        let machine = target.create_target_machine(&triple, cpu, features, level, RelocMode::PIC, CodeModel::Default);
        machine.map(Self).ok_or_else(|| anyhow!("LLVM has no processor `{cpu}`"))
    }

    /// Makes `module` one for this machine. All the machines in use lay out Rust's types alike.
    pub fn adopt(&self, module: &Module<'_>) {
        module.set_triple(&self.0.get_triple());
        module.set_data_layout(&self.0.get_target_data().get_data_layout());
    }

    pub fn run(&self, module: &Module<'_>, passes: &str) -> Result<()> {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(false);
        options.set_loop_interleaving(false);
        options.set_loop_slp_vectorization(false);
        module.run_passes(passes, &self.0, options).map_err(failed("optimise"))
    }

    pub fn run_on(&self, module: &Module<'_>, function: &str, passes: &str) -> Result<()> {
        let function = module.get_function(function).ok_or_else(|| anyhow!("a kernel has no `{function}`"))?;
        function.run_passes(passes, &self.0, PassBuilderOptions::create()).map_err(failed("optimise"))
    }

    pub fn emit(&self, module: &Module<'_>, file: FileType) -> Result<Vec<u8>> {
        module.verify().map_err(failed("verify a kernel"))?;
        Ok(self.0.write_to_memory_buffer(module, file).map_err(failed("emit code"))?.as_slice().to_vec())
    }
}

pub fn parse<'ctx>(context: &'ctx Context, ir: &str) -> Result<Module<'ctx>> {
    context
        .create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(ir.as_bytes(), "ir"))
        .map_err(failed("read IR"))
}

/// Marks every exported definition as one that a link takes only if it is needed, and that is dropped if unused.
pub fn make_optional(module: &Module<'_>) {
    module.set_inline_assembly("");
    for global in value::globals(module) {
        match global.linkage() {
            Linkage::LLVMAppendingLinkage => global.erase(),
            Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage => {}
            _ if global.is_declaration() => {}
            _ => global.set_linkage(Linkage::LLVMLinkOnceODRLinkage),
        }
    }
}

/// A module of optional definitions, each of which is read from `bitcode` only when a link needs it.
pub fn read_library<'ctx>(context: &'ctx Context, bitcode: &[u8]) -> Result<Module<'ctx>> {
    let library = read_lazily(context, bitcode)?;
    make_optional(&library);
    Ok(library)
}

fn read_lazily<'ctx>(context: &'ctx Context, bitcode: &[u8]) -> Result<Module<'ctx>> {
    value::read_lazily(context, bitcode).ok_or_else(|| anyhow!("LLVM failed to read bitcode"))
}

/// Moves into `module` what it needs of `library`.
pub fn link<'ctx>(module: &Module<'ctx>, library: Module<'ctx>) -> Result<()> {
    library.set_triple(&module.get_triple());
    library.set_data_layout(&module.get_data_layout());
    module.link_in_module(library).map_err(failed("link"))
}

/// `ir` for `machine`, with what it needs of the library `bitcode`.
pub fn extract<'ctx>(context: &'ctx Context, ir: &str, bitcode: &[u8], machine: &Machine) -> Result<Module<'ctx>> {
    let module = parse(context, ir)?;
    machine.adopt(&module);
    link(&module, read_lazily(context, bitcode)?)?;
    Ok(module)
}

/// Makes every definition but the functions `roots` internal.
pub fn internalize(module: &Module<'_>, roots: &[&str]) {
    for global in value::globals(module).into_iter().filter(|global| !global.is_declaration()) {
        let is_root = roots.contains(&global.name().as_str());
        global.set_linkage(if is_root { Linkage::LLVMExternalLinkage } else { Linkage::LLVMInternalLinkage });
    }
}

pub fn nvidia(sm: u32) -> Result<Machine> {
    // PTX 7.0 came with CUDA 11.0. A later GPU gets the first version that knows it.
    let version = if sm <= 80 { "+ptx70" } else { "" };
    Machine::new("nvptx64-nvidia-cuda", &format!("sm_{sm}"), version, OptimizationLevel::Aggressive)
}

pub fn host(triple: &str) -> Result<Machine> {
    Machine::new(triple, "generic", "", OptimizationLevel::Less)
}
