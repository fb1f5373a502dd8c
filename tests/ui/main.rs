//! What the compiler says about small programs, a folder for each area.
//!
//! A line that must draw an error ends in `//~ text`, where the error or its notes contain `text`. With `//~^ text`
//! the error is on the line above, and so on for each `^`. Any other error or warning fails the case, so a file with no
//! such comment must compile in silence. Those in `clean/` must also satisfy pedantic clippy, where it is installed.
//!
//! `UI=atomic/ cargo test --test ui` runs the cases whose path contains `atomic/`.

mod locations;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;
use serde_json::Value;

/// The crates that a case may use.
const CRATES: [&str; 4] = ["omp", "bytemuck", "ndarray", "rayon"];

#[test]
fn diagnostics_match_their_comments() {
    let filter = env::var("UI").unwrap_or_default();
    let areas = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("ui")).filter(|path| path.is_dir());
    let cases: Vec<_> =
        areas.flat_map(|area| entries(&area)).filter(|case| case.to_string_lossy().contains(&filter)).collect();
    assert!(!cases.is_empty(), "no case matches `{filter}`");
    let libraries = library_arguments();
    let failures: Vec<_> = cases.par_iter().flat_map(|case| mismatches(case, &libraries)).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Points rustc at the libraries that cargo built last, beside this test, which saves building them again.
fn library_arguments() -> Vec<String> {
    let folder = env::current_exe().unwrap().parent().unwrap().to_owned();
    let externs = CRATES.map(|name| {
        let is_build = |path: &PathBuf| {
            let file = path.file_name().unwrap().to_string_lossy();
            file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib")
        };
        let newest = entries(&folder).filter(is_build).max_by_key(|path| path.metadata().unwrap().modified().unwrap());
        format!("--extern={name}={}", newest.expect("cargo has built the crate").display())
    });
    externs.into_iter().chain([format!("-Ldependency={}", folder.display())]).collect()
}

fn mismatches(case: &Path, libraries: &[String]) -> Vec<String> {
    let mut expected = expectations(&fs::read_to_string(case).unwrap());
    let mut failures = Vec::new();
    for (line, words, rendered) in diagnostics(case, libraries) {
        match expected.iter().position(|(wanted, text)| *wanted == line && words.contains(text)) {
            Some(index) => _ = expected.remove(index),
            None => failures.push(format!("{}: unexpected {rendered}", case.display())),
        }
    }
    failures.extend(expected.iter().map(|(line, text)| format!("{}:{line}: missing: {text}", case.display())));
    failures
}

/// The line and the text of each `//~` comment.
fn expectations(source: &str) -> Vec<(u64, String)> {
    let comments = source.lines().zip(1..).filter_map(|(text, line)| Some((text.split_once("//~")?.1, line)));
    let parse = |(comment, line): (&str, u64)| {
        let text = comment.trim_start_matches('^');
        (line - (comment.len() - text.len()) as u64, text.trim().to_owned())
    };
    comments.map(parse).collect()
}

/// The line of each error and warning, its words without the source excerpt, and all that rustc prints for it.
fn diagnostics(case: &Path, libraries: &[String]) -> Vec<(u64, String, String)> {
    let is_linted = case.parent().unwrap().ends_with("clean") && has_clippy();
    let output = tempfile::tempdir().unwrap();
    let compiler = Command::new(if is_linted { "clippy-driver" } else { "rustc" })
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=json", "-Adead_code"])
        .args(is_linted.then_some("-Wclippy::pedantic"))
        .args(libraries)
        .args([Path::new("--out-dir"), output.path(), case])
        .output()
        .expect("the compiler starts");
    let parse = |text: &str| {
        let diagnostic: Value = serde_json::from_str(text).unwrap_or_else(|_| panic!("{}: {text}", case.display()));
        let rendered = diagnostic["rendered"].as_str()?.to_owned();
        let Some(mut span) = diagnostic["spans"].as_array()?.iter().find(|span| span["is_primary"] == true) else {
            let is_summary = ["aborting due to", "emitted", "rustc --explain", "detailed explanations"];
            return (!is_summary.iter().any(|it| rendered.contains(it))).then(|| (0, rendered.clone(), rendered));
        };
        while span["file_name"] != *case.to_string_lossy() && !span["expansion"].is_null() {
            span = &span["expansion"]["span"];
        }
        Some((span["line_start"].as_u64()?, words(&diagnostic), rendered))
    };
    String::from_utf8_lossy(&compiler.stderr).lines().filter_map(parse).collect()
}

fn has_clippy() -> bool {
    Command::new("clippy-driver").arg("--version").output().is_ok_and(|output| output.status.success())
}

fn words(diagnostic: &Value) -> String {
    let parts = |key| diagnostic[key].as_array().into_iter().flatten();
    let labels = parts("spans").map(|span| &span["label"]).chain([&diagnostic["message"]]).filter_map(Value::as_str);
    labels.map(str::to_owned).chain(parts("children").map(words)).collect::<Vec<_>>().join("\n")
}
