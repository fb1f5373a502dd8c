//! The five kernels of the NAS Parallel Benchmarks (Bailey et al., RNR-94-007), with the classes of the 3.x series.
//!
//! A parallel loop is compiled once for each vector width, along with whatever is inlined into it. So the functions
//! that hold the inner loops are `#[inline(always)]`. They are public so that the benchmarks can run the very same
//! code under rayon.

pub mod cg;
pub mod ep;
pub mod ft;
pub mod is;
pub mod mg;
mod random;
mod report;

pub use report::Report;

/// One of the five problems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kernel {
    /// Gaussian pairs, embarrassingly parallel
    Ep,
    /// Conjugate gradients on a sparse matrix
    Cg,
    /// Multigrid on a periodic cube
    Mg,
    /// Ranking of integer keys
    Is,
    /// Diffusion by three-dimensional FFT
    Ft,
}

/// The size of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum Class {
    /// Small
    S,
    /// Workstation
    W,
    /// The smallest standard size
    A,
}

impl Kernel {
    /// The version that runs on the host's cores.
    pub fn on_host(self) -> fn(Class) -> Report {
        match self {
            Kernel::Ep => |class| ep::run(class, ep::tally_on_host),
            Kernel::Cg => |class| cg::run(class, cg::solve_on_host),
            Kernel::Mg => mg::run::<mg::Host>,
            Kernel::Is => |class| is::run(class, is::count_keys),
            Kernel::Ft => ft::run::<ft::Host>,
        }
    }

    /// The version that runs on the default device, where there is one.
    pub fn on_device(self) -> Option<fn(Class) -> Report> {
        match self {
            Kernel::Ep => Some(|class| ep::run(class, ep::tally_on_device)),
            Kernel::Cg => Some(|class| cg::run(class, cg::solve_on_device)),
            Kernel::Mg => Some(mg::run::<mg::Device>),
            Kernel::Is | Kernel::Ft => None,
        }
    }
}
