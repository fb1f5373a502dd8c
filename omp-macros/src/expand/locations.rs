//! Keeps the panics of arithmetic at the user's line.
//!
//! rustc counts `*x / y` as the macro's own if the macro made the `*`, and would report a division by zero at
//! `#[omp::enable]`. Parentheses with the operator's span make it the user's again.

use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprUnary, UnOp, parse_quote_spanned};

use crate::context::Context;
use crate::walk::{Scope, Visitor, assigns};

/// The last rewrite of a function.
pub struct Operators;

impl Visitor for Operators {
    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) {
        if let Expr::Unary(ExprUnary { op: UnOp::Neg(minus), expr: operand, .. }) = expr
            && is_generated(operand)
        {
            **operand = parse_quote_spanned!(minus.span=> (#operand));
        }
        let Expr::Binary(binary) = expr else { return };
        if !may_panic(binary.op) {
            return;
        }
        let (left, right, span) = (&mut binary.left, &mut binary.right, binary.op.span());
        if is_generated(left) {
            **left = parse_quote_spanned!(span=> (#left));
        }
        if is_generated(right) && assigns(binary.op) {
            // Plain parentheses would draw a warning here.
            **right = parse_quote_spanned!(span=> (#right,).0);
        } else if is_generated(right) {
            **right = parse_quote_spanned!(span=> (#right));
        }
    }
}

fn may_panic(op: BinOp) -> bool {
    use BinOp::*;
    assigns(op) || matches!(op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | Shl(_) | Shr(_))
}

fn is_generated(operand: &Expr) -> bool {
    match operand {
        Expr::Unary(ExprUnary { op: UnOp::Deref(star), .. }) => star.span.source_text().is_some_and(|it| it != "*"),
        Expr::Path(it) => it.path.get_ident().is_some_and(|name| name.to_string().starts_with("__")),
        _ => false,
    }
}
