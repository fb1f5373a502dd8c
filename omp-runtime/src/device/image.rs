//! The table of kernels that omp-codegen links into a program.

use std::sync::OnceLock;

use super::error::{Error, Result};

/// A `&'static [T]` with a fixed layout.
#[repr(C)]
pub(super) struct List<T> {
    start: *const T,
    length: usize,
}

// SAFETY: a list points to constants.
unsafe impl<T: Sync> Sync for List<T> {}

impl<T> List<T> {
    pub(super) fn items(&self) -> &'static [T] {
        // SAFETY: only omp-codegen makes lists, of constant arrays.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

impl List<u8> {
    pub(super) fn text(&self) -> &'static str {
        // SAFETY: omp-codegen wrote it from a `str`.
        unsafe { str::from_utf8_unchecked(self.items()) }
    }
}

/// What a kernel needs of its launch.
#[derive(Clone, Copy)]
pub(super) enum Need {
    /// The body is one loop, which all the threads of the grid share.
    Combined,
    /// The body is serial code that starts `parallel` regions.
    Workers,
    Output,
    Heap,
    /// Its teams record their accesses in the control block.
    Claims,
    /// Recursion or a call through a pointer hides the size of the stack from the driver.
    #[cfg_attr(not(all(feature = "cuda", not(omp_device))), expect(dead_code))]
    Stack,
}

/// One target region at one set of generic arguments.
#[repr(C)]
pub(super) struct Entry {
    region: List<u8>,
    instance: List<u8>,
    /// Followed by a NUL, as is `ptx`.
    pub(super) name: List<u8>,
    pub(super) ptx: List<u8>,
    pub(super) slots: List<List<u8>>,
    full: List<Entry>,
    id: u64,
    argument_size: usize,
    argument_alignment: usize,
    needs: u64,
    /// The size that every team must have, or zero.
    pub(super) threads: usize,
    /// The kernel's code for the emulated device.
    pub(super) emulated: unsafe extern "C" fn(control: u64, arguments: *const u8),
}

impl Entry {
    pub(super) fn needs(&self, need: Need) -> bool {
        self.needs >> need as u32 & 1 == 1
    }

    /// The form of the kernel that has all the checks. A lean one may ask for it, before it has any effect.
    pub(super) fn full(&'static self) -> &'static Self {
        self.full.items().first().unwrap_or(self)
    }

    fn key(&self) -> (&'static str, &'static str) {
        (self.region.text(), self.instance.text())
    }
}

#[repr(C)]
pub(super) struct Image {
    /// Ordered by region, instance and id.
    pub(super) entries: List<Entry>,
    requires: List<u8>,
    /// The compute capability that the PTX needs, such as 70.
    pub(super) sm: u64,
}

static IMAGE: OnceLock<&'static Image> = OnceLock::new();

/// The image calls this before `main`.
#[unsafe(no_mangle)]
extern "C" fn __omp_register_image_1(image: &'static Image) {
    // Of a program and a Rust `dylib` that it loads, the first keeps the table, and the other's regions are missing.
    let _ = IMAGE.set(image);
}

pub(super) fn get() -> Result<&'static Image> {
    IMAGE.get().copied().ok_or_else(|| Error::NoCode {
        cause: "the program has no device code; its package needs `omp-codegen` as a build dependency, and \
                `fn main() { omp_codegen::build() }` as build.rs, which warns if it cannot build kernels"
            .to_owned(),
    })
}

/// The clauses of `requires!` that the image records.
pub fn requirements() -> impl Iterator<Item = &'static str> {
    IMAGE.get().into_iter().flat_map(|image| image.requires.text().split_whitespace())
}

/// What the host's build knows of a kernel.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    pub region: &'static str,
    pub instance: &'static str,
    pub id: u64,
    pub argument_size: usize,
    pub argument_alignment: usize,
}

impl Image {
    /// The kernel's number in the table, and its entry.
    pub(super) fn find(&self, kernel: &Identity) -> Result<(usize, &'static Entry)> {
        let (entries, key) = (self.entries.items(), (kernel.region, kernel.instance));
        let first = entries.partition_point(|entry| entry.key() < key);
        let count = entries[first..].iter().take_while(|entry| entry.key() == key).count();
        let bad = |cause: &str| Err(Error::BadEntry { cause: cause.to_owned() });
        // Only the types of the program's own crate have the same id in both builds, so it just breaks ties.
        let number = match (first..first + count).find(|&number| count == 1 || entries[number].id == kernel.id) {
            Some(number) => number,
            None if count == 0 => {
                return bad("the device code has no kernel for this region; the build for the device must have had \
                            other features or `cfg`s, so name them in this package's own Cargo.toml");
            }
            None => {
                return bad(
                    "this region has several kernels with the same key, because it is generic over closures or \
                            types of one name; pass `fn` items, or define each closure in a function of its own",
                );
            }
        };
        let entry = &entries[number];
        if (entry.argument_size, entry.argument_alignment) != (kernel.argument_size, kernel.argument_alignment) {
            return bad("the kernel expects its data in another layout; the build for the device must have had other \
                        features or `cfg`s, so name them in this package's own Cargo.toml");
        }
        Ok((number, entry))
    }
}

/// Appends a line for each entry.
pub(super) fn describe(text: &mut String) {
    match get() {
        Err(error) => *text += &format!("  {error}\n"),
        Ok(image) => {
            requirements().for_each(|clause| *text += &format!("  requires {clause}\n"));
            for (number, entry) in image.entries.items().iter().enumerate() {
                let instance = entry.instance.text().trim_end_matches("::{{closure}}");
                *text += &format!("  entry {number}: {} (sm_{}) in {instance}\n", entry.name.text(), image.sm);
            }
        }
    }
}

/// The text that identifies a region, from [`region_key!`](crate::region_key), or a static.
pub type Key = &'static str;
