//! `cancel!` and `cancellation_point!` for regions, loops and sections.

use quote::quote;
use syn::{Error, Expr, Result, parse_quote};

use super::{current_member, outlived_variable, replace};
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Kind};
use crate::walk::FrameKind;

/// Whether the construct asks to cancel.
fn request(cx: &Context, construct: &Construct) -> Option<Expr> {
    let runtime = cx.runtime();
    let condition = construct.clauses().value(ClauseKind::If).into_iter();
    (construct.kind() == Kind::Cancel)
        .then(|| parse_quote!(#((#condition) &&)* #runtime::worksharing::cancellation_is_on()))
}

/// Expands those that no loop has replaced, which must be for the region whose own code they are in.
pub fn region(cx: &mut Context, construct: &Construct) -> Result<Expr> {
    let cancelled = construct.clauses().cancelled();
    let closure = cx.outside.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Closure));
    let is_in_region =
        cx.local(&outlived_variable()).is_some_and(|it| closure.is_some_and(|closure| it.depth > closure));
    if cancelled != Some(Kind::Parallel) || !is_in_region {
        let (name, cancelled) = (construct.kind(), cancelled.unwrap_or(Kind::Parallel));
        let message =
            format!("this `{name}!` must be directly in the `{cancelled}` that it names, and not in a closure");
        return Err(Error::new(construct.span(), message));
    }
    let (runtime, member) = (cx.runtime(), cx.fresh("member"));
    let (current, leave) = (current_member(cx, &member), quote!(return #runtime::worksharing::Flow::Cancel;));
    let request = request(cx, construct)
        .map(|request| quote!(if #request { #runtime::worksharing::cancel_region(#member); #leave }));
    Ok(parse_quote!({ #current #request if #member.has_stopped() { #leave } }))
}

/// Replaces those in `body` that are for its loop, and tells whether there were any.
pub fn replace_in_loop(cx: &mut Context, body: &mut Expr, iteration: &syn::Ident, kind: Kind) -> bool {
    let (runtime, mut found) = (cx.runtime(), false);
    let is_ours = |it: &Construct| {
        matches!(it.kind(), Kind::Cancel | Kind::CancellationPoint) && it.clauses().cancelled() == Some(kind)
    };
    replace::replace_constructs(cx, body, is_ours, |cx, construct| {
        found = true;
        let flow = quote!(#runtime::worksharing::Flow);
        let request = request(cx, &construct).map(|request| quote!(if #request { return #flow::Cancel; }));
        parse_quote!({ #request if #iteration.is_cut_off() { return #flow::Next; } })
    });
    found
}
