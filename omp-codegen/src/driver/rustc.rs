//! The rustc that is linking. Its command line is the only exact account of which program this is.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// A command line of rustc's.
pub struct Arguments(Vec<String>);

impl Arguments {
    pub fn new<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Self {
        Self(arguments.into_iter().map(str::to_owned).collect())
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|argument| argument == flag)
    }

    /// The values of `flag`, whether they are joined to it or follow it.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.0.iter().enumerate().filter_map(move |(index, argument)| match argument.strip_prefix(flag)? {
            "" => self.0.get(index + 1).map(String::as_str),
            joined if flag.starts_with("--") => joined.strip_prefix('='),
            joined => Some(joined),
        })
    }

    /// The values of `-C name=value`.
    pub fn codegen_values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.values("-C").filter_map(move |option| match option.strip_prefix(name)? {
            "" => Some("on"),
            value => value.strip_prefix('='),
        })
    }

    /// The value of `-C name` that counts, which is the last.
    pub fn codegen(&self, name: &str) -> Option<&str> {
        self.codegen_values(name).last()
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.codegen(name).map(|value| matches!(value, "on" | "y" | "yes" | "true"))
    }

    pub fn debug_assertions(&self) -> bool {
        self.switch("debug-assertions").unwrap_or(self.codegen("opt-level").is_none_or(|level| level == "0"))
    }

    pub fn overflow_checks(&self) -> bool {
        self.switch("overflow-checks").unwrap_or(self.debug_assertions())
    }

    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.values("--cfg").filter_map(|cfg| cfg.strip_prefix("feature=\"")?.strip_suffix('"'))
    }

    /// The root source file of the crate.
    pub fn source(&self) -> Option<PathBuf> {
        self.0.iter().find(|argument| !argument.starts_with('-') && argument.ends_with(".rs"))?.parse().ok()
    }

    /// Whether the crate is a test harness, or a test that brings its own.
    pub fn is_test(&self) -> bool {
        self.has("--test") || self.values("--cfg").any(|cfg| cfg == "test")
    }
}

pub struct Rustc {
    pub program: PathBuf,
    pub arguments: Arguments,
}

/// The nearest ancestor of this process that compiles a crate. There is none for a doctest.
pub fn linking() -> Result<Option<Rustc>> {
    let mut process = std::os::unix::process::parent_id().to_string();
    while process != "0" {
        let read = |file| fs::read(format!("/proc/{process}/{file}")).context("kernels need /proc to be mounted");
        let line = String::from_utf8_lossy(&read("cmdline")?).into_owned();
        let arguments = Arguments::new(line.split('\0'));
        if arguments.has("--crate-name") {
            let program = fs::read_link(format!("/proc/{process}/exe"))?;
            let is_rustdoc = program.file_name().is_some_and(|name| name == "rustdoc");
            return Ok((!is_rustdoc).then_some(Rustc { program, arguments }));
        }
        let status = String::from_utf8_lossy(&read("status")?).into_owned();
        process = status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap_or("0").trim().to_owned();
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_read_in_each_spelling() {
        let line = r#"--crate-name a src/main.rs -C opt-level=3 -Coverflow-checks --cfg feature="x" --cfg=feature="y""#;
        let arguments = Arguments::new(line.split(' '));
        assert_eq!(arguments.features().collect::<Vec<_>>(), ["x", "y"]);
        assert_eq!(arguments.source(), Some("src/main.rs".into()));
        assert!(!arguments.debug_assertions() && arguments.overflow_checks() && !arguments.is_test());
        assert!(Arguments::new(["--test"]).overflow_checks());
    }
}
