//! Keeps a kernel's files from one build to the next, for as long as the code that it reaches stays the same.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use inkwell::context::Context;
use inkwell::module::Module;
use serde_json::{Value, json};

use super::Job;
use super::gather::{Entry, Program};
use super::kernel::Needs;
use super::machine::{self, Machine};
use super::value;

/// Where one form of a kernel gets its unoptimised module. It notes what it has handed out.
pub struct Source<'a> {
    pub program: &'a Program,
    pub entry: &'a Entry,
    /// See [`Program::lean_bitcode`]. The full form has none.
    lean_bitcode: Option<&'a [u8]>,
    /// The digests of the full module and the lean one, where the build has read them.
    digests: RefCell<[Option<u64>; 2]>,
}

impl<'a> Source<'a> {
    pub fn new(program: &'a Program, entry: &'a Entry, lean_bitcode: Option<&'a [u8]>) -> Self {
        Self { program, entry, lean_bitcode, digests: RefCell::default() }
    }

    pub fn may_be_lean(&self) -> bool {
        self.lean_bitcode.is_some()
    }

    /// All that the kernel reaches.
    pub fn extract<'ctx>(&self, context: &'ctx Context, is_lean: bool, gpu: &Machine) -> Result<Module<'ctx>> {
        let ir = concat!(include_str!("ir/main.ll"), include_str!("ir/roots.ll")).replace("$BODY", &self.entry.body);
        let bitcode = self.lean_bitcode.filter(|_| is_lean).unwrap_or(&self.program.bitcode);
        let module = machine::extract(context, &ir, bitcode, gpu)?;
        // rustc numbers its constants through the whole crate, so any edit would rename them.
        let is_numbered = |name: String| ["anon.", "alloc_", "vtable."].iter().any(|start| name.starts_with(start));
        let constants = Vec::from_iter(
            value::variables(&module).into_iter().filter(|it| is_numbered(it.name()) && !it.is_declaration()),
        );
        constants.iter().for_each(|constant| constant.set_name(""));
        constants.iter().enumerate().for_each(|(number, constant)| constant.set_name(&format!("anon.{number}")));
        self.digests.borrow_mut()[usize::from(is_lean)]
            .get_or_insert_with(|| digest(&module.write_bitcode_to_memory().as_slice()));
        Ok(module)
    }
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The file that says what a kernel's other files were built from, and what its launch needs.
pub struct Record {
    path: PathBuf,
    /// A digest of all that goes into them, apart from the code.
    settings: u64,
}

impl Record {
    pub fn of(job: &Job<'_>, Source { program, entry, .. }: &Source<'_>, name: &str) -> Result<Self> {
        // This pass, and the LLVM that it uses, change only with the build script.
        let pass = env::current_exe()?.metadata()?.modified()?;
        let layout = (entry.argument_size, entry.argument_alignment);
        let settings = digest(&(pass, job.options, &program.host, &entry.key.region, layout));
        Ok(Self { path: job.directory.join(name).with_extension("json"), settings })
    }

    /// What the kernel needs, if its files are there and up to date.
    pub fn recall(&self, source: &Source<'_>, gpu: &Machine) -> Option<Needs> {
        let record: Value = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        let is_complete = ["o", "ptx"].iter().all(|extension| self.path.with_extension(extension).is_file());
        if record["settings"] != self.settings || !is_complete {
            return None;
        }
        for (is_lean, known) in [true, false].map(|is_lean| (is_lean, &record["digests"][usize::from(is_lean)])) {
            if !known.is_null() {
                source.extract(&Context::create(), is_lean, gpu).ok()?;
                source.digests.borrow()[usize::from(is_lean)].filter(|digest| known == digest)?;
            }
        }
        Some(Needs {
            flags: record["flags"].as_u64()?,
            slots: serde_json::from_value(record["slots"].clone()).ok()?,
            threads: record["threads"].as_u64(),
            full_form: record["full_form"].as_bool()?,
        })
    }

    /// Removes the record, so that a build which fails half way leaves none.
    pub fn forget(&self) {
        let _ = fs::remove_file(&self.path);
    }

    pub fn write(&self, source: &Source<'_>, Needs { flags, slots, threads, full_form }: &Needs) -> Result<()> {
        let (settings, digests) = (self.settings, *source.digests.borrow());
        let record = json!({
            "settings": settings, "digests": digests,
            "flags": flags, "slots": slots, "threads": threads, "full_form": full_form,
        });
        Ok(fs::write(&self.path, record.to_string())?)
    }
}

/// Removes the files of kernels that the program no longer has, and the code for GPUs that are no longer asked for.
pub fn remove_others(directory: &Path, kernels: &HashSet<&str>, amd: &[&str]) -> Result<()> {
    for file in fs::read_dir(directory)? {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        let is_wanted = match Vec::from_iter(name.split('.'))[..] {
            [kernel, gfx, _] => kernels.contains(kernel) && amd.contains(&gfx),
            [kernel, _] => kernels.contains(kernel),
            _ => false,
        };
        if !is_wanted {
            fs::remove_file(file.path())?;
        }
    }
    Ok(())
}
