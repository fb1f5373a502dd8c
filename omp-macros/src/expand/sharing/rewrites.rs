//! Forms that a slice accepts and a view would not, written so that both do.

use syn::{Expr, Ident, parse_quote};

use crate::analysis::bindings::mentions;
use crate::analysis::subscripts::as_call;
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::{Scope, Visitor, Walker, assigns};

const SWAP: &str = "__omp_swap";

struct AfterEachExpr<F>(F);

impl<F: FnMut(&mut Context, &mut Expr)> Visitor for AfterEachExpr<F> {
    fn leave_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) {
        (self.0)(cx, expr);
    }
}

/// Shows `a.swap(i, j)` as writes to `a[i]` and `a[j]`, until [`settle_views`].
pub fn expose_swaps(cx: &mut Context, body: &mut Expr) {
    let mut visitor = AfterEachExpr(|_: &mut Context, expr: &mut Expr| {
        let Expr::MethodCall(call) = &*expr else { return };
        let is_ordering = |argument: &Expr| match argument {
            Expr::Path(it) => it.path.segments.last().is_some_and(|last| {
                last.ident.to_string().contains(char::is_lowercase)
                    && last.ident.to_string().starts_with(char::is_uppercase)
            }),
            _ => false,
        };
        // Subscripts in the receiver would be evaluated twice, so they must be plain names.
        let is_simple = Place::from_expr(&call.receiver).is_some_and(|place| !place.to_string().contains('('));
        if let ([first, second], true) = (&call.args.iter().collect::<Vec<_>>()[..], call.method == "swap" && is_simple)
            && !is_ordering(second)
        {
            let (marker, array) = (Ident::new(SWAP, call.method.span()), &call.receiver);
            *expr = parse_quote!(#marker(&mut #array[#first], &mut #array[#second]));
        }
    });
    Walker::new(cx, &mut visitor).expr(body);
}

/// Restores the calls of `swap`, and takes the right side of `a[i] += a[j]` first, since a view is borrowed whole.
pub(super) fn settle_views(cx: &mut Context, body: &mut Expr, views: &[Ident]) {
    let mut visitor = AfterEachExpr(|cx: &mut Context, expr: &mut Expr| {
        if let Some((name, arguments)) = as_call(expr).filter(|call| call.0 == SWAP && matches!(expr, Expr::Call(_))) {
            let elements = arguments.iter().filter_map(|argument| match argument {
                Expr::Reference(it) => {
                    if let Expr::Index(element) = &*it.expr {
                        Some(element)
                    } else {
                        None
                    }
                }
                _ => None,
            });
            if let [first, second] = elements.collect::<Vec<_>>()[..] {
                let (array, swap) = (&first.expr, Ident::new("swap", name.span()));
                let (first, second) = (&first.index, &second.index);
                *expr = parse_quote!(#array.#swap(#first, #second));
            }
        } else if let Expr::Binary(update) = expr
            && assigns(update.op)
            && let Some(view) = Place::from_any_expr(&update.left).name().filter(|name| views.contains(name))
            && mentions(&update.right, view)
        {
            let value = cx.fresh("operand");
            let right = std::mem::replace(&mut *update.right, parse_quote!(#value));
            *expr = parse_quote!({ let #value = #right; #update });
        }
    });
    Walker::new(cx, &mut visitor).expr(body);
}
