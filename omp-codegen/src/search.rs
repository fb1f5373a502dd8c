//! Searches large files. Cargo does not optimise a build script or its crates, so this calls the C library.

/// What follows each occurrence of `needle`.
pub fn after_each<'a>(haystack: &'a [u8], needle: &str) -> impl Iterator<Item = &'a [u8]> {
    let after_first = move |rest: &&'a [u8]| {
        // SAFETY: both ranges are those of slices.
        let found = unsafe { libc::memmem(rest.as_ptr().cast(), rest.len(), needle.as_ptr().cast(), needle.len()) };
        (!found.is_null()).then(|| &rest[found.addr() - rest.as_ptr().addr() + needle.len()..])
    };
    std::iter::successors(after_first(&haystack), after_first)
}

pub fn contains(haystack: &[u8], needle: &str) -> bool {
    after_each(haystack, needle).next().is_some()
}
