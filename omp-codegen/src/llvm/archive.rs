//! The bitcode in a program's objects and archives.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

/// The contents of the files that hold device code.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    // What `std` does not inline needs an operating system, so a call chain ends where it enters `std`.
    let is_wanted = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_shipped = path.ancestors().nth(3).is_some_and(|folder| folder.ends_with("rustlib"));
        !is_shipped || name.starts_with("libcore-") || name.starts_with("liballoc-")
    };
    let read = |path: &PathBuf| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    paths.iter().filter(is_wanted).map(read).collect()
}

/// Modules of bitcode, and which of them defines each symbol of an archive.
#[derive(Default)]
pub struct Index<'a> {
    pub modules: Vec<&'a [u8]>,
    /// The modules that are no part of an archive, and so have no table of symbols.
    pub loose: Vec<usize>,
    pub symbols: HashMap<&'a [u8], usize>,
}

impl<'a> Index<'a> {
    pub fn new(files: &'a [Vec<u8>]) -> Result<Self> {
        let mut index = Self::default();
        for file in files.iter().map(Vec::as_slice) {
            let Ok(archive) = ArchiveFile::parse(file) else {
                let module = index.add(file);
                index.loose.extend(module);
                continue;
            };
            let mut members = HashMap::new();
            for symbol in archive.symbols()?.into_iter().flatten() {
                let symbol = symbol?;
                let data = archive.member(symbol.offset())?.data(file)?;
                if let Some(module) = *members.entry(symbol.offset().0).or_insert_with(|| index.add(data)) {
                    index.symbols.insert(symbol.name(), module);
                }
            }
        }
        Ok(index)
    }

    fn add(&mut self, object: &'a [u8]) -> Option<usize> {
        // The toolchain's own libraries hold machine code, with the bitcode in a section.
        let embedded = || object::File::parse(object).ok()?.section_by_name(".llvmbc")?.data().ok();
        self.modules.push(if object.starts_with(b"BC\xc0\xde") { object } else { embedded()? });
        Some(self.modules.len() - 1)
    }
}
