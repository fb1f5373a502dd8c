//! Turns a kernel's module into code for each kind of device.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::FileType;

use super::gather::Entry;
use super::kernel::specialise;
use super::machine::Machine;
use super::portable::demangle;
use super::{atomics, branches, markers, narrow, team, value};

/// Tidies up once the primitives are inlined and the arguments are known to be parameters.
const TIDY: &str =
    "always-inline,globaldce,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce)";

/// An optimised kernel, with the name of its entry.
pub struct Kernel<'a, 'ctx> {
    pub context: &'ctx Context,
    pub module: &'a Module<'ctx>,
    pub name: &'a str,
    pub entry: &'a Entry,
    /// The size of every team, if it is fixed.
    pub threads: Option<u64>,
}

impl<'ctx> Kernel<'_, 'ctx> {
    fn specialise(&self, machine: &Machine, primitives: &str) -> Result<Module<'ctx>> {
        specialise(self.context, self.module, machine, primitives, (self.name, self.entry))
    }

    /// The final IR and the PTX.
    pub fn ptx(&self, gpu: &Machine) -> Result<(String, String)> {
        let module = self.specialise(gpu, include_str!("ir/nvptx.ll"))?;
        if let Some(threads) = self.threads {
            // The driver then leaves a team of that size enough registers.
            markers::helper(&module, self.name)?.add_attribute(&format!("nvvm.maxntid={threads}"));
        }
        team::memory::place_on_gpu(&module);
        atomics::add_fences(&module);
        atomics::set_scope(&module, "device");
        gpu.run(&module, TIDY)?;
        atomics::allow_on_stack(self.context, &module, gpu)?;
        // As a second use, one would keep a subscript's widening from the address that it could be fused with.
        markers::take(&module, "llvm.assume");
        gpu.run(&module, TIDY)?;
        narrow::subscripts(&module, gpu)?;
        // PTX allows few characters in a name.
        for (number, global) in value::globals(&module).into_iter().enumerate() {
            if !global.is_declaration() && global.name() != self.name {
                let words = demangle(&global.name()).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                global.set_name(&format!("_{number}_{words:.80}"));
            }
        }
        let (ir, ptx) = (module.to_string(), gpu.emit(&module, FileType::Assembly)?);
        Ok((ir, branches::negate_skips(str::from_utf8(&ptx)?)))
    }

    /// An object file for the emulated device.
    pub fn object(&self, host: &Machine) -> Result<Vec<u8>> {
        let module = self.specialise(host, include_str!("ir/emulated.ll"))?;
        // All the threads of an emulated team take turns on one thread of the host.
        for variable in team::memory::variables(&module) {
            variable.set_section("");
            variable.set_thread_local();
        }
        for function in value::functions(&module).into_iter().filter(|function| !function.is_declaration()) {
            function.add_attribute("probe-stack=inline-asm");
        }
        host.run(&module, TIDY)?;
        host.emit(&module, FileType::Object)
    }

    /// Writes a code object for an AMD GPU to `path`, with the linker that comes with `rustc`.
    pub fn code_object(&self, gfx: &str, rustc: &Path, path: &Path) -> Result<()> {
        const GLOBAL_SPACE: u32 = 1;
        let gpu = Machine::new("amdgcn-amd-amdhsa", gfx, "", OptimizationLevel::Default)?;
        let module = self.specialise(&gpu, include_str!("ir/amdgpu.ll"))?;
        team::memory::place_on_gpu(&module);
        // Rust's pointers are flat. Here constants and stacks each have an address space of their own.
        for variable in value::variables(&module).into_iter().filter(|variable| !variable.is_mutable()) {
            let new = value::add_variable(&module, variable.operands()[0], GLOBAL_SPACE, variable.alignment());
            new.set_immutable();
            variable.replace_with(new.cast_to(variable.ty()));
        }
        for slot in value::functions(&module).into_iter().flat_map(team::memory::stack_slots) {
            let builder = slot.before();
            team::memory::replace_slot(slot, builder.cast(builder.slot_like(slot), slot.ty()));
        }
        atomics::set_scope(&module, "agent");
        gpu.run(&module, "default<O2>")?;

        let object = path.with_added_extension("o");
        std::fs::write(&object, gpu.emit(&module, FileType::Object)?)?;
        let libraries = Command::new(rustc).arg("--print=target-libdir").output()?.stdout;
        let linker = Path::new(String::from_utf8_lossy(&libraries).trim_end()).with_file_name("bin/rust-lld");
        let mut link = Command::new(&linker);
        link.args(["-flavor", "gnu", "-shared", "--no-undefined", "-o"]).args([path, &object]);
        let status = link.status().with_context(|| format!("code for {gfx} needs {}", linker.display()))?;
        ensure!(status.success(), "the code for {gfx} does not link");
        Ok(std::fs::remove_file(object)?)
    }
}
