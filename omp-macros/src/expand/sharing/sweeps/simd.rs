//! An innermost loop under `simd`.

use quote::quote;
use syn::{Expr, ExprForLoop, Ident, parse_quote};

use super::Entry;
use super::shape::Shape;
use crate::analysis::sweeps::Survey;
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Kind, Root};

/// Marks a swept loop, whose body no survey can read any more.
pub struct Swept {
    /// The name by which its body knows the `Iteration`.
    pub iteration: Ident,
    /// See [`Survey::is_indirect`].
    pub is_indirect: bool,
    /// Whether it pays to gather such elements into whole vectors.
    pub gathers_vectors: bool,
}

/// The loop of a plain `simd`, and the variables that it has copies of.
pub(super) fn parts(construct: &mut Construct) -> Option<(&mut ExprForLoop, Vec<Root>)> {
    use ClauseKind::{Aligned, Nontemporal, Private, Reduction, Safelen, Simdlen};
    let mut copied = Vec::new();
    for clause in &construct.directive.written {
        match clause.kind {
            Private | Reduction => copied.extend(clause.items.iter().map(|item| item.root.clone())),
            Aligned | Nontemporal | Safelen | Simdlen => {}
            _ => return None,
        }
    }
    match (&mut construct.body, &construct.directive.leaves[..]) {
        (Expr::ForLoop(inner), [Kind::Simd]) => Some((inner, copied)),
        _ => None,
    }
}

pub(super) fn rewrite(cx: &mut Context, construct: &mut Construct) -> Option<Entry> {
    let (inner, copied) = parts(construct)?;
    let (mut is_indirect, mut is_costly) = (false, false);
    let mut entry = super::rewrite(cx, inner, &copied, |survey| {
        (is_indirect, is_costly) = (survey.is_indirect(), survey.is_costly());
        Shape::Plain
    })?;
    let (Entry { sweep, position, gathers, .. }, iteration) = (&entry, cx.fresh("iteration"));
    if !gathers.is_empty() {
        let group = cx.fresh("group");
        let checks = gathers.iter().map(|gather| gather.for_group(&group));
        let opened = quote!(unsafe { #sweep.lanes_opened_by(#iteration, #position) });
        let first = parse_quote!(if let ::core::option::Option::Some(#group) = #opened { #(#checks;)* });
        inner.body.stmts.insert(0, first);
    }
    construct.set_mark(Swept { iteration, is_indirect, gathers_vectors: is_costly && !gathers.is_empty() });
    if let Some(fallback) = &mut entry.fallback {
        let mut copy = construct.clone();
        copy.body = fallback.checked.clone();
        fallback.checked = cx.defer(copy);
    }
    Some(entry)
}

/// Whether the loop reduces, and would have checks between its lanes: those of what it writes, or gathers.
pub(super) fn checks_in_lanes(cx: &mut Context, construct: &mut Construct) -> bool {
    let reduces = construct.directive.written.iter().any(|clause| clause.kind == ClauseKind::Reduction);
    let parts = parts(construct).filter(|_| reduces);
    let survey = parts.and_then(|(inner, copied)| Survey::of(cx, &inner.pat, &mut inner.body, &copied));
    survey.is_some_and(|it| it.stores() || it.is_indirect())
}
