//! The two ways to compare a kernel with its twin.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

pub enum Meter {
    /// What ptxsim counts, which it appends to this file.
    Counts(PathBuf),
    /// The median time from a launch to its end, over so many interleaved runs.
    Time { rounds: usize },
}

impl Meter {
    pub fn print_heading(&self) {
        match self {
            Self::Counts(_) => println!(
                "| Kernel | Instructions | Twin's | Ratio | Sectors | Twin's | Ratio |\n|---|---|---|---|---|---|---|"
            ),
            Self::Time { .. } => println!("| Kernel | Microseconds | Twin's | Ratio |\n|---|---|---|---|"),
        }
    }

    /// Runs both equally often, and prints a row of the table.
    pub fn compare(&self, name: &str, mut ours: impl FnMut(), mut twin: impl FnMut() -> Result<()>) -> Result<()> {
        let mut ours = || {
            ours();
            Ok(())
        };
        let pairs = match self {
            Self::Counts(file) => {
                let count = |run: &mut dyn FnMut() -> Result<()>| {
                    run()?;
                    let log = std::fs::read_to_string(file).context("ptxsim wrote no counts")?;
                    let line = log.lines().rfind(|line| line.contains("\"launch\"")).context("no kernel ran")?;
                    anyhow::Ok(serde_json::from_str::<Value>(line)?)
                };
                let launches = [count(&mut ours)?, count(&mut twin)?];
                let read = |key| launches.each_ref().map(|launch| launch[key].as_f64().unwrap_or(f64::NAN));
                vec![read("instructions"), read("sectors")]
            }
            &Self::Time { rounds } => {
                let mut times = [Vec::new(), Vec::new()];
                for _ in 0..rounds {
                    times[0].push(microseconds(&mut ours)?);
                    times[1].push(microseconds(&mut twin)?);
                }
                vec![times.map(|mut times| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)]
            }
        };
        let digits = usize::from(matches!(self, Self::Time { .. }));
        let cells =
            pairs.iter().map(|[ours, twin]| format!(" {ours:.digits$} | {twin:.digits$} | {:.2} |", ours / twin));
        println!("| {name} |{}", cells.collect::<String>());
        Ok(())
    }
}

fn microseconds(run: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    run()?;
    Ok(start.elapsed().as_secs_f64() * 1e6)
}
