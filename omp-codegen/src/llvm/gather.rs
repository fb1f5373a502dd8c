//! Collects a program's kernels, and all that they call, into one module.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, bail};
use inkwell::context::Context;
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
        let context = Context::create();
        let module = machine::extract(&context, &roots(entries), &self.bitcode, gpu)?;
        requests::answer(&module, "__omp_pass_is_lean", true);
        gpu.run(&module, "function(sroa,sccp,simplifycfg),globaldce")?;
        machine::make_optional(&module);
        Ok(module.write_bitcode_to_memory().as_slice().to_vec())
    }
}

/// IR that mentions all that these kernels start from.
fn roots(entries: &[Entry]) -> String {
    let mut ir = ROOTS.to_owned();
    for (number, Entry { body, .. }) in entries.iter().enumerate() {
        ir += &format!("declare void @\"{body}\"(ptr)\ndefine ptr @root.{number}() {{ ret ptr @\"{body}\" }}\n");
    }
    ir
}

/// Gathers the kernels whose region `is_live`.
pub fn gather(index: &Index<'_>, gpu: &Machine, options: &Options, is_live: impl Fn(&str) -> bool) -> Result<Program> {
    let launching = Vec::from_iter(index.built().filter(|bitcode| search::contains(bitcode, MARKER)));
    let mut entries = read_entries(&launching, index, gpu)?;
    entries.retain(|entry| is_live(&entry.key.region));
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    let layout = |entry: &Entry| (entry.argument_size, entry.argument_alignment);
    if let Some([entry, _]) = entries.array_windows().find(|[a, b]| a.key == b.key && layout(a) != layout(b)) {
        let region = entry.key.parts()?;
        bail!("two target regions at {}:{} have the same key; move one to another line", region.file, region.line);
    }
    // Each crate that uses a generic region at some type has its own copy.
    entries.dedup_by(|a, b| a.key == b.key);

    let context = Context::create();
    let module = machine::parse(&context, &roots(&entries))?;
    gpu.adopt(&module);
    let mut host = String::new();
    for bitcode in launching {
        let library = Launching::read(&context, bitcode)?.module;
        host = library.get_triple().as_str().to_string_lossy().into_owned();
        machine::link(&module, library)?;
    }
    resolve(&context, &module, index, gpu)?;
    portable::finish(&module, options);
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
    let names = index.built().flat_map(|bitcode| search::after_each(bitcode, "__omp_requires_"));
    let clauses = names.filter_map(|name| CLAUSES.into_iter().find(|clause| name.starts_with(clause.as_bytes())));
    Vec::from_iter(clauses.collect::<BTreeSet<_>>()).join(" ")
}

/// Links in definitions until no module has one that is lacking.
fn resolve<'ctx>(context: &'ctx Context, module: &Module<'ctx>, index: &Index<'_>, gpu: &Machine) -> Result<()> {
    let mut asked = BTreeSet::new();
    loop {
        portable::rewrite(context, module, gpu, |name| index.is_system(name))?;
        let lacking = value::globals(module).into_iter().filter(|global| global.is_declaration()).map(Value::name);
        let lacking: Vec<_> = lacking.filter(|name| !name.starts_with("llvm.") && asked.insert(name.clone())).collect();
        let wanted = lacking.iter().filter(|name| !portable::is_primitive(name));
        let modules: BTreeSet<_> = wanted.flat_map(|name| index.defining(name)).collect();
        if modules.is_empty() {
            return Ok(());
        }
        for number in modules {
            machine::link(module, machine::read_library(context, index.module(number))?)?;
        }
    }
}

/// A library with target regions, none of whose code has been read yet. So its functions are known by name.
struct Launching<'ctx> {
    module: Module<'ctx>,
    /// The functions that call [`MARKER`].
    markers: Vec<Value<'ctx>>,
    /// The symbols that are the last argument of those calls.
    bodies: Vec<String>,
}

impl<'ctx> Launching<'ctx> {
    fn read(context: &'ctx Context, bitcode: &[u8]) -> Result<Self> {
        let module = machine::read_library(context, bitcode)?;
        let (mut markers, mut bodies) = (Vec::new(), Vec::new());
        for function in value::functions(&module) {
            let symbol = function.name();
            if function.is_declaration() || !search::contains(symbol.as_bytes(), "6device5start4mark") {
                continue;
            }
            // A name may end in generic arguments.
            match portable::demangle(&symbol).split("::<").next() {
                Some("omp_runtime::device::start::mark") => markers.push(function),
                Some("omp_runtime::device::start::mark::body") => {
                    function.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
                    bodies.push(symbol);
                }
                _ => {}
            }
        }
        Ok(Self { module, markers, bodies })
    }
}

/// Folds the arguments of each marker to constants. Empty bodies keep the real ones out of the link.
fn read_entries(launching: &[&[u8]], index: &Index<'_>, gpu: &Machine) -> Result<Vec<Entry>> {
    let context = Context::create();
    let libraries = launching.iter().map(|bitcode| Launching::read(&context, bitcode)).collect::<Result<Vec<_>>>()?;
    let bodies: BTreeSet<_> = libraries.iter().flat_map(|library| &library.bodies).collect();
    let empty = Vec::from_iter(bodies.iter().map(|body| format!("define void @\"{body}\"(ptr) {{ ret void }}\n")));
    let module = machine::parse(&context, &empty.concat())?;
    gpu.adopt(&module);
    for (number, library) in libraries.into_iter().enumerate() {
        for (count, marker) in library.markers.into_iter().enumerate() {
            marker.set_name(&format!("marker.{number}.{count}"));
            marker.set_linkage(Linkage::LLVMExternalLinkage);
        }
        machine::link(&module, library.module)?;
    }
    resolve(&context, &module, index, gpu)?;
    portable::forget_processor(&module);
    gpu.run(&module, "default<O2>")?;
    let entries = value::calls_of(&module, MARKER).into_iter().map(Entry::read).collect::<Option<_>>();
    entries.context("a kernel's key is not a constant; omp and omp-codegen must have the same version")
}
