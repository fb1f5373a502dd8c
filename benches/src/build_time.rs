//! What directives add to the release build of an outside package.

use crate::process::output_of;
use crate::report::{Against, Comparison, Outcome, duration};
use crate::{PACKAGE, SCRATCH};
use anyhow::Result;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// The seconds that one host loop may add.
const LOOP_ALLOWANCE: f64 = 0.03;
/// The seconds that the kernels of an example, twenty here, may add.
const KERNELS_ALLOWANCE: f64 = 2.0;

pub struct Row {
    pub name: &'static str,
    title: &'static str,
    loops: usize,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Serial,
    Host,
    Device,
}

pub const ROWS: [Row; 4] = [
    Row { name: "build-20-loops", title: "Rebuild with 20 host loops", loops: 20, kind: Kind::Host },
    Row { name: "build-200-loops", title: "Rebuild with 200 host loops", loops: 200, kind: Kind::Host },
    Row { name: "build-20-kernels", title: "Rebuild with 20 kernels", loops: 20, kind: Kind::Device },
    Row { name: "build-200-kernels", title: "Rebuild with 200 kernels", loops: 200, kind: Kind::Device },
];

impl Row {
    pub fn run(&self) -> Result<Outcome> {
        let (serial, seconds) = (time_rebuild(Kind::Serial, self.loops)?, time_rebuild(self.kind, self.loops)?);
        let allowance = if self.kind == Kind::Host { LOOP_ALLOWANCE } else { KERNELS_ALLOWANCE / 20.0 };
        let each = (seconds - serial) / self.loops as f64;
        let comparison = Comparison {
            against: Against::Baseline,
            description: format!(
                "no directive {}; each adds {} of {}",
                duration(serial),
                duration(each),
                duration(allowance)
            ),
            ratio: each / allowance,
            target: Some(1.0),
        };
        Ok(Outcome { name: self.name, title: self.title, seconds: Some(seconds), comparisons: vec![comparison] })
    }
}

/// Builds a package with one loop, which brings its dependencies up to date, and times the rebuild with `loops`.
fn time_rebuild(kind: Kind, loops: usize) -> Result<f64> {
    let name = format!("build-time-{kind:?}").to_lowercase();
    let package = Path::new(SCRATCH).join(&name);
    write_package(&package, &name, kind)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--target-dir"]).arg(Path::new(SCRATCH).join("..")).current_dir(&package);
    let mut build = |loops| -> Result<f64> {
        fs::write(package.join("src/main.rs"), program(kind, loops)?)?;
        let start = Instant::now();
        output_of(&mut cargo)?;
        Ok(start.elapsed().as_secs_f64())
    };
    build(1)?;
    build(loops)
}

fn write_package(package: &Path, name: &str, kind: Kind) -> Result<()> {
    let root = Path::new(PACKAGE).join("..");
    fs::create_dir_all(package.join("src"))?;
    fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock"))?;
    let mut manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n");
    if kind != Kind::Serial {
        writeln!(manifest, "[dependencies]\nomp = {{ path = {root:?} }}")?;
    }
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
