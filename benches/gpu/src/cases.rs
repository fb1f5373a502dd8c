//! Runs each kernel and its twin on the same resident data, and checks that they agree.

use anyhow::{Result, ensure};
use cudarc::driver::PushKernelArg;

use crate::meter::Meter;
use crate::ours;
use crate::twins::Twins;

/// A kernel of a size, two inputs and an output.
type Dense = fn(usize, &[f64], &[f64], &mut [f64]);

pub struct Bench {
    pub twins: Twins,
    pub meter: Meter,
    pub is_simulated: bool,
}

#[omp::enable]
impl Bench {
    pub fn run(&self) -> Result<()> {
        // The simulator runs some tens of millions of instructions a second.
        let [length, side, rows, bodies, order] =
            if self.is_simulated { [1 << 18, 402, 1 << 14, 512, 256] } else { [1 << 26, 8194, 1 << 22, 1 << 16, 2048] };
        self.meter.print_heading();
        for (name, kernel) in
            [("copy", ours::copy as Dense), ("scale", ours::scale), ("add", ours::add), ("triad", ours::triad)]
        {
            self.dense(name, kernel, length, length, [length; 3])?;
        }
        self.dense("dot", ours::dot, length, length, [length, length, 1])?;
        self.dense("stencil", ours::stencil, side, (side - 2) * (side - 2), [side * side; 3])?;
        self.sparse(rows)?;
        self.dense("nbody", ours::nbody, bodies, bodies, [3 * bodies, bodies, 3 * bodies])?;
        self.dense("matmul", ours::matmul, order, order * order, [order * order; 3])?;
        if let Meter::Time { .. } = self.meter {
            let twin = self.twins.get("empty", 1)?;
            // SAFETY: the kernel has no parameter.
            self.meter.compare("empty", ours::empty, || unsafe { twin.run(&mut twin.arguments()) })?;
        }
        Ok(())
    }

    fn dense(&self, name: &str, kernel: Dense, n: usize, items: usize, lengths: [usize; 3]) -> Result<()> {
        let (stream, twin) = (&self.twins.stream, self.twins.get(name, items)?);
        let (a, b, mut c) = (random(1, lengths[0]), random(2, lengths[1]), vec![0.0; lengths[2]]);
        let (their_a, their_b, mut their_c) = (stream.clone_htod(&a)?, stream.clone_htod(&b)?, stream.clone_htod(&c)?);
        // SAFETY: these are the twin's parameters, and ours, which runs first, checks the same subscripts.
        let theirs = || unsafe { twin.run(twin.arguments().arg(&n).arg(&their_a).arg(&their_b).arg(&mut their_c)) };
        #[omp::target_data(map(to: a, b), map(tofrom: c))]
        {
            self.meter.compare(name, || kernel(n, &a, &b, &mut c), theirs)?;
        }
        self.check(name, &c, &stream.clone_dtoh(&their_c)?)
    }

    fn sparse(&self, n: usize) -> Result<()> {
        const ROW: usize = 16;
        let (stream, twin) = (&self.twins.stream, self.twins.get("sparse", n)?);
        let mut generator = fastrand::Rng::with_seed(3);
        let starts: Vec<u32> = (0..=n).map(|row| (row * ROW) as u32).collect();
        let columns: Vec<u32> = (0..n * ROW).map(|_| generator.u32(..n as u32)).collect();
        let (values, x, mut y) = (random(1, n * ROW), random(2, n), vec![0.0; n]);
        let indices = [stream.clone_htod(&starts)?, stream.clone_htod(&columns)?];
        let (numbers, mut their_y) = ([stream.clone_htod(&values)?, stream.clone_htod(&x)?], stream.clone_htod(&y)?);
        let theirs = || {
            let mut arguments = twin.arguments();
            arguments.arg(&n).arg(&indices[0]).arg(&indices[1]).arg(&numbers[0]).arg(&numbers[1]).arg(&mut their_y);
            // SAFETY: as in `dense`.
            unsafe { twin.run(&mut arguments) }
        };
        #[omp::target_data(map(to: starts, columns, values, x), map(from: y))]
        {
            self.meter.compare("sparse", || ours::sparse(&starts, &columns, &values, &x, &mut y), theirs)?;
        }
        self.check("sparse", &y, &stream.clone_dtoh(&their_y)?)
    }

    fn check(&self, name: &str, ours: &[f64], theirs: &[f64]) -> Result<()> {
        // The download is complete only now.
        self.twins.stream.synchronize()?;
        let largest = theirs.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let agree = ours.iter().zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-9 * largest);
        ensure!(agree, "`{name}` and its twin disagree");
        Ok(())
    }
}

fn random(seed: u64, length: usize) -> Vec<f64> {
    let mut generator = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| generator.f64()).collect()
}
