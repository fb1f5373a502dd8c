//! Runs each side of a row in a process of its own, so that one runtime's spinning threads never disturb another's.

use crate::report::{Against, Comparison, Outcome};
use crate::rows::{Load, Rival, Row};
use crate::sample::{MEAN_VARIABLE, Measurement, median};
use crate::{PACKAGE, SCRATCH};
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

/// Rust's float functions set no `errno`, so C is spared that too: it would keep `sqrt` from being vectorised.
const C_FLAGS: [&str; 4] = ["-O3", "-march=native", "-fno-math-errno", "-fopenmp"];
/// How far, relatively, the order of a sum or a fused multiply-add may move a checksum.
const CHECKSUM_TOLERANCE: f64 = 1e-9;

struct Toolchain {
    runtime: &'static str,
    /// The variable that names another compiler.
    variable: &'static str,
    compiler: &'static str,
    packages: &'static str,
}

const TOOLCHAINS: [Toolchain; 2] = [
    Toolchain { runtime: "libgomp", variable: "GCC", compiler: "gcc", packages: "gcc" },
    Toolchain { runtime: "libomp", variable: "CLANG", compiler: "clang-19", packages: "clang-19 libomp-19-dev" },
];

impl Toolchain {
    fn command(&self) -> Command {
        Command::new(std::env::var_os(self.variable).unwrap_or(self.compiler.into()))
    }

    fn build(&self, file: &str, function: &str) -> Result<Command> {
        let program = Path::new(SCRATCH).join(format!("{function}-{}", self.runtime));
        let source = Path::new(PACKAGE).join(format!("c/{file}.c"));
        let Toolchain { runtime, variable, packages, .. } = self;
        output_of(
            self.command()
                .args(C_FLAGS)
                .arg(format!("-DWORK={function}"))
                .arg(source)
                .arg("-lm")
                .arg("-o")
                .arg(&program),
        )
        .with_context(|| {
            format!(
                "cannot build the twin for {runtime}; install its compiler (on Debian, `apt-get install {packages}`), \
                     or name another in `{variable}`"
            )
        })?;
        Ok(Command::new(program))
    }
}

/// One program of a row, and the times that it has given.
struct Side {
    label: &'static str,
    command: Command,
    times: Vec<f64>,
}

/// A row whose programs are ready to run.
pub struct Contest<'a> {
    row: &'a Row,
    /// First omp alone, and then the programs of each rival.
    groups: Vec<Vec<Side>>,
}

impl<'a> Contest<'a> {
    pub fn prepare(row: &'a Row) -> Result<Self> {
        let threads = match row.load {
            Load::Default | Load::BusyNeighbour => omp::max_threads(),
            Load::OneThread => 1,
            Load::FourThreadsPerCore => 4 * omp::num_procs(),
        };
        let side = |label, mut command: Command| {
            command.env("OMP_NUM_THREADS", threads.to_string()).env("RAYON_NUM_THREADS", threads.to_string());
            if matches!(row.load, Load::BusyNeighbour | Load::FourThreadsPerCore) {
                command.env(MEAN_VARIABLE, "1");
            }
            Side { label, command, times: Vec::new() }
        };
        let this_program = std::env::current_exe()?;
        let worker = |label, name| {
            let mut command = Command::new(&this_program);
            command.args(["--worker", row.name, name]);
            vec![side(label, command)]
        };
        let mut groups = vec![worker("omp", "omp")];
        for rival in &row.rivals {
            groups.push(match *rival {
                Rival::C { file, function, .. } => (TOOLCHAINS.iter())
                    .map(|toolchain| Ok(side(toolchain.runtime, toolchain.build(file, function)?)))
                    .collect::<Result<_>>()?,
                Rival::Rayon(_) => worker("rayon", "rayon"),
                Rival::Baseline { label, .. } => worker(label, "baseline"),
            });
        }
        Ok(Contest { row, groups })
    }

    pub fn run(mut self, rounds: usize) -> Result<Outcome> {
        let finished = AtomicBool::new(self.row.load != Load::BusyNeighbour);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !finished.load(Ordering::Relaxed) {
                    std::hint::black_box(());
                }
            });
            let result = self.interleave(rounds);
            finished.store(true, Ordering::Relaxed);
            result.with_context(|| format!("row `{}` failed", self.row.name))
        })?;

        let medians = |group: Vec<Side>| group.into_iter().map(|side| (side.label, median(side.times))).collect();
        let mut groups: Vec<Vec<_>> = self.groups.into_iter().map(medians).collect();
        let seconds = groups.remove(0)[0].1;
        let comparisons = self.row.rivals.iter().zip(groups).map(|(rival, times)| match *rival {
            Rival::C { target, .. } => Comparison::of_times(Against::C, seconds, &times, Some(target)),
            Rival::Rayon(_) => Comparison::of_times(Against::Rayon, seconds, &times, Some(1.0)),
            Rival::Baseline { target, .. } => Comparison::of_times(Against::Baseline, seconds, &times, target),
        });
        let Row { name, title, .. } = *self.row;
        Ok(Outcome { name, title, seconds: Some(seconds), comparisons: comparisons.collect() })
    }

    /// Runs every program once in each round. Each round starts one further on, so that none always runs first.
    fn interleave(&mut self, rounds: usize) -> Result<()> {
        let mut sides: Vec<_> = self.groups.iter_mut().flatten().collect();
        let mut first = None;
        for _ in 0..rounds {
            for side in &mut sides {
                let Measurement { seconds, checksum } = measure(&mut side.command)?;
                let expected: f64 = *first.get_or_insert(checksum);
                let agrees = (checksum - expected).abs() <= CHECKSUM_TOLERANCE * expected.abs();
                ensure!(agrees, "{} computed {checksum}, but omp's first run computed {expected}", side.label);
                side.times.push(seconds);
            }
            sides.rotate_left(1);
        }
        Ok(())
    }
}

/// The other end of a [`Contest`]: times one Rust side of a row, and prints what [`measure`] reads.
pub fn serve(rows: &[Row], name: &str, side: &str) -> Result<()> {
    let row = rows.iter().find(|row| row.name == name).with_context(|| format!("no row is named `{name}`"))?;
    let rival = || {
        row.rivals.iter().find_map(|rival| match (*rival, side) {
            // rayon is at its fastest when the caller is one of its workers.
            (Rival::Rayon(work), "rayon") => Some(rayon::scope(|_| work())),
            (Rival::Baseline { work, .. }, "baseline") => Some(work()),
            _ => None,
        })
    };
    let measurement = (side == "omp").then(row.omp).or_else(rival);
    let Measurement { seconds, checksum } = measurement.with_context(|| format!("`{name}` has no side `{side}`"))?;
    println!("{seconds:e} {checksum}");
    Ok(())
}

fn measure(command: &mut Command) -> Result<Measurement> {
    let output = output_of(command)?;
    let Some((seconds, checksum)) = output.trim().split_once(' ') else { bail!("{command:?} printed `{output}`") };
    Ok(Measurement { seconds: seconds.parse()?, checksum: checksum.parse()? })
}

/// What a command prints. It must succeed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(
        output.status.success(),
        "{command:?} ended with {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The machine and the compilers, for the manual.
pub fn describe_setup(rounds: u16) -> Result<String> {
    let cpu_info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpu_info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let model = model.map_or(std::env::consts::ARCH, |(_, model)| model);
    let mut versions = Vec::new();
    for mut compiler in [Command::new("rustc")].into_iter().chain(TOOLCHAINS.iter().map(Toolchain::command)) {
        versions.push(format!("`{}`", output_of(compiler.arg("--version"))?.lines().next().unwrap_or_default()));
    }
    let (threads, cores, versions) = (omp::max_threads(), omp::num_procs(), versions.join(", "));
    Ok(format!(
        "Medians of {rounds} rounds, with {threads} threads on {cores} cores ({model}).\nCompilers: {versions}."
    ))
}
