//! Tests of all the stages together.

mod every_clause;
mod manual;
mod soup;
mod widths;
