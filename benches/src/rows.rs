//! What is timed, against what, and the largest ratio that meets the target.

use crate::report::Mean;
use crate::sample::Measurement;
use crate::work::{checks, loops, npb, overheads, tasks};

pub type Work = fn() -> Measurement;

pub struct Row {
    pub name: &'static str,
    pub title: &'static str,
    pub omp: Work,
    pub rivals: Vec<Rival>,
    pub load: Load,
}

#[derive(Clone, Copy)]
pub enum Rival {
    /// A function of a file in `c/`, under the faster of the two C runtimes.
    C {
        file: &'static str,
        function: &'static str,
        target: f64,
    },
    Rayon(Work),
    /// Other Rust code, or a bound that the hardware sets.
    Baseline {
        label: &'static str,
        work: Work,
        target: Option<f64>,
    },
}

/// The threads of a row, and what else the machine is doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    Default,
    OneThread,
    FourThreadsPerCore,
    BusyNeighbour,
}

pub const NPB_MEAN: Mean = Mean {
    name: "npb",
    title: "NPB, geometric mean",
    rows: &["npb-ep", "npb-cg", "npb-mg", "npb-is", "npb-ft"],
    target: 0.95,
};

fn row(name: &'static str, title: &'static str, omp: Work) -> Row {
    Row { name, title, omp, rivals: Vec::new(), load: Load::Default }
}

impl Row {
    fn against(mut self, rival: Rival) -> Row {
        self.rivals.push(rival);
        self
    }

    fn c(self, file: &'static str, function: &'static str, target: f64) -> Row {
        self.against(Rival::C { file, function, target })
    }

    fn rayon(self, work: Work) -> Row {
        self.against(Rival::Rayon(work))
    }

    fn baseline(self, label: &'static str, work: Work, target: Option<f64>) -> Row {
        self.against(Rival::Baseline { label, work, target })
    }

    fn under(self, load: Load) -> Row {
        Row { load, ..self }
    }
}

pub fn all() -> Vec<Row> {
    [overhead_rows(), loop_rows(), npb_rows(), task_rows(), check_rows(), crowded_rows()]
        .into_iter()
        .flatten()
        .collect()
}

fn overhead_rows() -> Vec<Row> {
    use overheads::*;
    vec![
        row("region", "Empty region", region).c("overheads", "region", 0.7).rayon(rayon_region).baseline(
            "a cache line, there and back",
            cache_line::<1>,
            None,
        ),
        row("barrier", "Barrier", barrier).c("overheads", "barrier", 1.0).baseline(
            "a cache line, one way",
            cache_line::<2>,
            None,
        ),
        row("single", "`single`", single).c("overheads", "single", 1.0),
        row("critical", "`critical`, contended", critical).c("overheads", "critical", 1.0),
        row("atomic", "`atomic` on an `f64`, contended", atomic).c("overheads", "atomic", 1.0),
        row("dynamic", "Empty iteration of `dynamic,1`", dynamic).c("overheads", "dynamic", 0.5).rayon(rayon_dynamic),
    ]
}

fn loop_rows() -> Vec<Row> {
    use loops::*;
    vec![
        row("reduction", "Dot product of 4,096", || short_dot(dot))
            .c("loops", "short_dot", 0.8)
            .rayon(|| short_dot(rayon_dot)),
        row("dot", "Dot product of a million", || long_dot(dot))
            .c("loops", "long_dot", 1.1)
            .rayon(|| long_dot(rayon_dot)),
        row("triad", "Triad of 8 million", || time_triad(triad))
            .c("loops", "triad", 1.03)
            .rayon(|| time_triad(rayon_triad)),
        row("sparse", "Sparse product, a million entries", || time_sparse(sparse_product))
            .c("loops", "sparse_product", 1.05)
            .rayon(|| time_sparse(rayon_sparse_product)),
        row("sparse-simd", "Sparse product under `simd`", || time_sparse(simd_sparse_product)).c(
            "loops",
            "sparse_product",
            1.05,
        ),
        row("jacobi", "Jacobi sweep of 128 by 128", || time_jacobi(jacobi))
            .c("loops", "jacobi", 1.0)
            .rayon(|| time_jacobi(rayon_jacobi)),
        row("residual", "Jacobi sweep with its largest change", time_residual).c("loops", "residual", 1.0),
        row("nbody", "Forces between 128 bodies", || time_nbody(nbody))
            .c("loops", "nbody", 1.0)
            .rayon(|| time_nbody(rayon_nbody)),
    ]
}

fn npb_rows() -> Vec<Row> {
    use npb::*;
    use omp_examples::npb::Kernel::*;
    vec![
        row("npb-ep", "NPB EP, class W", || time(Ep.on_host())).c("ep", "ep", 1.1).rayon(|| time(rayon_ep)),
        row("npb-cg", "NPB CG, class W", || time(Cg.on_host())).c("cg", "cg", 1.1).rayon(|| time(rayon_cg)),
        row("npb-mg", "NPB MG, class W", || time(Mg.on_host())).c("mg", "mg", 1.1).rayon(|| time(rayon_mg)),
        row("npb-is", "NPB IS, class W", || time(Is.on_host())).c("is", "is", 1.1).rayon(|| time(rayon_is)),
        row("npb-ft", "NPB FT, class W", || time(Ft.on_host())).c("ft", "ft", 1.1).rayon(|| time(rayon_ft)),
    ]
}

fn task_rows() -> Vec<Row> {
    use tasks::*;
    vec![
        row("task-fib", "`fib(25)` with no cut-off", fib).c("tasks", "fib", 0.03).rayon(rayon_fib),
        row("task-chain", "Task in a chain of 100,000", chain::<100_000>).c("tasks", "chain", 0.5),
        row("task-wavefront", "Task in a wavefront of 100,000", wavefront).c("tasks", "wavefront", 0.5),
        row("task-cholesky", "Cholesky of order 768", cholesky).c("tasks", "cholesky", 1.0),
        row("task-growth", "Task in a chain of a million", chain_against_serial::<1_000_000>).baseline(
            "in a chain of 10,000",
            chain_against_serial::<10_000>,
            None,
        ),
    ]
}

fn check_rows() -> Vec<Row> {
    use checks::*;
    let serial = |name, title, omp, plain| {
        row(name, title, omp).baseline("no directive", plain, Some(1.03)).under(Load::OneThread)
    };
    let disjoint = |name, title, omp, trusted| row(name, title, omp).baseline("`unsafe(disjoint)`", trusted, Some(2.0));
    vec![
        serial("serial-axpy", "Axpy on one thread", || time_axpy(axpy::ours), || time_axpy(axpy::baseline)),
        serial("serial-stencil", "Stencil on one thread", || time_grid(stencil::ours), || time_grid(stencil::baseline)),
        serial(
            "serial-guarded",
            "Stencil under an `if` on one thread",
            || time_grid(guarded::ours),
            || time_grid(guarded::baseline),
        ),
        serial(
            "serial-gather",
            "Gather on one thread",
            || time_shuffle(gather::ours),
            || time_shuffle(gather::baseline),
        ),
        disjoint(
            "disjoint-scatter",
            "Scatter under `disjoint`",
            || time_shuffle(scatter::ours),
            || time_shuffle(scatter::baseline),
        ),
        disjoint(
            "disjoint-red-black",
            "Red-black sweep under `disjoint`",
            || time_grid(red_sweep::ours),
            || time_grid(red_sweep::baseline),
        ),
    ]
}

fn crowded_rows() -> Vec<Row> {
    use loops::*;
    let sweep = |name, title| row(name, title, || time_jacobi(jacobi)).c("loops", "jacobi", 1.2);
    let reduction = |name, title| row(name, title, || short_dot(dot)).c("loops", "short_dot", 1.2);
    vec![
        sweep("oversubscribed-jacobi", "Jacobi, four threads a core").under(Load::FourThreadsPerCore),
        reduction("oversubscribed-reduction", "Dot of 4,096, four threads a core").under(Load::FourThreadsPerCore),
        sweep("neighbour-jacobi", "Jacobi, busy neighbour").under(Load::BusyNeighbour),
        reduction("neighbour-reduction", "Dot of 4,096, busy neighbour").under(Load::BusyNeighbour),
    ]
}
