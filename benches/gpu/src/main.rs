//! Compares omp's kernels with twins in CUDA C: by time on a GPU, or by counts on the simulator ptxsim.

mod cases;
mod meter;
mod ours;
mod twins;

use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::meter::Meter;

const USAGE: &str = "usage: gpu-bench compile|count|time TWINS.ptx

compile  has NVRTC write the twins to the file
count    prints instructions and memory sectors, under ptxsim with PTXSIM_STATS set
time     prints times on the first GPU";

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [verb, file] = &arguments[..] else { bail!(USAGE) };
    let mut meter = match verb.to_str() {
        Some("compile") => return Ok(fs::write(file, twins::compile()?)?),
        Some("count") => Meter::Counts(env::var_os("PTXSIM_STATS").context(USAGE)?.into()),
        Some("time") => Meter::Time { rounds: 51 },
        _ => bail!(USAGE),
    };
    let ptx = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let twins = twins::Twins::load(ptx)?;
    let name = twins.stream.context().name()?;
    let is_simulated = name == "ptxsim";
    println!(
        "On {name}{}:\n",
        if is_simulated { ", a simulator, whose figures say nothing of a GPU's speed" } else { "" }
    );
    if let (Meter::Time { rounds }, true) = (&mut meter, is_simulated) {
        *rounds = 1;
    }
    ensure!(omp::default_device() == 0 && is_offloaded(), "target regions do not run on the first GPU");
    cases::Bench { twins, meter, is_simulated }.run()
}

#[omp::enable]
fn is_offloaded() -> bool {
    let is_host = #[omp::target]
    {
        omp::is_initial_device()
    };
    !is_host
}
