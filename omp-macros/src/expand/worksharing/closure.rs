//! A directive on a closure, which acts when the closure is called.

use syn::{Error, Expr, ExprClosure, Result, parse_quote};

use crate::context::Context;
use crate::syntax::{Association, Construct, Position};
use crate::walk::{self, Exit};

/// Moves the directive into the closure. That of a loop then takes a range for each of its parameters.
pub fn expand(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    let Expr::Closure(mut closure) = construct.body.clone() else { unreachable!("the caller has checked") };
    construct.body = (*closure.body).clone();
    construct.position = Position::Value;
    if construct.directive.association() == Association::Loop {
        into_loop(cx, &mut construct, &mut closure)?;
    }
    let marker = cx.defer(construct);
    closure.body = parse_quote!({ #marker });
    Ok(closure.into())
}

fn into_loop(cx: &mut Context, construct: &mut Construct, closure: &mut ExprClosure) -> Result<()> {
    let depth = construct.clauses().collapse();
    if closure.inputs.len() != depth {
        let message = format!(
            "this closure is the body of {depth} loop(s), so it needs {depth} parameter(s), as in `|i: usize| ..`; for \
             more, add `collapse`"
        );
        return Err(Error::new(construct.span(), message));
    }
    let label: syn::Lifetime = parse_quote!('__omp_iteration);
    walk::exits(cx, &mut construct.body, |_, exit, expr, _| {
        if exit == Exit::Return && matches!(expr, Expr::Return(it) if it.expr.is_none()) {
            *expr = parse_quote!(continue #label);
        }
    });
    for (level, parameter) in closure.inputs.iter_mut().enumerate().rev() {
        let (range, body) = (cx.fresh("range"), &construct.body);
        let (pattern, label) =
            (std::mem::replace(parameter, parse_quote!(#range)), (level + 1 == depth).then_some(&label).into_iter());
        let mut nest: syn::ExprForLoop = parse_quote!(#(#label:)* for _ in #range {});
        nest.body.stmts.push(syn::Stmt::Expr(body.clone(), Some(Default::default())));
        // No `for` has a typed pattern, but this one only ever becomes a `let`.
        *nest.pat = pattern;
        construct.body = nest.into();
    }
    Ok(())
}
