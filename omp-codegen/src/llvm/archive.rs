//! The bitcode in a program's objects and archives.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use super::portable::demangle;

/// An object or an archive.
pub struct File {
    bytes: Vec<u8>,
    /// Whether it is `std`, or one of the libraries that only `std` uses.
    is_system: bool,
}

pub fn read(paths: &[PathBuf]) -> Result<Vec<File>> {
    let read = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_shipped = path.ancestors().nth(3).is_some_and(|folder| folder.ends_with("rustlib"));
        let is_system = is_shipped && !name.starts_with("libcore-") && !name.starts_with("liballoc-");
        Ok(File { bytes: fs::read(path).with_context(|| format!("cannot read {}", path.display()))?, is_system })
    };
    paths.iter().map(read).collect()
}

/// Whether a symbol of a system library is an instance of `core`'s or `alloc`'s generic code, which later crates reuse.
/// The rest needs an operating system, so a call chain ends where it enters `std`.
fn is_portable(symbol: &[u8]) -> bool {
    let path = demangle(&String::from_utf8_lossy(symbol));
    (path.contains("core::") || path.contains("alloc::") || path.starts_with('<')) && !path.contains("std::")
}

/// Modules of bitcode, and which of them defines each symbol of an archive.
#[derive(Default)]
pub struct Index<'a> {
    pub modules: Vec<&'a [u8]>,
    /// The modules that are no part of an archive, and so have no table of symbols.
    pub loose: Vec<usize>,
    pub symbols: HashMap<&'a [u8], usize>,
    /// The symbols that need an operating system. A module that is linked for another symbol may bring them along.
    pub system: HashSet<&'a [u8]>,
}

impl<'a> Index<'a> {
    pub fn new(files: &'a [File]) -> Result<Self> {
        let mut index = Self::default();
        for File { bytes, is_system } in files {
            let file = bytes.as_slice();
            let Ok(archive) = ArchiveFile::parse(file) else {
                let module = index.add(file);
                index.loose.extend(module);
                continue;
            };
            let mut members = HashMap::new();
            for symbol in archive.symbols()?.into_iter().flatten() {
                let symbol = symbol?;
                if *is_system && !is_portable(symbol.name()) {
                    index.system.insert(symbol.name());
                    continue;
                }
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
