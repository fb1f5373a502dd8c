//! What the body of a region does with the variables around it.

use syn::{Expr, Ident};

use super::borrow::Need;
use crate::analysis::methods;
use crate::analysis::uses::{self, Role};
use crate::context::Context;
use crate::syntax::{ClauseKind, Kind, Place};
use crate::walk::{Access, Scope};

/// One use of an outer variable.
pub struct Usage {
    pub place: Place,
    pub access: Access,
    /// What it needs of the outer variable, or nothing if an inner construct makes that `private`.
    pub need: Option<Need>,
    /// It is a method or a macro that counts as a read because no right could let it write here.
    pub is_doubtful: bool,
}

/// The uses in `body` of the function's variables, in source order.
pub fn collect(cx: &mut Context, body: &mut Expr) -> Vec<Usage> {
    uses::collect(cx, &mut [body]).into_iter().map(Usage::from).collect()
}

impl From<uses::Usage> for Usage {
    fn from(usage: uses::Usage) -> Self {
        let (place, need) = (usage.prefix(usage.place.steps.len()), need(&usage.access));
        let is_whole = !usage.is_element();
        let is_doubtful = is_whole && need == Need::MayWrite && !usage.is_privatised && is_concurrent(&usage.scope);
        // These are where rustc would move or reborrow a `&mut`.
        let is_passed = usage.access == Access::Iterate
            || usage.access == Access::Read && matches!(usage.role, Role::Argument | Role::Other);
        let need = match privatised_by(&place, &usage.access, &usage.scope) {
            Some(ClauseKind::Private) => None,
            Some(_) => Some(Need::Read),
            None if is_doubtful => Some(Need::Read),
            None if is_whole && is_passed => Some(Need::Pass),
            None => Some(need),
        };
        Self { place, access: usage.access, need, is_doubtful }
    }
}

/// Whether several threads of the region run this point at once.
pub fn is_concurrent(scope: &Scope) -> bool {
    use Kind::{Critical, Masked, Master, Ordered, Parallel, Sections, Single, Teams};
    let mut leaves = scope.constructs().flat_map(|(_, directive)| directive.leaves.iter()).rev();
    let innermost = leaves.find_map(|leaf| match leaf {
        Teams | Parallel => Some(true),
        Critical | Single | Masked | Master | Ordered | Sections => Some(false),
        _ => None,
    });
    innermost == Some(true)
}

/// The clause by which the outermost construct that does so gives this use a copy of its own.
fn privatised_by(place: &Place, access: &Access, scope: &Scope) -> Option<ClauseKind> {
    let mut constructs: Vec<_> = scope.constructs().map(|(_, directive)| directive).collect();
    if scope.clause.is_some() && !matches!(access, Access::Listed(ClauseKind::Private | ClauseKind::Firstprivate)) {
        // The other clauses of a construct see the variables outside it.
        constructs.pop();
    }
    let clauses = constructs.into_iter().flat_map(|directive| directive.clauses().peek());
    clauses
        .filter(|clause| matches!(clause.kind, ClauseKind::Private | ClauseKind::Firstprivate))
        .find(|clause| clause.items.iter().any(|item| place.starts_with(item)))
        .map(|clause| clause.kind)
}

fn need(access: &Access) -> Need {
    use ClauseKind::{Copyprivate, InReduction, Lastprivate, Linear, Reduction, TaskReduction};
    match access {
        Access::BorrowMut | Access::Assign | Access::CompoundAssign => Need::Write,
        Access::Listed(Copyprivate | InReduction | Lastprivate | Linear | Reduction | TaskReduction) => Need::Write,
        Access::Method(method) => need_of_method(method),
        Access::MacroArgument(_) | Access::Opaque => Need::MayWrite,
        _ => Need::Read,
    }
}

/// Guesses from the names of the standard library, so that data which is only read does not come back.
fn need_of_method(method: &Ident) -> Need {
    const WRITES: &[&str] =
        &["clone_from", "copy_from", "copy_within", "fill", "select_nth", "sort", "swap_with_slice"];
    const READ_FAMILIES: &[&str] = &[
        "as_",
        "binary_search",
        "checked_",
        "chunks",
        "count_",
        "is_",
        "leading_",
        "overflowing_",
        "saturating_",
        "split_",
        "to_",
        "trailing_",
        "wrapping_",
    ];
    let name = method.to_string();
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if name.split('_').any(|word| word == "mut") || name == "swap" {
        Need::Write
    } else if starts_with_any(WRITES) {
        // A type of the user's may have a `fill` or a `sorted` that takes `&self`.
        Need::Return
    } else if starts_with_any(READ_FAMILIES) || methods::gives_value(method) || methods::borrows(method) {
        Need::Read
    } else {
        Need::MayWrite
    }
}

/// Whether the method gives the length of a slice, and touches no element.
pub fn is_length(method: &Ident) -> bool {
    method == "len" || method == "is_empty"
}
