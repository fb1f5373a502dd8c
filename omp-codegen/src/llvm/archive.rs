//! The bitcode in a program's objects and archives.

use std::collections::hash_map::{Entry, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use memmap2::Mmap;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};

use super::portable::demangle;
use crate::search;

/// An object or an archive.
pub struct File {
    bytes: Mmap,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The nested build.
    Built,
    /// `core` or `alloc`.
    Core,
    /// `std`, or one of the libraries that only `std` uses.
    System,
}

impl File {
    fn open(path: &Path) -> std::io::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let origin = match path.ancestors().nth(3).is_some_and(|folder| folder.ends_with("rustlib")) {
            false => Origin::Built,
            true if name.starts_with("libcore-") || name.starts_with("liballoc-") => Origin::Core,
            true => Origin::System,
        };
        // SAFETY: the inputs of a link do not change under it, as any linker assumes.
        Ok(Self { bytes: unsafe { Mmap::map(&fs::File::open(path)?) }?, origin })
    }
}

pub fn read(paths: &[PathBuf]) -> Result<Vec<File>> {
    paths.iter().map(|path| File::open(path).with_context(|| format!("cannot read {}", path.display()))).collect()
}

/// Whether a symbol of a system library is an instance of `core`'s or `alloc`'s generic code, which later crates reuse.
/// The rest needs an operating system, so a call chain ends where it enters `std`.
fn is_portable(symbol: &str) -> bool {
    let path = demangle(symbol);
    (path.contains("core::") || path.contains("alloc::") || path.starts_with('<')) && !path.contains("std::")
}

/// Modules of bitcode, and which of them defines each symbol of an archive.
#[derive(Default)]
pub struct Index<'a> {
    modules: Vec<(&'a [u8], Origin)>,
    /// The modules that are no part of an archive, and so have no table of symbols.
    loose: Vec<usize>,
    symbols: HashMap<&'a [u8], usize>,
    /// Those of the system libraries, with their module if they have bitcode.
    system: HashMap<&'a [u8], Option<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(files: &'a [File]) -> Result<Self> {
        let mut index = Self::default();
        for File { bytes, origin } in files {
            let Ok(archive) = ArchiveFile::parse(&bytes[..]) else {
                let module = index.add(bytes, *origin);
                index.loose.extend(module);
                continue;
            };
            let mut members = HashMap::new();
            for symbol in archive.symbols()?.into_iter().flatten() {
                let symbol = symbol?;
                let module = match members.entry(symbol.offset().0) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        *new.insert(index.add(archive.member(symbol.offset())?.data(&bytes[..])?, *origin))
                    }
                };
                if *origin == Origin::System {
                    index.system.insert(symbol.name(), module);
                } else if let Some(module) = module {
                    index.symbols.insert(symbol.name(), module);
                }
            }
        }
        Ok(index)
    }

    fn add(&mut self, object: &'a [u8], origin: Origin) -> Option<usize> {
        // The toolchain's own libraries hold machine code, with the bitcode in a section.
        let embedded = || object::File::parse(object).ok()?.section_by_name(".llvmbc")?.data().ok();
        self.modules.push((if object.starts_with(b"BC\xc0\xde") { object } else { embedded()? }, origin));
        Some(self.modules.len() - 1)
    }

    pub fn module(&self, number: usize) -> &'a [u8] {
        self.modules[number].0
    }

    /// The modules of the nested build.
    pub fn built(&self) -> impl Iterator<Item = &'a [u8]> {
        self.modules.iter().filter(|(_, origin)| *origin == Origin::Built).map(|(bitcode, _)| *bitcode)
    }

    /// Whether `symbol` needs an operating system. A module that is linked for another symbol may bring it along.
    pub fn is_system(&self, symbol: &str) -> bool {
        self.system.contains_key(symbol.as_bytes()) && !is_portable(symbol)
    }

    /// The numbers of the modules that may define `symbol` for a device.
    pub fn defining(&self, symbol: &str) -> Vec<usize> {
        let in_system = || self.system.get(symbol.as_bytes())?.filter(|_| is_portable(symbol));
        match self.symbols.get(symbol.as_bytes()).copied().or_else(in_system) {
            Some(number) => vec![number],
            None => {
                self.loose.iter().copied().filter(|&number| search::contains(self.module(number), symbol)).collect()
            }
        }
    }
}
