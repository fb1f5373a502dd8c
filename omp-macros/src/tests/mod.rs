//! Tests of all the stages together.

mod copies;
mod every_clause;
mod manual;
mod soup;
