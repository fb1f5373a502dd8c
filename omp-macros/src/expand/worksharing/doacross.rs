//! `doacross!` in an `ordered(n)` loop.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Error, Expr, Ident, Result, parse_quote};

use super::replace::replace_constructs;
use crate::analysis::expressions::unwrapped;
use crate::context::Context;
use crate::syntax::{Construct, Doacross, Kind};

/// A sink's coordinate in wrapping arithmetic, so that `i - 1` is merely outside the loop where it would underflow.
fn coordinate(cx: &Context, expr: &Expr) -> TokenStream {
    let runtime = cx.runtime();
    let Expr::Binary(it) = unwrapped(expr) else { return quote!(#runtime::sharing::factor(&(#expr))) };
    let (left, right) = (coordinate(cx, &it.left), coordinate(cx, &it.right));
    match it.op {
        BinOp::Add(_) => quote!(#left.wrapping_add(#right)),
        BinOp::Sub(_) => quote!(#left.wrapping_sub(#right)),
        _ => quote!(#runtime::sharing::factor(&(#expr))),
    }
}

fn is_sink(construct: &Construct) -> bool {
    construct.kind() == Kind::Doacross && construct.clauses().doacrosses().all(|it| matches!(it, Doacross::Sink(_)))
}

/// Replaces the sinks of a nest of `depth` loops.
pub fn replace_sinks(cx: &mut Context, body: &mut Expr, posting: &Ident, depth: usize) -> Result<()> {
    let (runtime, mut errors) = (cx.runtime(), Vec::new());
    replace_constructs(cx, body, is_sink, |cx, construct| {
        let waits = construct.clauses().doacrosses().filter_map(|sink| {
            let Doacross::Sink(point) = sink else { return None };
            if point.len() != depth {
                let message =
                    format!("the loop has `ordered({depth})`, so a sink needs {depth} value(s), one for each loop");
                errors.push(Error::new(construct.span(), message));
            }
            let point = point.iter().map(|expr| coordinate(cx, expr));
            Some(quote!(if !#posting.sink(&[#(#point),*]) { return #runtime::worksharing::Flow::Next; }))
        });
        parse_quote!({ #(#waits)* })
    });
    crate::context::all_of(errors)
}

/// Replaces each source, which first ends the borrows of the `views`.
pub fn replace_sources(cx: &mut Context, body: &mut Expr, posting: &Ident, views: &[(Ident, Option<Ident>)]) {
    replace_constructs(
        cx,
        body,
        |it| it.kind() == Kind::Doacross,
        |cx, construct| {
            if construct.clauses().doacrosses().count() > 1 {
                cx.error(construct.span(), "`source` must be the only clause of its `doacross!`");
            }
            let views = views.iter().map(|view| &view.0);
            parse_quote!({ #(#views.end_borrows();)* #posting.source(); })
        },
    );
}
