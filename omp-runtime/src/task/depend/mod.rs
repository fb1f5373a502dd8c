//! Dependences, which are borrows that are checked and ordered at run time.
//!
//! A variable that tasks depend on is borrowed once, by a [`Ledger`]. A task takes a [`Loan`] of some places in it,
//! and gets a [`View`] of those when the earlier tasks that conflict with it have finished.
//!
//! A place is named by its subscripts and not by its address. So `t[i]` overlaps `t[i][j]` even where that lies in
//! another allocation, and a task finds its elements only when it runs, after any task that may have moved them.

mod demand;
mod ledger;
mod path;
mod rights;
mod table;
mod view;

pub use demand::{Demands, Loans, wait_for};
pub use ledger::{Ledger, Lend, Loan};
pub use path::{Container, Measure, Path, Project};
pub use view::{Holding, Part, Split, View};
