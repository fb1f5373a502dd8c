//! Forms that a slice accepts and a view would not, written so that both do.

use quote::ToTokens;
use syn::{Expr, ExprIndex, ExprMethodCall, ExprRange, Ident, RangeLimits, parse_quote};

use crate::analysis::bindings::mentions;
use crate::analysis::expressions::{as_call, operands};
use crate::analysis::methods;
use crate::context::Context;
use crate::syntax::{Place, Step};
use crate::walk::{Scope, Visitor, Walker, assigns};

const SWAP: &str = "__omp_swap";

fn after_each_expr(cx: &mut Context, body: &mut Expr, visit: impl FnMut(&mut Context, &mut Expr)) {
    struct AfterEach<F>(F);

    impl<F: FnMut(&mut Context, &mut Expr)> Visitor for AfterEach<F> {
        fn leave_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) {
            (self.0)(cx, expr);
        }
    }

    Walker::new(cx, &mut AfterEach(visit)).expr(body);
}

/// Shows the analysis the elements that `a.swap(i, j)` and `a[start..][..len]` reach.
pub fn expose_subscripts(cx: &mut Context, body: &mut Expr) {
    after_each_expr(cx, body, |_, expr| {
        let exposed = match &*expr {
            Expr::MethodCall(call) => exposed_swap(call),
            Expr::Index(part) => joined_ranges(part),
            _ => None,
        };
        if let Some(exposed) = exposed {
            *expr = exposed;
        }
    });
}

/// Restores the calls of `swap`. Since a view is borrowed whole, it also takes the right side of `a[i] += a[j]` and
/// the argument of `a[i].push(a[i].len())` first.
pub(super) fn settle_views(cx: &mut Context, body: &mut Expr, views: &[Ident]) {
    let view_of = |place: &Expr| Place::from_any_expr(place).name().filter(|name| views.contains(name)).cloned();
    after_each_expr(cx, body, |cx, expr| {
        if let Some(swap) = restored_swap(expr) {
            *expr = swap;
            return;
        }
        let (view, operands): (_, Vec<&mut Expr>) = match expr {
            Expr::Binary(update) if assigns(update.op) => (view_of(&update.left), vec![&mut update.right]),
            Expr::MethodCall(call) if !methods::gives_value(&call.method) => {
                (view_of(&call.receiver), call.args.iter_mut().collect())
            }
            _ => return,
        };
        let Some(view) = view else { return };
        let (mut values, mut names) = (Vec::new(), Vec::new());
        for operand in operands.into_iter().filter(|it| !matches!(it, Expr::Closure(_)) && mentions(it, &view)) {
            let name = cx.fresh("operand");
            values.push(std::mem::replace(operand, parse_quote!(#name)));
            names.push(name);
        }
        if !names.is_empty() {
            *expr = parse_quote!(match (#(#values,)*) { (#(#names,)*) => #expr });
        }
    });
}

/// Whether evaluating `expr` twice does no more than evaluating it once.
fn is_pure(expr: &Expr) -> bool {
    operands(expr).is_some_and(|all| all.into_iter().all(is_pure))
}

/// Whether `argument` is spelt like `Ordering::Relaxed`, as in the `swap` of an atomic.
fn is_variant(argument: &Expr) -> bool {
    let Expr::Path(path) = argument else { return false };
    let name = path.path.segments.last().to_token_stream().to_string();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// `a.swap(i, j)` as a call with `&mut a[i]` and `&mut a[j]`.
fn exposed_swap(call: &ExprMethodCall) -> Option<Expr> {
    let [first, second] = call.args.iter().collect::<Vec<_>>()[..] else { return None };
    if call.method != "swap" || is_variant(second) || !is_pure(&call.receiver) {
        return None;
    }
    let (marker, array) = (Ident::new(SWAP, call.method.span()), Place::from_expr(&call.receiver)?);
    let [first, second] = [first, second].map(|index| array.clone().then(Step::Index(index.clone().into())));
    Some(parse_quote!(#marker(&mut #first, &mut #second)))
}

fn restored_swap(expr: &Expr) -> Option<Expr> {
    fn element(argument: &Expr) -> Option<&ExprIndex> {
        let Expr::Reference(borrow) = argument else { return None };
        if let Expr::Index(element) = &*borrow.expr { Some(element) } else { None }
    }

    let (name, arguments) = as_call(expr).filter(|(name, _)| *name == SWAP)?;
    let (first, second) = (element(arguments.first()?)?, element(arguments.last()?)?);
    let (array, swap) = (Place::from_any_expr(&first.expr), Ident::new("swap", name.span()));
    let (first, second) = (&first.index, &second.index);
    Some(parse_quote!(#array.#swap(#first, #second)))
}

/// `a[start..][..len]` as `a[start..start + len]`.
fn joined_ranges(part: &ExprIndex) -> Option<Expr> {
    let Expr::Index(tail) = &*part.expr else { return None };
    let Expr::Range(ExprRange { start: Some(start), end: None, .. }) = &*tail.index else { return None };
    let Expr::Range(ExprRange { start: None, end: Some(len), limits: RangeLimits::HalfOpen(_), .. }) = &*part.index
    else {
        return None;
    };
    let index = parse_quote!(#start..(#start) + (#len));
    is_pure(start).then(|| ExprIndex { index, ..tail.clone() }.into())
}
