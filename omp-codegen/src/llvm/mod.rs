//! From a program's bitcode to its kernels and their table. Nothing outside this module touches LLVM.

mod archive;
mod atomics;
mod branches;
mod cache;
mod emit;
mod flow;
mod gather;
mod graph;
mod heap;
mod kernel;
mod lean;
mod machine;
mod markers;
mod narrow;
mod portable;
mod refuse;
mod requests;
mod table;
mod team;
mod value;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use anyhow::{Result, ensure};
use inkwell::context::Context;

use self::cache::{Record, Source};
use self::gather::{Entry, Program};
use self::kernel::Needs;
use self::machine::Machine;
use self::table::Row;
use crate::options::Options;

pub struct Job<'a> {
    /// The objects and archives of the nested build.
    pub bitcode: &'a [PathBuf],
    pub options: &'a Options,
    /// Where each kernel's files go, and where those of the last build are.
    pub directory: &'a Path,
    pub rustc: &'a Path,
}

/// Builds the kernels whose region `is_live`, and gives the object files to add to the program.
pub fn compile(job: &Job<'_>, is_live: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    machine::initialize();
    let files = archive::read(job.bitcode)?;
    let program =
        gather::gather(&archive::Index::new(&files)?, &machine::nvidia(job.options.sm)?, job.options, is_live)?;
    if program.entries.is_empty() {
        return Ok(Vec::new());
    }
    fs::create_dir_all(job.directory)?;

    let names = unique_names(&program.entries)?;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // Larger batches read the program less often, and smaller ones keep all cores busy to the end.
    let size = names.len().div_ceil(2 * cores).min(16);
    let batches: Vec<_> = program.entries.chunks(size).zip(names.chunks(size)).collect();
    let batches = in_parallel(batches.len(), cores, |index| {
        let (entries, names) = batches[index];
        let lean = program.lean_bitcode(entries, &machine::nvidia(job.options.sm)?)?;
        Ok(Vec::from_iter(
            entries.iter().zip(names).map(|(entry, name)| build(job, &program, entry, name, Some(&lean))),
        ))
    });
    let results: Vec<_> = batches.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    // One build reports every bad region, and a generic one only once.
    let errors: BTreeSet<_> =
        results.iter().filter_map(|result| Some(format!("{:#}", result.as_ref().err()?))).collect();
    ensure!(errors.is_empty(), "{}", Vec::from_iter(errors).join("\n\nerror: "));

    let rows: Vec<_> = results.into_iter().flatten().collect();
    let forms = rows.iter().flat_map(|row| [Some(row), row.full.as_deref()]).flatten().map(|row| row.name.as_str());
    cache::remove_others(job.directory, &forms.clone().collect(), &job.options.amd)?;
    let object = |name: &str| job.directory.join(name).with_extension("o");
    fs::write(
        object("table"),
        table::object(&rows, &program.requires, job.options.sm, &machine::host(&program.host)?)?,
    )?;
    Ok(forms.chain(["table"]).map(object).collect())
}

fn unique_names(entries: &[Entry]) -> Result<Vec<String>> {
    let mut counts = HashMap::new();
    let name = |entry: &Entry| {
        let name = entry.key.name()?;
        let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
        Ok(if *count == 0 { name } else { format!("{name}_{count}") })
    };
    entries.iter().map(name).collect()
}

/// Builds the lean form of a kernel, and the full one if that differs.
fn build<'a>(job: &Job<'_>, program: &Program, entry: &'a Entry, name: &str, lean: Option<&[u8]>) -> Result<Row<'a>> {
    let (source, gpu) = (Source::new(program, entry, lean), machine::nvidia(job.options.sm)?);
    let (record, path) = (Record::of(job, &source, name)?, job.directory.join(name));
    let needs = if let Some(needs) = record.recall(&source, &gpu) {
        needs
    } else {
        record.forget();
        let needs = write_files(job, &source, name, &gpu)?;
        record.write(&source, &needs)?;
        needs
    };
    let full = needs.full_form.then(|| build(job, program, entry, &format!("{name}_full"), None)).transpose()?;
    Ok(Row {
        entry,
        name: name.to_owned(),
        needs,
        ptx: fs::read(path.with_extension("ptx"))?,
        full: full.map(Box::new),
    })
}

/// Optimises one form of a kernel, and writes its code for each device.
fn write_files(job: &Job<'_>, source: &Source<'_>, name: &str, gpu: &Machine) -> Result<Needs> {
    let context = Context::create();
    let (module, needs) = kernel::build(&context, source, gpu)?;
    let kernel = emit::Kernel { context: &context, module: &module, name, entry: source.entry, threads: needs.threads };
    let path = |extension: &str| job.directory.join(name).with_extension(extension);
    let (ir, ptx) = kernel.ptx(gpu)?;
    fs::write(path("ll"), ir)?;
    fs::write(path("ptx"), ptx)?;
    fs::write(path("o"), kernel.object(&machine::host(&source.program.host)?)?)?;
    for gfx in &job.options.amd {
        kernel.code_object(gfx, job.rustc, &path(&format!("{gfx}.hsaco")))?;
    }
    Ok(needs)
}

/// `work(0)` to `work(count - 1)`, on all cores.
fn in_parallel<T: Send>(count: usize, cores: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    // LLVM recurses deeply on large functions.
    const STACK: usize = 64 << 20;
    let next = AtomicUsize::new(0);
    let worker = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count);
        std::iter::from_fn(claim).map(|index| (index, work(index))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker).expect("a thread starts");
        let workers: Vec<_> = (0..cores.min(count)).map(spawn).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a kernel's build does not panic")).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
