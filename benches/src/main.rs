//! Times omp beside libgomp, libomp and rayon. `docs/performance.md` gives the method.

mod build_time;
mod model;
mod process;
mod report;
mod rows;
mod sample;
mod work;

use anyhow::{Result, ensure};
use clap::Parser;
use report::Outcome;
use std::path::Path;

/// The folder of this package.
const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
/// Where the twins, the generated packages and the last chart go.
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Times omp beside libgomp, libomp and rayon. OMP_NUM_THREADS sets the team for all of them.
#[derive(Parser)]
#[command(name = "cargo bench --", bin_name = "cargo bench --")]
struct Arguments {
    /// Run only the rows whose names contain one of these
    filters: Vec<String>,
    /// The number of processes that time each side of a row
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
    rounds: u16,
    /// Put the table and the chart into docs/performance.md
    #[arg(long, conflicts_with = "filters")]
    write: bool,
    /// Print the names of the rows
    #[arg(long)]
    list: bool,
    /// Time one Rust side of a row in this process, as a profiler needs: omp, rayon or baseline
    #[arg(long, num_args = 2, value_names = ["ROW", "SIDE"])]
    worker: Option<Vec<String>>,
    /// Cargo passes this to benchmarks, and leaves it out when it runs them as tests.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let rows = rows::all();
    if let Some([row, side]) = arguments.worker.as_deref() {
        return process::serve(&rows, row, side);
    }
    let names: Vec<_> = rows.iter().map(|row| row.name).chain(build_time::ROWS.iter().map(|row| row.name)).collect();
    if arguments.list {
        println!("{}", names.join("\n"));
    }
    if arguments.list || !arguments.bench {
        return Ok(());
    }
    let chosen = choose(&names, &arguments.filters)?;

    // Everything is compiled first, so that a missing compiler shows at once.
    let rows = rows.iter().filter(|row| chosen.contains(&row.name));
    let contests = rows.map(process::Contest::prepare).collect::<Result<Vec<_>>>()?;
    let mut outcomes = Vec::new();
    report::print_header();
    for contest in contests {
        outcomes.push(report::print(contest.run(arguments.rounds.into())?));
        outcomes.extend(Outcome::geometric_mean(&outcomes, rows::NPB_MEAN).map(report::print));
    }
    for row in build_time::ROWS.iter().filter(|row| chosen.contains(&row.name)) {
        outcomes.push(report::print(row.run()?));
    }

    let folder = if arguments.write { Path::new(PACKAGE).with_file_name("docs") } else { SCRATCH.into() };
    report::draw_chart(&outcomes, &folder.join("performance.svg"))?;
    if arguments.write {
        let (page, setup) = (folder.join("performance.md"), process::describe_setup(arguments.rounds)?);
        report::write_part(&page, "results", &report::results(&outcomes, &setup))?;
        report::write_part(&page, "model", &model::table())?;
    }
    Ok(())
}

/// The names that the filters pick. A filter that is a whole name picks only that row.
fn choose<'a>(names: &[&'a str], filters: &[String]) -> Result<Vec<&'a str>> {
    let mut chosen = if filters.is_empty() { names.to_vec() } else { Vec::new() };
    for filter in filters {
        let filter = filter.trim().to_lowercase();
        let is_whole = names.contains(&filter.as_str());
        let before = chosen.len();
        chosen.extend(names.iter().filter(|name| if is_whole { **name == filter } else { name.contains(&filter) }));
        ensure!(chosen.len() > before, "no row's name contains `{filter}`; the rows are {}", names.join(", "));
    }
    Ok(chosen)
}
