//! The results, and the three forms that they are shown in.

mod chart;
mod outcome;
mod table;

pub use chart::draw_chart;
pub use outcome::{Against, Comparison, Mean, Outcome, duration};
pub use table::{print, print_header, results, write_part};
