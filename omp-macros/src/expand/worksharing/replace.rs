//! Finds the stand-alone directives that belong to one loop.

use syn::Expr;

use crate::context::Context;
use crate::scope::Scope;
use crate::syntax::{Construct, ConstructId, Kind};
use crate::walk::{Flow, Visitor, Walker};

/// Replaces the constructs that `is_wanted` picks in the code that an iteration of `body` runs itself.
pub fn replace_constructs(
    cx: &mut Context,
    body: &mut Expr,
    is_wanted: impl Fn(&Construct) -> bool,
    replace: impl FnMut(&mut Context, Construct) -> Expr,
) {
    struct Replacer<W, R>(W, R);

    impl<W: Fn(&Construct) -> bool, R: FnMut(&mut Context, Construct) -> Expr> Visitor for Replacer<W, R> {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            let id = ConstructId::of(expr).filter(|&id| !scope.in_closure() && cx.construct(id).is_some_and(&self.0));
            let Some(construct) = id.and_then(|id| cx.take(id)) else { return Flow::Descend };
            crate::expand::replace_marker(expr, (self.1)(cx, construct));
            Flow::Skip
        }

        fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
            if matches!(construct.kind(), Kind::Critical | Kind::Ordered | Kind::Section) {
                Flow::Descend
            } else {
                Flow::Skip
            }
        }
    }

    Walker::new(cx, &mut Replacer(is_wanted, replace)).expr(body);
}
