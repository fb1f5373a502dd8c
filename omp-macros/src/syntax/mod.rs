//! The first stage: directives as a typed tree.
//!
//! [`Kind`] and [`ClauseKind`] are the tables of the language, and the parser follows them. A combined directive is
//! split into its leaves here, once, and each clause records the leaves to which it applies.

mod as_written;
mod clause;
mod clause_kind;
mod clauses;
mod construct;
mod directive;
mod keyword;
mod kind;
mod parse_clause;
mod parse_directive;
mod parse_place;
mod place;
mod spelling;
mod split;
#[cfg(test)]
mod tests;

pub use as_written::AsWritten;
pub use clause::*;
pub use clause_kind::ClauseKind;
pub use clauses::Clauses;
pub use construct::{Construct, ConstructId, Position};
pub use directive::Directive;
pub use keyword::Keyword;
pub use kind::{Association, Kind};
#[cfg(test)]
pub use kind::{COMBINED, REFUSED};
pub use place::{Place, Root, Step};
pub use spelling::{is_capitalised, is_constructor, is_of_runtime, is_upper_case};
