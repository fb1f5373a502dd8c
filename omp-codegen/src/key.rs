//! What identifies a kernel in both builds of a program.

use anyhow::{Context, Result};

/// Starts the text of every region, so a program without it has no target region.
pub const MAGIC: &str = "omp target\u{1f}";

/// One target region at one set of generic arguments. The table is ordered by these fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// What the macro wrote: [`MAGIC`], the package, the file, the line, a count, and the mode.
    pub region: String,
    /// The type name of a closure in the region's function, with that function's generic arguments.
    pub instance: String,
    /// A hash of that closure's `TypeId`, which tells apart generic arguments of one name.
    pub id: u64,
}

/// The parts of [`Key::region`].
pub struct Region<'a> {
    pub package: &'a str,
    pub file: &'a str,
    pub line: &'a str,
    /// Whether the body is one loop that the teams share.
    pub is_distributed: bool,
    /// Whether it is one loop that all the threads share.
    pub is_combined: bool,
}

impl Key {
    pub fn parts(&self) -> Result<Region<'_>> {
        let parts = self.region.strip_prefix(MAGIC).map(|text| text.split('\u{1f}').collect::<Vec<_>>());
        let parts = parts.and_then(|parts| <[&str; 5]>::try_from(parts).ok());
        let [package, file, line, _count, mode] = parts.context("omp and omp-codegen must have the same version")?;
        Ok(Region { package, file, line, is_distributed: mode == "distributed", is_combined: mode == "combined" })
    }

    /// `__omp_offloading_<package>_<file>_<parent>_l<line>`, which several kernels may share.
    pub fn name(&self) -> Result<String> {
        let Region { package, file, line, .. } = self.parts()?;
        let stem = std::path::Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("__omp_offloading_{package:.60}_{stem:.60}_{:.60}_l{line}", self.parent());
        Ok(name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    /// The name of the function that holds the region.
    fn parent(&self) -> String {
        let mut depth = 0;
        let outside_generics = |c: &char| {
            depth += i32::from(*c == '<');
            let outside = depth == 0;
            depth -= i32::from(*c == '>');
            outside
        };
        let path: String = self.instance.replace("->", "").chars().filter(outside_generics).collect();
        path.rsplit("::").find(|part| !part.starts_with('{')).unwrap_or_default().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_hold_the_package_file_parent_and_line() {
        let name = |instance: &str| {
            let region = format!("{MAGIC}my-app\u{1f}src/größe x.rs\u{1f}12\u{1f}0\u{1f}serial");
            Key { region, instance: instance.to_owned(), id: 0 }.name().unwrap()
        };
        let expected = "__omp_offloading_my_app_gr__e_x_axpy_l12";
        assert_eq!(name("app::axpy<a::B<fn() -> u8>>::{{closure}}::{{closure}}"), expected);
        assert_eq!(name("<app::V<f32> as app::Blas>::axpy::{{closure}}"), expected);
    }
}
