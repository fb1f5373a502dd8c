//! The table of results, on the terminal and in the manual.

use super::outcome::{Comparison, Outcome, duration};
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

const HEADER: [&str; 5] = ["Work", "omp", "Against", "Ratio", "Target"];

/// A line for each comparison. Only the first shows `label` and the time under omp.
fn lines(outcome: &Outcome, label: &str) -> Vec<[String; 5]> {
    let mut heading = Some((label.to_owned(), outcome.seconds.map(duration).unwrap_or_default()));
    let line = |Comparison { description, ratio, target, .. }: &Comparison| {
        let (label, time) = heading.take().unwrap_or_default();
        let target = target.map(|target| format!("{target}{}", if *ratio > target { ", missed" } else { "" }));
        let decimals = if *ratio < 0.1 { 3 } else { 2 };
        [label, time, description.clone(), format!("{ratio:.decimals$}"), target.unwrap_or_default()]
    };
    outcome.comparisons.iter().map(line).collect()
}

fn print_line([label, time, against, ratio, target]: [impl std::fmt::Display; 5]) {
    println!("{label:<25}{time:>8}   {against:<49}{ratio:>6}   {target}");
}

pub fn print_header() {
    print_line(HEADER);
}

/// Shows an outcome, and hands it back.
pub fn print(outcome: Outcome) -> Outcome {
    lines(&outcome, outcome.name).into_iter().for_each(print_line);
    outcome
}

/// The results as Markdown: the chart, what they were taken on, and the table.
pub fn results(outcomes: &[Outcome], setup: &str) -> String {
    let chart = "![The time under omp as a share of the time under C and under rayon](performance.svg)";
    let rows = outcomes.iter().flat_map(|outcome| lines(outcome, outcome.title));
    let rows: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("{chart}\n\n{setup}\n\n| {} |\n|---|--:|---|--:|---|\n{rows}", HEADER.join(" | "))
}

/// Replaces the part of the manual's page that is marked with `name`.
pub fn write_part(page: &Path, name: &str, part: &str) -> Result<()> {
    let (begin, end) = (format!("<!-- The benchmark writes the {name}. -->"), format!("<!-- End of the {name}. -->"));
    let text = fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))?;
    let parts = text.split_once(&begin).and_then(|(before, rest)| Some((before, rest.split_once(&end)?.1)));
    let (before, after) = parts.with_context(|| format!("{} lacks the lines {begin} and {end}", page.display()))?;
    fs::write(page, format!("{before}{begin}\n\n{part}\n{end}{after}"))?;
    println!("Wrote the {name} to {}.", page.display());
    Ok(())
}
