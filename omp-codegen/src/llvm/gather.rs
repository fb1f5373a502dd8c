//! Collects a program's kernels, and all that they call, into one module.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, bail};
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

use super::archive::Index;
use super::machine::{self, Machine};
use super::value::{self, Linkage, Value};
use super::{portable, requests};
use crate::key::Key;
use crate::options::Options;
use crate::search;

/// The function that each launch calls in the nested build, with the arguments that [`Entry::read`] takes apart.
const MARKER: &str = "__omp_kernel";

const ROOTS: &str = concat!(include_str!("ir/roots.ll"), include_str!("ir/starts.ll"));

/// A kernel as its marker describes it.
pub struct Entry {
    pub key: Key,
    /// The symbol of the function that runs the region's body on a pointer to its arguments.
    pub body: String,
    pub argument_size: u64,
    pub argument_alignment: u64,
}

impl Entry {
    fn read(marker: Value<'_>) -> Option<Self> {
        let [region, region_length, instance, instance_length, id, size, alignment, body, _] = marker.operands()[..]
        else {
            return None;
        };
        let (region, instance) = (region.as_text(region_length)?, instance.as_text(instance_length)?);
        Some(Self {
            key: Key { region, instance, id: id.as_integer()? },
            body: body.name(),
            argument_size: size.as_integer()?,
            argument_alignment: alignment.as_integer()?,
        })
    }
}

pub struct Program {
    /// In the table's order.
    pub entries: Vec<Entry>,
    /// A library of optional definitions, free of anything particular to the host.
    pub bitcode: Vec<u8>,
    /// The host's target triple.
    pub host: String,
    /// The clauses of `requires!` in any crate, with blanks between.
    pub requires: String,
}

impl Program {
    /// What the lean forms of some kernels need of [`Self::bitcode`], which is far quicker for each of them to read.
    pub fn lean_bitcode(&self, entries: &[Entry], gpu: &Machine) -> Result<Vec<u8>> {
        let mut ir = ROOTS.to_owned();
        for (number, Entry { body, .. }) in entries.iter().enumerate() {
            ir += &format!("declare void @\"{body}\"(ptr)\ndefine ptr @root.{number}() {{ ret ptr @\"{body}\" }}\n");
        }
        let context = Context::create();
        let module = machine::extract(&context, &ir, &self.bitcode, gpu)?;
        requests::answer(&module, "__omp_pass_is_lean", true);
        gpu.run(&module, "function(sroa,sccp,simplifycfg),globaldce")?;
        machine::make_optional(&module);
        Ok(module.write_bitcode_to_memory().as_slice().to_vec())
    }
}

/// Gathers the kernels whose region `is_live`.
pub fn gather(index: &Index<'_>, gpu: &Machine, options: &Options, is_live: impl Fn(&str) -> bool) -> Result<Program> {
    let context = Context::create();
    let module = machine::parse(&context, ROOTS)?;
    gpu.adopt(&module);
    let mut host = String::new();
    let launching = index.modules.iter().filter(|bitcode| search::contains(bitcode, MARKER));
    for (number, bitcode) in launching.enumerate() {
        let buffer = MemoryBuffer::create_from_memory_range(bitcode, "bitcode");
        let library = Module::parse_bitcode_from_buffer(&buffer, &context).map_err(machine::failed("read bitcode"))?;
        host = library.get_triple().as_str().to_string_lossy().into_owned();
        machine::make_optional(&library);
        for (count, marker) in value::calls_of(&library, MARKER).into_iter().enumerate() {
            marker.parent().set_name(&format!("marker.{number}.{count}"));
            marker.parent().set_linkage(Linkage::LLVMExternalLinkage);
        }
        machine::link(&module, library)?;
    }
    resolve(&context, &module, index, gpu)?;
    portable::finish(&module, options);

    let mut entries = read_entries(&module, gpu)?;
    entries.retain(|entry| is_live(&entry.key.region));
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    let layout = |entry: &Entry| (entry.argument_size, entry.argument_alignment);
    if let Some([entry, _]) = entries.array_windows().find(|[a, b]| a.key == b.key && layout(a) != layout(b)) {
        let region = entry.key.parts()?;
        bail!("two target regions at {}:{} have the same key; move one to another line", region.file, region.line);
    }
    // Each crate that uses a generic region at some type has its own copy.
    entries.dedup_by(|a, b| a.key == b.key);
    machine::make_optional(&module);
    Ok(Program {
        entries,
        bitcode: module.write_bitcode_to_memory().as_slice().to_vec(),
        host,
        requires: requires(index),
    })
}

/// Each clause of `requires!` leaves a symbol that is named after it.
fn requires(index: &Index<'_>) -> String {
    const CLAUSES: [&str; 4] =
        ["unified_shared_memory", "unified_address", "dynamic_allocators", "atomic_default_mem_order"];
    let names = index.modules.iter().flat_map(|bitcode| search::after_each(bitcode, "__omp_requires_"));
    let clauses = names.filter_map(|name| CLAUSES.into_iter().find(|clause| name.starts_with(clause.as_bytes())));
    Vec::from_iter(clauses.collect::<BTreeSet<_>>()).join(" ")
}

/// Links in definitions until no module has one that is lacking.
fn resolve<'ctx>(context: &'ctx Context, module: &Module<'ctx>, index: &Index<'_>, gpu: &Machine) -> Result<()> {
    let mut asked = BTreeSet::new();
    loop {
        portable::rewrite(context, module, gpu, |name| index.system.contains(name.as_bytes()))?;
        let lacking = value::globals(module).into_iter().filter(|global| global.is_declaration()).map(Value::name);
        let lacking: Vec<_> = lacking.filter(|name| !name.starts_with("llvm.") && asked.insert(name.clone())).collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let defines = |name: &String| {
            let loose = |&module: &usize| search::contains(index.modules[module], name);
            let listed = index.symbols.get(name.as_bytes()).copied();
            listed.map_or_else(|| index.loose.iter().copied().filter(loose).collect(), |module| vec![module])
        };
        let wanted = lacking.iter().filter(|name| !portable::is_primitive(name));
        for number in wanted.flat_map(defines).collect::<BTreeSet<_>>() {
            let library = value::read_lazily(context, index.modules[number]).context("LLVM failed to read bitcode")?;
            machine::make_optional(&library);
            machine::link(module, library)?;
        }
    }
}

/// Folds the arguments of each marker to constants, in a copy that has no kernel bodies to optimise.
fn read_entries(module: &Module<'_>, gpu: &Machine) -> Result<Vec<Entry>> {
    const BODY: usize = 7;
    for (number, marker) in value::calls_of(module, MARKER).into_iter().enumerate() {
        let body = marker.operands()[BODY];
        body.set_name(&format!("{}.{number}", body.name()));
        body.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
    }
    let copy = module.clone();
    for marker in value::calls_of(&copy, MARKER) {
        portable::remove_body(&copy, marker.operands()[BODY]);
    }
    ["roots", "starts"].iter().filter_map(|name| value::function(&copy, name)).for_each(Value::erase);
    gpu.run(&copy, "globaldce,default<O2>")?;
    let entries = value::calls_of(&copy, MARKER).into_iter().map(Entry::read).collect::<Option<_>>();
    entries.context("a kernel's key is not a constant; omp and omp-codegen must have the same version")
}
