//! The heat equation on many machines: MPI between the ranks, and omp inside each.
//!
//! ```sh
//! cargo build --release --example heat --features mpi
//! mpirun -n 2 target/release/examples/heat [--device]
//! ```
//!
//! Each rank owns a band of rows. Its team has a thread for each core in its affinity mask, so the launcher's binding
//! (`-bind-to socket`, say) divides a machine between its ranks.
#![forbid(unsafe_code)]

use clap::Parser;
use mpi::collective::SystemOperation;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use omp_examples::console;
use std::f64::consts::PI;
use std::ops::Range;
use std::process::ExitCode;

/// The diffusivity times the time step, over the square of the spacing. The scheme is stable up to 0.25.
const RATE: f64 = 0.2;

/// Solves the heat equation on a square whose edges are held at zero.
#[derive(Parser)]
#[command(name = "heat")]
struct Arguments {
    /// The number of interior points along each side
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    size: u32,
    /// The number of time steps
    #[arg(long, default_value_t = 2000)]
    steps: u32,
    /// Give each rank a device of its machine, by its rank there
    #[arg(long)]
    device: bool,
}

/// A rank's rows of the grid. Its arrays have one more point on every side: the edge, or a neighbour's row.
struct Band {
    rows: Range<usize>,
    width: usize,
    on_device: bool,
}

#[omp::enable]
impl Band {
    /// The temperature at the start: the slowest mode, which keeps its shape as it decays.
    fn mode(&self) -> Vec<f64> {
        let edge = self.width - 1;
        let wave = |index: usize| if index < edge { (PI * index as f64 / edge as f64).sin() } else { 0.0 };
        (self.rows.start - 1..=self.rows.end).flat_map(|i| (0..=edge).map(move |j| wave(i) * wave(j))).collect()
    }

    /// Row `i` of this rank's arrays.
    fn row(&self, i: usize) -> Range<usize> {
        i * self.width..(i + 1) * self.width
    }

    fn solve(&self, world: &SimpleCommunicator, steps: u32) -> Vec<f64> {
        let mut u = self.mode();
        let mut next = u.clone();
        let progress = (world.rank() == 0).then(|| console::progress_bar("Heat", steps as usize));
        #[omp::target_data(if(self.on_device), map(tofrom: u, next))]
        for _ in 0..steps {
            self.step(&u, &mut next);
            std::mem::swap(&mut u, &mut next);
            self.exchange_halos(world, &mut u);
            progress.iter().for_each(|progress| progress.inc(1));
        }
        u
    }

    /// With the `if` clause false, the same loop runs on this rank's cores.
    fn step(&self, u: &[f64], next: &mut [f64]) {
        let (rows, n) = (self.rows.len(), self.width);
        #[omp::target_teams_distribute_parallel_for(collapse(2), if(target: self.on_device))]
        for i in 1..rows + 1 {
            for j in 1..n - 1 {
                let around = u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1];
                next[i * n + j] = u[i * n + j] + RATE * (around - 4.0 * u[i * n + j]);
            }
        }
    }

    /// Trades the first and last rows with the neighbours. Only those rows leave the device.
    fn exchange_halos(&self, world: &SimpleCommunicator, u: &mut [f64]) {
        let last = self.rows.len();
        let mut sides = [(world.rank() - 1, 1, 0), (world.rank() + 1, last, last + 1)];
        // Even ranks start with the next rank and odd ones with the previous, so that no pair waits for another.
        if world.rank() % 2 == 0 {
            sides.reverse();
        }
        for (rank, own, halo) in sides.into_iter().filter(|side| (0..world.size()).contains(&side.0)) {
            let (neighbour, own, halo) = (world.process_at_rank(rank), self.row(own), self.row(halo));
            omp::target_update!(if(self.on_device), from(u[own.start..own.end]));
            let [sent, received] = u.get_disjoint_mut([own, halo.clone()]).expect("the rows are distinct");
            send_receive_into(&*sent, &neighbour, received, &neighbour);
            omp::target_update!(if(self.on_device), to(u[halo.start..halo.end]));
        }
    }

    /// The largest error against the exact decay, and a digest of the bits that no division into bands changes.
    fn check(&self, u: &[f64], steps: u32) -> (f64, u64) {
        let decay = (1.0 - 4.0 * RATE * (1.0 - (PI / (self.width - 1) as f64).cos())).powf(f64::from(steps));
        let mode = self.mode();
        let offset = (self.rows.start - 1) * self.width;
        let (mut error, mut digest) = (0.0f64, 0u64);
        #[omp::parallel_for(reduction(max: error), reduction(^: digest))]
        for point in self.width..u.len() - self.width {
            let difference = (u[point] - decay * mode[point]).abs();
            error = error.max(if difference.is_nan() { f64::INFINITY } else { difference });
            digest ^= u[point].to_bits().wrapping_mul(2 * (offset + point) as u64 + 1);
        }
        (error, digest)
    }
}

fn main() -> ExitCode {
    let Arguments { size, steps, device } = Arguments::parse();
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("MPI starts only once");
    let world = universe.world();
    let (size, rank, ranks) = (size as usize, world.rank() as usize, world.size() as usize);
    if size < ranks {
        if rank == 0 {
            eprintln!("error: {ranks} ranks cannot share {size} rows; raise `--size`, or start fewer ranks");
        }
        return ExitCode::FAILURE;
    }
    let local_rank = world.split_shared(world.rank()).rank() as usize;
    if device && omp::num_devices() > 0 {
        omp::set_default_device(local_rank % omp::num_devices());
    }
    let place = if device { console::device() } else { console::host() };
    println!("Rank {rank} runs on {place}.");

    let rows = 1 + size * rank / ranks..1 + size * (rank + 1) / ranks;
    let band = Band { rows, width: size + 2, on_device: device };
    world.barrier();
    let start = mpi::time();
    let u = band.solve(&world, steps);
    let seconds = mpi::time() - start;

    let (own_error, own_digest) = band.check(&u, steps);
    let (mut error, mut digest) = (0.0, 0u64);
    world.all_reduce_into(&own_error, &mut error, SystemOperation::max());
    world.all_reduce_into(&own_digest, &mut digest, SystemOperation::bitwise_xor());
    let verified = error < 1e-10;
    if rank == 0 {
        println!("{steps} steps of {size} by {size} points took {seconds:.3} s.");
        let verdict = if verified { "verified" } else { "FAILED" };
        println!("Result: digest {digest:016x}, largest error {error:.1e}, {verdict}.");
    }
    if verified { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
