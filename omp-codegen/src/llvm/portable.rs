//! Frees rustc's bitcode of what only the host has: unwinding, the C library, and its processor.

use anyhow::Result;
use inkwell::context::Context;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::Module;

use super::machine::{self, Machine};
use super::value::{self, Linkage, Opcode, Type, Value};
use crate::options::Options;

/// The section of the runtime's statics that each team has a copy of.
pub const TEAM_SECTION: &str = ".omp_team";
/// Starts the name of the function that stands for a piece of inline assembly.
pub const ASSEMBLY: &str = "inline assembly";

/// Functions of Rust's libraries, and the runtime's functions of the same signature that take their place.
const REPLACED: [(&str, &str); 15] = [
    ("__rustc::rust_begin_unwind", "__omp_panic"),
    ("core::panicking::panic_bounds_check", "__omp_panic_index"),
    ("core::slice::index::slice_index_fail", "__omp_panic_range"),
    ("core::panicking::panic_misaligned_pointer_dereference", "__omp_panic_misaligned"),
    ("core::option::expect_failed", "__omp_panic_text"),
    ("std::panicking::begin_panic", "__omp_panic_text"),
    ("std::process::abort", "__omp_abort"),
    ("llvm.trap", "__omp_abort"),
    ("std::thread::functions::yield_now", "__omp_gpu_pause"),
    ("std::io::stdio::_print", "__omp_print"),
    ("std::io::stdio::_eprint", "__omp_eprint"),
    ("libm::math::sqrt::sqrt", "llvm.sqrt.f64"),
    ("libm::math::sqrt::sqrtf", "llvm.sqrt.f32"),
    ("libm::math::fma::fma", "llvm.fma.f64"),
    ("libm::math::fma::fmaf", "llvm.fma.f32"),
];

/// The C library's functions that the runtime has, as `__omp_<name>`, and with `f` added for `f32`.
const MATH: [&str; 29] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp2",
    "expm1", "fdim", "fmod", "hypot", "log", "log10", "log1p", "log2", "pow", "powi", "sin", "sinh", "tan", "tanh",
    "tgamma",
];

/// Whether each back end supplies this function, or the pass itself answers it.
pub fn is_primitive(name: &str) -> bool {
    name.starts_with("__omp_gpu_") || name.starts_with("__omp_pass_") || name == "__omp_kernel"
}

pub fn demangle(symbol: &str) -> String {
    // Linking and this pass add `.1` and the like to names.
    let symbol = symbol.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('.').unwrap_or(symbol);
    format!("{:#}", rustc_demangle::demangle(symbol))
}

pub fn is_allocator(path: &str) -> bool {
    path.strip_prefix("__rustc::__rust_").is_some_and(|rest| rest.contains("alloc"))
}

/// Turns a definition into a declaration.
fn remove_body<'ctx>(module: &Module<'ctx>, function: Value<'ctx>) {
    let name = function.name();
    function.set_name("");
    function.replace_with(value::declare(module, &name, function.content_type()));
}

/// The rewrites that change what the module needs. They are repeated after each link, before more is pulled in.
pub fn rewrite<'ctx>(
    context: &'ctx Context,
    module: &Module<'ctx>,
    gpu: &Machine,
    is_system: impl Fn(&str) -> bool,
) -> Result<()> {
    // Every function gets this in the end, so it also marks those that are done.
    const DONE: &str = "convergent";
    module.strip_debug_info();
    for alias in value::aliases(module) {
        // The definition takes the alias's place for callers in this module; later links ask for the alias anew.
        alias.replace_with(alias.operands()[0]);
    }
    let fresh = || value::functions(module).into_iter().filter(|function| !function.has_attribute(DONE));
    fresh().for_each(|function| function.remove_attribute("optnone"));
    gpu.run(module, "function(lower-invoke,unreachableblockelim)")?;
    for function in fresh() {
        function.remove_personality();
        function.instructions().into_iter().for_each(|instruction| lower(context, module, instruction));
    }
    for function in fresh() {
        let (symbol, is_defined) = (function.name(), !function.is_declaration());
        let path = demangle(&symbol);
        if let Some(name) = replacement(&symbol, &path) {
            let new = value::declare(module, &name, function.content_type());
            // `begin_panic` is generic, and only its form for `&str` is replaced.
            if new.content_type() == function.content_type() && (name != "__omp_panic_text" || takes_text(function)) {
                function.replace_with(new);
            }
        } else if is_defined && (is_allocator(&path) || is_system(&symbol)) {
            remove_body(module, function);
        } else if is_defined {
            function.add_attribute(DONE);
        }
    }
    // A write to a static must be refused, not optimised away.
    for variable in value::variables(module) {
        if variable.is_mutable() && variable.section() != TEAM_SECTION {
            variable.set_initial(None);
            variable.set_linkage(Linkage::LLVMExternalLinkage);
        }
    }
    if value::functions(module).iter().any(|f| f.is_declaration() && f.name().starts_with("__omp_x86")) {
        machine::link(module, machine::parse(context, include_str!("ir/x86.ll"))?)?;
    }
    gpu.run(module, "globaldce")
}

fn takes_text(function: Value<'_>) -> bool {
    function.content_type().text() == "void (ptr, i64, ptr)"
}

fn replacement(symbol: &str, path: &str) -> Option<String> {
    if let Some((_, new)) = REPLACED.iter().find(|(old, _)| *old == path) {
        return Some((*new).to_owned());
    }
    let parts: Vec<&str> = symbol.split('.').collect();
    let name = match parts[..] {
        ["llvm", "x86", ..] if include_str!("ir/x86.ll").contains(&format!("@__omp_{}(", &symbol[5..])) => {
            return Some(format!("__omp_{}", &symbol[5..]));
        }
        // Casts between floats and 128-bit integers crash the GPUs' back ends.
        ["llvm", cast @ ("fptosi" | "fptoui"), "sat", "i128", from] => return Some(format!("__omp_{cast}_{from}")),
        ["memcmp" | "bcmp"] => return Some("__omp_memcmp".to_owned()),
        ["llvm", name, "f32", ..] => format!("{name}f"),
        ["llvm", name, "f64", ..] | [name] => name.to_owned(),
        _ => return None,
    };
    MATH.iter()
        .any(|math| name.strip_prefix(math).is_some_and(|rest| rest.is_empty() || rest == "f"))
        .then(|| format!("__omp_{name}"))
}

/// Replaces an instruction that a GPU lacks by a call.
fn lower<'ctx>(context: &'ctx Context, module: &Module<'ctx>, instruction: Value<'ctx>) {
    let is_wide = || instruction.operands()[0].ty() == Type::of(context.i128_type());
    let suffix = || if instruction.ty() == Type::of(context.f32_type()) { "f32" } else { "f64" };
    let mut operands = None;
    let name = match (instruction.opcode(), instruction.callee()) {
        (Opcode::LLVMFRem, _) => format!("__omp_fmod{}", if suffix() == "f32" { "f" } else { "" }),
        (Opcode::LLVMSIToFP, _) if is_wide() => format!("__omp_sitofp_{}", suffix()),
        (Opcode::LLVMUIToFP, _) if is_wide() => format!("__omp_uitofp_{}", suffix()),
        (_, Some(callee)) if callee.is_assembly() => {
            // `black_box` is empty assembly.
            if callee.assembly().is_empty() && instruction.users().is_empty() {
                return instruction.erase();
            }
            operands = instruction.operands().split_last().map(|(_, arguments)| arguments.to_vec());
            format!("{ASSEMBLY} {:?}", callee.assembly())
        }
        _ => return,
    };
    let operands = operands.unwrap_or_else(|| instruction.operands());
    let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
    let function = value::declare(module, &name, instruction.ty().taking(&types));
    instruction.replace_with(instruction.before().call(function, &operands));
}

/// Removes the attributes that describe the host.
pub fn forget_processor(module: &Module<'_>) {
    for function in value::functions(module) {
        for name in ["target-cpu", "target-features", "probe-stack", "frame-pointer", "uwtable", "nonlazybind"] {
            function.remove_attribute(name);
        }
    }
}

/// Sets the attributes and flags of the finished module.
pub fn finish(module: &Module<'_>, options: &Options) {
    forget_processor(module);
    for function in value::functions(module).into_iter().filter(|function| !function.name().starts_with("llvm.")) {
        function.set_convention(LLVMCallConv::LLVMCCallConv);
        function.set_section("");
        function.add_attribute("nounwind");
        // Any function may reach a barrier, until the optimiser finds that it does not.
        function.add_attribute("convergent");

        let path = demangle(&function.name());
        let instructions = function.instructions();
        // Inlined, a panic with a fixed message needs neither a stack nor the formatting code.
        let is_library =
            path.starts_with("core::") || path.starts_with("omp_runtime::") && !path.contains("::inside::");
        let is_panic = is_library && function.has_attribute("noreturn") && instructions.len() < 32;
        let is_glue = ["__omp_panic", "__omp_abort", "__omp_run", "__omp_team_wait", "__omp_start_over"]
            .iter()
            .any(|start| path.starts_with(start));
        if (is_panic || is_glue) && !instructions.is_empty() {
            force_inline(function);
        }
        // libm's algorithms count on each rounding, and its volatile reads only raise flags that a GPU lacks.
        let is_libm = path.trim_start_matches('<').starts_with("libm::") || path.starts_with("__omp_");
        for instruction in instructions {
            match instruction.opcode() {
                Opcode::LLVMCall => instruction.set_convention(LLVMCallConv::LLVMCCallConv),
                Opcode::LLVMLoad if is_libm => instruction.set_volatile(false),
                Opcode::LLVMFAdd | Opcode::LLVMFSub | Opcode::LLVMFMul if options.fma && !is_libm => {
                    instruction.allow_fusing();
                }
                _ => {}
            }
        }
    }
    for variable in value::variables(module) {
        if variable.section() == TEAM_SECTION {
            variable.set_initial(Some(variable.content_type().undefined()));
        } else {
            variable.set_section("");
        }
    }
}

pub fn force_inline(function: Value<'_>) {
    let calls = function.users().into_iter().filter(|user| user.callee() == Some(function));
    for place in calls.chain([function]) {
        place.remove_attribute("noinline");
    }
    function.add_attribute("alwaysinline");
}
