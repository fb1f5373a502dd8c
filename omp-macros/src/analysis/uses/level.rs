//! How much a use may do to its place, as far as its spelling shows.

use super::{Level, normalised, without_section};
use crate::analysis::methods;
use crate::context::Context;
use crate::syntax::{ClauseKind, Place};
use crate::walk::{Access, Scope};

const PRIVATISING: [ClauseKind; 5] =
    [ClauseKind::Private, ClauseKind::Firstprivate, ClauseKind::Lastprivate, ClauseKind::Linear, ClauseKind::Reduction];

/// Whether a construct around the use gives it a private copy. A construct's own clauses see the original.
pub(super) fn is_privatised(cx: &Context, place: &Place, scope: &Scope) -> bool {
    let around = scope.constructs().rev().skip(usize::from(scope.clause.is_some()));
    let mut clauses = around.flat_map(|(_, directive)| directive.clauses().peek());
    clauses.any(|clause| {
        let covers = |item: &Place| place.starts_with(&normalised(cx, &without_section(item)));
        PRIVATISING.contains(&clause.kind) && clause.items.iter().any(covers)
    })
}

pub fn level_of(access: &Access, scope: &Scope) -> Level {
    match access {
        Access::BorrowMut | Access::Assign | Access::CompoundAssign => Level::Write,
        Access::Method(method) if methods::writes(method) => Level::Write,
        Access::Method(method) if methods::gives_value(method) || methods::borrows(method) => Level::Read,
        Access::Method(_) | Access::MacroArgument(_) | Access::Opaque | Access::Call => Level::Maybe,
        Access::Read | Access::Borrow | Access::Iterate | Access::FormatCapture => Level::Read,
        Access::Listed(kind) => {
            let says = |words: &[&str]| scope.clause.iter().any(|clause| words.iter().any(|it| clause.has_word(it)));
            match kind {
                ClauseKind::Private | ClauseKind::Shared | ClauseKind::Disjoint | ClauseKind::Aligned => Level::None,
                ClauseKind::Nontemporal | ClauseKind::Affinity | ClauseKind::Allocate => Level::None,
                ClauseKind::Inclusive | ClauseKind::Exclusive => Level::None,
                ClauseKind::Reduction | ClauseKind::InReduction | ClauseKind::TaskReduction => Level::Write,
                ClauseKind::Lastprivate | ClauseKind::Linear | ClauseKind::Copyprivate => Level::Write,
                ClauseKind::Detach | ClauseKind::From => Level::Write,
                ClauseKind::Depend if !says(&["in", "depobj"]) => Level::Write,
                ClauseKind::Map if says(&["from", "tofrom"]) => Level::Write,
                ClauseKind::Map if !says(&["to", "alloc", "release", "delete"]) => Level::Maybe,
                _ => Level::Read,
            }
        }
    }
}
