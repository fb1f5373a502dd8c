//! The second build of a program, with `cfg(omp_device)`, which stops at LLVM bitcode.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::rustc::{Arguments, Rustc};
use super::{delegate, value_of};

/// Set inside the nested build, to the program's source file.
const INSIDE: &str = "OMP_CODEGEN_NESTED";
/// Set there to the program's `-C metadata` values in the outer build.
const METADATA: &str = "OMP_CODEGEN_METADATA";
/// Marks a link command of the nested build.
pub const LIST_FLAG: &str = "--omp-list";
const PROFILE: &str = "omp-device";

pub fn is_inside() -> bool {
    env::var_os(INSIDE).is_some()
}

/// One of a package's programs.
pub struct Target {
    kind: String,
    name: String,
    source: PathBuf,
    is_test: bool,
}

impl Target {
    /// The target that `rustc` compiles, if cargo knows of one.
    pub fn find(rustc: &Rustc) -> Result<Option<Self>> {
        let Some(source) = rustc.arguments.source().and_then(|path| path.canonicalize().ok()) else { return Ok(None) };
        let crate_name = rustc.arguments.values("--crate-name").next();
        let metadata: Value =
            serde_json::from_str(&output(cargo("metadata")?.args(["--no-deps", "--format-version=1"]))?)?;
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let mut targets = list(&metadata["packages"]).into_iter().flat_map(|package| list(&package["targets"]));
        Ok(targets.find_map(|target| {
            let (kind, name) = (target["kind"][0].as_str()?, target["name"].as_str()?);
            let kind = if ["bin", "example", "test", "bench"].contains(&kind) { kind } else { "lib" };
            let is_it = crate_name == Some(&name.replace('-', "_")) && is_source(&target, &source);
            let is_test = rustc.arguments.is_test();
            is_it.then(|| Self { kind: kind.to_owned(), name: name.to_owned(), source: source.clone(), is_test })
        }))
    }

    /// A folder name that no other program of the package has.
    pub fn label(&self) -> String {
        let is_unit_test = self.is_test && !["test", "bench"].contains(&self.kind.as_str());
        format!("{}-{}{}", self.kind, self.name, if is_unit_test { "-tests" } else { "" })
    }

    /// Builds the target as the outer build in `profile` does, and gives the objects and archives of its bitcode.
    pub fn build(&self, rustc: &Rustc, profile: &Path) -> Result<Vec<PathBuf>> {
        let arguments = &rustc.arguments;
        let mut command = cargo(if self.is_test { "test" } else { "build" })?;
        command.args(self.is_test.then_some("--no-run")).arg(format!("--{}", self.kind));
        command.args((self.kind != "lib").then_some(&self.name));
        command.args(["--no-default-features", "--features", &arguments.features().collect::<Vec<_>>().join(",")]);
        // With an explicit target, cargo tells build scripts and macros apart from the program's own crates.
        command.args(["--target", arguments.values("--target").next().unwrap_or("host-tuple")]);
        command.args(["--quiet", "--message-format=json-render-diagnostics", "--profile", PROFILE]);
        let parent = profile.file_name().and_then(OsStr::to_str).filter(|name| *name != "debug").unwrap_or("dev");
        for setting in [
            format!("inherits={parent:?}"),
            format!("debug-assertions={}", arguments.debug_assertions()),
            format!("overflow-checks={}", arguments.overflow_checks()),
        ] {
            command.arg(format!("--config=profile.{PROFILE}.{setting}"));
        }
        // LLVM's passes run later. At level 1 rustc inlines nothing either, so call chains keep all their frames.
        for setting in ["opt-level=1", "debug=false", "strip=false", "lto=false", "incremental=false"] {
            command.arg(format!("--config=profile.{PROFILE}.{setting}"));
        }
        // Debug and release builds then share their macros and build scripts.
        for setting in ["debug-assertions=false", "overflow-checks=false", "opt-level=0", "codegen-units=16"] {
            command.arg(format!("--config=profile.{PROFILE}.build-override.{setting}"));
        }
        let directory = profile.with_file_name(concat!("omp-nested-", env!("CARGO_PKG_VERSION")));
        let metadata = arguments.codegen_values("metadata").collect::<Vec<_>>().join(" ");
        command.env("CARGO_TARGET_DIR", &directory).env("CARGO_BUILD_BUILD_DIR", &directory);
        command.env("RUSTC", &rustc.program).env("RUSTC_WRAPPER", env::current_exe()?);
        command.env(INSIDE, &self.source).env(METADATA, metadata);

        let messages = output(&mut command).context(
            "the build of this program for the device failed; with OMP_OFFLOAD_ARCH=none its regions run on the host",
        )?;
        let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let artifact = artifacts.rev().find(|artifact| is_source(&artifact["target"], &self.source));
        let files = artifact.and_then(|artifact| artifact["filenames"].as_array().cloned()).unwrap_or_default();
        let list =
            files.iter().filter_map(Value::as_str).find(|file| !file.ends_with(".rlib") && !file.ends_with(".a"));
        let list = fs::read_to_string(list.context("the build for the device linked nothing")?)?;
        Ok(list.lines().map(PathBuf::from).collect())
    }
}

fn is_source(target: &Value, source: &Path) -> bool {
    target["src_path"].as_str().is_some_and(|path| fs::canonicalize(path).is_ok_and(|path| path == source))
}

/// A cargo command on the package being linked, free of what the outer cargo told rustc about one crate.
fn cargo(verb: &str) -> Result<Command> {
    let read = |name| env::var_os(name).with_context(|| format!("cargo set no {name}"));
    let mut command = Command::new(read("CARGO")?);
    command.arg(verb).arg("--manifest-path").arg(Path::new(&read("CARGO_MANIFEST_DIR")?).join("Cargo.toml"));
    let own = ["PKG_", "BIN_", "CRATE_", "MANIFEST_", "PRIMARY_", "MAKEFLAGS", "TARGET_TMPDIR"];
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.strip_prefix("CARGO_").is_some_and(|rest| own.iter().any(|start| rest.starts_with(start))) {
            command.env_remove(&name);
        }
    }
    command.env_remove("OUT_DIR");
    Ok(command)
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().context("cargo does not run")?;
    ensure!(output.status.success(), "\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs rustc for the nested build. Flags given here, unlike `RUSTFLAGS`, leave the user's own flags in force.
pub fn wrap_rustc(line: &[OsString]) -> Result<i32> {
    // A workspace's own wrapper comes first. Setting that to nothing would keep cargo from caching what it asks rustc.
    let has_wrapper = line.get(1) == env::var_os("RUSTC").as_ref();
    let (rustc, arguments) = line[usize::from(has_wrapper)..].split_first().context("cargo named no rustc")?;
    let parsed = Arguments::new(arguments.iter().filter_map(|argument| argument.to_str()));
    let mut arguments = arguments.to_vec();
    let mut drop_pair = |is_it: fn(&str) -> bool| {
        while let Some(index) = arguments.iter().position(|value| value.to_str().is_some_and(is_it)) {
            arguments.drain(index - 1..=index);
        }
    };
    let mut command = Command::new(rustc);
    command.args(["--cfg=omp_device", "-Awarnings"]);
    let mut flags = Vec::new();
    if parsed.has("--target") && parsed.source().is_some() {
        flags.extend(["-Clinker-plugin-lto", "-Cno-prepopulate-passes", "-Cembed-bitcode=yes"].map(String::from));
        flags.extend(["-Ccodegen-units=1".to_owned(), format!("-Clink-arg={LIST_FLAG}")]);
        flags.push(format!("-Clinker={}", env::current_exe()?.display()));
        if parsed.values("--crate-name").eq(["libm"]) {
            // Its feature `arch`, which any crate may turn on, brings the host's assembly.
            drop_pair(|value| value == "arch_enabled");
        }
        if parsed.values("--crate-name").any(|name| ["omp_runtime", "libm"].contains(&name)) {
            // No type of theirs depends on the checks, and no call chain shows their frames.
            flags.extend(["-Cdebug-assertions=off", "-Coverflow-checks=off", "-Copt-level=3"].map(String::from));
        }
        let is_program =
            parsed.source().and_then(|path| path.canonicalize().ok()) == env::var_os(INSIDE).map(PathBuf::from);
        if is_program && !parsed.values("--crate-type").any(|kind| kind == "lib") {
            // With the outer build's metadata, the program's own types have the same `TypeId` in both.
            drop_pair(|value| value.starts_with("metadata="));
            let metadata = env::var(METADATA)?;
            flags.extend(metadata.split(' ').map(|value| format!("-Cmetadata={value}")));
            let status = delegate(command.args(arguments).args(flags))?;
            return if status == 0 { depend_on_metadata(&parsed, &metadata).map(|()| 0) } else { Ok(status) };
        }
    }
    delegate(command.args(arguments).args(flags))
}

/// Has cargo build the program again when the outer build's metadata changes, as it does with other features in a
/// dependency. The line is the one that rustc writes for `env!`.
fn depend_on_metadata(rustc: &Arguments, metadata: &str) -> Result<()> {
    let value = |flag| rustc.values(flag).next().with_context(|| format!("cargo gave rustc no {flag}"));
    let name = format!("{}{}.d", value("--crate-name")?, rustc.codegen("extra-filename").unwrap_or_default());
    let mut dependencies = fs::OpenOptions::new().append(true).open(Path::new(value("--out-dir")?).join(name))?;
    Ok(writeln!(dependencies, "\n# env-dep:{METADATA}={metadata}")?)
}

/// Stands in for the linker: the "program" that it writes lists the objects and archives, one on each line.
pub fn list_inputs(arguments: &[OsString]) -> Result<i32> {
    let output = Path::new(value_of(arguments, "-o").context("rustc named no output")?);
    let mut list = String::new();
    for (index, input) in arguments.iter().map(Path::new).enumerate() {
        let kept = match input.extension().and_then(OsStr::to_str) {
            Some("rlib" | "o") if !input.is_file() => continue,
            Some("rlib") if !is_temporary(input) => input.to_owned(),
            Some("rlib" | "o") => {
                // rustc deletes these after the link.
                let copy = output.with_added_extension(format!("{index}.input"));
                fs::copy(input, &copy)?;
                copy
            }
            _ => continue,
        };
        list += &format!("{}\n", kept.display());
    }
    fs::write(output, list)?;
    Ok(0)
}

/// Whether rustc rewrote an archive for this link alone.
fn is_temporary(archive: &Path) -> bool {
    archive.parent().and_then(Path::file_name).is_some_and(|name| name.as_encoded_bytes().starts_with(b"rustc"))
}
