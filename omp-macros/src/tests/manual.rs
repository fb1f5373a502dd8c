//! Keeps the tables in `docs/openmp.md`, and the exported macros, in step with the parser.

use std::collections::BTreeSet;

use crate::syntax::{COMBINED, ClauseKind, Keyword, Kind, REFUSED};

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The names under `heading` that have one of the statuses.
fn listed(heading: &str, statuses: &[&str]) -> BTreeSet<String> {
    let page = read("docs/openmp.md");
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let rows = section.lines().map(|row| row.split('|').map(str::trim).collect::<Vec<_>>());
    let rows = rows.filter(|cells| cells.get(2).is_some_and(|status| statuses.contains(status)));
    rows.flat_map(|cells| cells[1].split(", ")).map(|name| name.trim_matches('`').to_owned()).collect()
}

fn set<'a>(names: impl IntoIterator<Item = &'a str>) -> BTreeSet<String> {
    names.into_iter().map(str::to_owned).collect()
}

#[test]
fn the_table_has_every_directive() {
    assert_eq!(listed("Directives", &["supported"]), set(Kind::NAMES.iter().copied()));
    assert_eq!(listed("Directives", &["refused"]), set(REFUSED.iter().map(|(name, _)| *name)));
}

#[test]
fn the_table_has_every_clause() {
    let clauses = ClauseKind::ALL.iter().filter(|&&kind| kind != ClauseKind::Argument);
    assert_eq!(listed("Clauses", &["supported", "hint", "refused"]), set(clauses.clone().map(|kind| kind.name())));
    assert_eq!(listed("Clauses", &["hint"]), set(clauses.filter(|kind| kind.is_hint()).map(|kind| kind.name())));
}

#[test]
fn the_table_has_the_routines_that_the_runtime_exports() {
    let sources = ["affinity", "devices", "league", "memory", "process", "tasks", "team", "timing"];
    let sources = sources.map(|file| read(&format!("omp-runtime/src/routines/{file}.rs"))).concat();
    let routines = set(sources.lines().filter_map(|line| line.strip_prefix("pub fn ")?.split(['(', '<']).next()));
    let supported = listed("Routines", &["supported"]);
    assert!(routines.is_subset(&supported), "not listed: {:?}", routines.difference(&supported));
    let others = read("src/lib.rs") + &read("omp-runtime/src/mapping/mod.rs");
    for name in supported.difference(&routines) {
        assert!(others.contains(name.split("::").next().unwrap()), "`{name}` is not exported");
    }
}

#[test]
fn the_table_has_the_variables_that_the_runtime_reads() {
    let source = read("omp-runtime/src/env/read.rs");
    for variable in listed("Variables", &["supported"]) {
        assert!(source.contains(&format!("\"{variable}\"")), "`{variable}` is not read");
    }
}

#[test]
fn every_directive_is_a_macro() {
    let source = read("omp-macros/src/lib.rs");
    let words = set(source.split(|c: char| !c.is_alphanumeric() && c != '_'));
    assert!(set([Kind::NAMES, COMBINED].concat()).is_subset(&words));
}
