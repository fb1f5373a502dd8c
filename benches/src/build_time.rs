//! What directives add to the release build of an outside package.

use crate::process::output_of;
use crate::report::{Against, Comparison, Outcome, duration};
use crate::sample::median;
use crate::{PACKAGE, SCRATCH};
use anyhow::Result;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// The seconds that one host loop may add.
const LOOP_ALLOWANCE: f64 = 0.03;
/// The seconds that the kernels of an example may add.
const KERNELS_ALLOWANCE: f64 = 2.0;

pub struct Row {
    pub name: &'static str,
    title: &'static str,
    subject: Subject,
}

#[derive(Clone, Copy)]
enum Subject {
    /// So many generated loops.
    Loops(usize, Kind),
    /// The example that has the most kernels.
    Example,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Serial,
    Host,
    Device,
}

impl Kind {
    fn package(self) -> String {
        format!("build-time-{self:?}").to_lowercase()
    }
}

pub const ROWS: [Row; 5] = [
    Row { name: "build-20-loops", title: "Rebuild with 20 host loops", subject: Subject::Loops(20, Kind::Host) },
    Row { name: "build-200-loops", title: "Rebuild with 200 host loops", subject: Subject::Loops(200, Kind::Host) },
    Row { name: "build-example", title: "Rebuild of the `stream` example", subject: Subject::Example },
    Row { name: "build-20-kernels", title: "Rebuild with 20 kernels", subject: Subject::Loops(20, Kind::Device) },
    Row { name: "build-200-kernels", title: "Rebuild with 200 kernels", subject: Subject::Loops(200, Kind::Device) },
];

impl Row {
    pub fn run(&self) -> Result<Outcome> {
        let (seconds, description, ratio, target) = match self.subject {
            Subject::Loops(loops, kind) => {
                let rounds = match (kind, loops) {
                    (Kind::Host, ..=20) => 9,
                    (Kind::Host, _) | (_, ..=20) => 3,
                    _ => 1,
                };
                let (serial, parallel) = (program(Kind::Serial, loops)?, program(kind, loops)?);
                let [serial, seconds] = time_rebuilds([(Kind::Serial, &serial), (kind, &parallel)], rounds)?;
                let each = (seconds - serial) / loops as f64;
                let description = format!("no directive {}; each adds {}", duration(serial), duration(each));
                match kind {
                    Kind::Host => (seconds, format!("{description} of 30 ms"), each / LOOP_ALLOWANCE, Some(1.0)),
                    _ => (seconds, description, seconds / serial, None),
                }
            }
            Subject::Example => {
                let source = fs::read_to_string(Path::new(PACKAGE).join("../examples/stream.rs"))?;
                let [without, seconds] = time_rebuilds([(Kind::Host, &source), (Kind::Device, &source)], 5)?;
                let description = format!(
                    "no `build.rs` {}; its kernels add {} of 2 s",
                    duration(without),
                    duration(seconds - without)
                );
                (seconds, description, (seconds - without) / KERNELS_ALLOWANCE, Some(1.0))
            }
        };
        let comparisons = vec![Comparison { against: Against::Baseline, description, ratio, target }];
        Ok(Outcome { name: self.name, title: self.title, seconds: Some(seconds), comparisons })
    }
}

/// Brings the dependencies of two packages up to date, and times their rebuilds in turn. The edit before each moves
/// every line, so that no kernel is kept.
fn time_rebuilds(sides: [(Kind, &str); 2], rounds: usize) -> Result<[f64; 2]> {
    for (kind, _) in sides {
        write_package(kind)?;
        time_build(kind, &program(kind, 1)?)?;
    }
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..rounds {
        for ((kind, source), times) in sides.into_iter().zip(&mut times) {
            times.push(time_build(kind, &("\n".repeat(round) + source))?);
        }
    }
    Ok(times.map(median))
}

fn time_build(kind: Kind, source: &str) -> Result<f64> {
    let package = Path::new(SCRATCH).join(kind.package());
    fs::write(package.join("src/main.rs"), source)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--target-dir"]).arg(Path::new(SCRATCH).join("..")).current_dir(package);
    let start = Instant::now();
    output_of(&mut cargo)?;
    Ok(start.elapsed().as_secs_f64())
}

/// All have the same dependencies, since cargo takes time to look at those even if nothing uses them.
fn write_package(kind: Kind) -> Result<()> {
    let (root, name) = (Path::new(PACKAGE).join(".."), kind.package());
    let package = Path::new(SCRATCH).join(&name);
    fs::create_dir_all(package.join("src"))?;
    fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock"))?;
    let mut manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n");
    writeln!(manifest, "[dependencies]\nomp = {{ path = {root:?} }}")?;
    writeln!(manifest, "omp-examples = {{ path = {:?} }}", root.join("examples"))?;
    let features = ["derive", "error-context", "help", "std", "suggestions", "usage"];
    writeln!(manifest, "clap = {{ version = '4', default-features = false, features = {features:?} }}")?;
    if kind == Kind::Device {
        writeln!(manifest, "[build-dependencies]\nomp-codegen = {{ path = {:?} }}", root.join("omp-codegen"))?;
        fs::write(package.join("build.rs"), "fn main() { omp_codegen::build() }")?;
    }
    Ok(fs::write(package.join("Cargo.toml"), manifest)?)
}

/// A program of distinct loops, each in a function of its own. Half write a window, and half reduce floats.
fn program(kind: Kind, loops: usize) -> Result<String> {
    let (mut functions, mut calls) = (String::new(), String::new());
    for index in 0..loops {
        let (clauses, body) = match index % 2 {
            0 => ("", format!("y[i] += {index}.5 * x[i];")),
            _ => ("(reduction(+: sum))", format!("sum += (x[i] + {index}.5) * y[i];")),
        };
        let (enable, directive) = match kind {
            Kind::Serial => ("", String::new()),
            Kind::Host => ("#[omp::enable]", format!("#[omp::parallel_for{clauses}]")),
            Kind::Device => ("#[omp::enable]", format!("#[omp::target_teams_loop{clauses}]")),
        };
        writeln!(
            functions,
            "{enable} #[inline(never)] fn loop_{index}(x: &[f64], y: &mut [f64]) -> f64 {{
                let mut sum = y[0];
                {directive} for i in 0..x.len() {{ {body} }}
                sum += x[0];
                sum
            }}"
        )?;
        writeln!(calls, "total += loop_{index}(&x, &mut y);")?;
    }
    Ok(format!(
        "{functions} fn main() {{
            let x = vec![1.0; std::env::args().count()];
            let (mut y, mut total) = (x.clone(), 0.0);
            {calls} println!(\"{{total}}\");
        }}"
    ))
}
