//! The sharing rights: the wrappers through which a construct writes places from outside it.
#![doc = include_str!("README.md")]

mod awaited;
#[cfg(not(omp_device))]
mod biased;
mod checked;
mod governed;
mod grid;
mod handle;
mod history;
mod hoist;
mod holder;
mod inferred;
mod intent;
mod layout;
mod lend;
mod loan;
#[cfg(feature = "ndarray")]
mod ndarray;
mod plain;
mod plan;
mod proof;
mod reach;
mod run;
mod shadow;
mod solver;
mod stated;
#[cfg(all(test, not(loom)))]
mod tests;
#[cfg(omp_device)]
mod unbiased;
mod unrolled;
mod view;
mod wavefront;

#[cfg(not(omp_device))]
pub use biased::Checked;
pub use checked::{Awaited, Trusted};
pub use governed::{Governed, Ledger};
pub use grid::{Foreign, Grid, Innermost, Rows, Storage};
pub use handle::{Handle, Lease, Reading, Right, Unmeasured};
pub use hoist::{Hoist, Unhoisted};
pub use inferred::{Anywhere, Windows};
pub use intent::{Intent, Lens, Mode, Probe};
pub use lend::{Lend, Lent, Passed, Shared};
pub use loan::{Loan, NotStorage, keep_apart};
pub use plan::Plan;
pub use reach::{Line, Reach, Term, factor};
pub use run::{Guess, Run, if_same, slope};
pub use stated::Stated;
#[cfg(omp_device)]
pub use unbiased::Checked;
pub use view::{View, at};
pub use wavefront::{Posting, Wavefront};
