//! What the body of a region does with the variables around it.

use syn::{Expr, Ident};

use super::borrow::Need;
use crate::analysis::bindings::is_borrow;
use crate::analysis::methods;
use crate::analysis::uses::{self, Role};
use crate::context::Context;
use crate::syntax::{ClauseKind, Kind, Place, Step};
use crate::walk::{Access, Binding, Definition, FrameKind, Scope};

/// One use of an outer variable.
pub struct Usage {
    pub place: Place,
    pub access: Access,
    /// What it needs of the outer variable, or nothing if an inner construct makes that `private`.
    pub need: Option<Need>,
    /// It is a method or a macro that counts as a read, because several threads run it at once.
    pub is_doubtful: bool,
}

/// Marks a region in a closure whose variable is not `mut`, and so could not be called if it borrowed by `&mut`.
#[derive(Clone, Copy)]
pub struct InFixedClosure;

/// The uses in `body` of the function's variables, in source order.
pub fn collect(cx: &mut Context, body: &mut Expr) -> Vec<Usage> {
    collect_within(cx, body, None)
}

/// As [`collect`], for a region that may have the mark.
pub fn collect_within(cx: &mut Context, body: &mut Expr, mark: Option<InFixedClosure>) -> Vec<Usage> {
    let all = uses::collect(cx, &mut [body]);
    let closure = mark.and(cx.outside.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Closure)));
    let cannot_write = |usage: &uses::Usage| {
        let is_disjoint = |other: &uses::Usage| {
            other.access == Access::Listed(ClauseKind::Disjoint) && other.array() == usage.array()
        };
        let is_captured = closure.is_some_and(|closure| usage.binding.depth <= closure);
        usage.role != Role::Statement && (is_captured || all.iter().any(|other| borrows(&other.binding, usage)))
            || is_concurrent(&usage.scope) && !may_be_own(usage) && !all.iter().any(is_disjoint)
    };
    all.iter().map(|usage| Usage::new(usage, cannot_write(usage))).collect()
}

/// Whether `binding` plainly holds a borrow of the variable of `usage`.
fn borrows(binding: &Binding, usage: &uses::Usage) -> bool {
    let Definition::Let(value) = &binding.definition else { return false };
    let mut lender = &**value;
    while let Expr::Reference(syn::ExprReference { expr, .. })
    | Expr::MethodCall(syn::ExprMethodCall { receiver: expr, .. }) = lender
    {
        lender = expr;
    }
    let is_same_array = |lender: Place| lender.before_subscripts().nests_with(&usage.array());
    binding.id > usage.binding.id && is_borrow(value) && Place::from_expr(lender).is_some_and(is_same_array)
}

/// Whether the place has a subscript that may differ from one thread to the next.
fn may_be_own(usage: &uses::Usage) -> bool {
    let varies = |subscript: &Expr| {
        let is_fixed = |name: &Ident| usage.scope.lookup(name).is_none();
        !matches!(subscript, Expr::Lit(_))
            && !Place::from_expr(subscript).is_some_and(|it| it.as_variable().is_some_and(is_fixed))
    };
    usage.place.steps.iter().any(|step| matches!(step, Step::Index(subscript) if varies(subscript)))
}

impl Usage {
    fn new(usage: &uses::Usage, cannot_write: bool) -> Self {
        let (place, need) = (usage.prefix(usage.place.steps.len()), need(&usage.access));
        // A call whose result is dropped is made for its effect, whatever its name.
        let need = if usage.role == Role::Statement { need.max(Need::MayWrite) } else { need };
        let only_reads = need == Need::MayWrite && cannot_write && !usage.is_privatised;
        // These are where rustc would move or reborrow a `&mut`.
        let is_passed = usage.access == Access::Iterate
            || usage.access == Access::Read && matches!(usage.role, Role::Argument | Role::Other);
        let need = match privatised_by(&place, &usage.access, &usage.scope) {
            Some(ClauseKind::Private) => None,
            Some(_) => Some(Need::Read),
            None if only_reads => Some(Need::Read),
            None if is_passed && !usage.is_element() => Some(Need::Pass),
            None => Some(need),
        };
        Self { place, access: usage.access.clone(), need, is_doubtful: only_reads && is_concurrent(&usage.scope) }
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
