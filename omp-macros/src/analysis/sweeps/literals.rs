//! Expressions of literals alone. A copy of one before the loop has lost the type that it had in the body.

use syn::{BinOp, Expr, ExprLit, Lit};

use crate::analysis::expressions::{literal, unwrapped};

/// Whether `expr` takes its type from what is around it.
pub(super) fn is_untyped(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(it), .. }) => it.suffix().is_empty(),
        Expr::Lit(ExprLit { lit: Lit::Float(it), .. }) => it.suffix().is_empty(),
        Expr::Unary(it) => is_untyped(&it.expr),
        Expr::Binary(it) => {
            is_untyped(&it.left) && (matches!(it.op, BinOp::Shl(_) | BinOp::Shr(_)) || is_untyped(&it.right))
        }
        _ => false,
    }
}

/// Whether `expr` is of integers with no type, and may not fit the `i32` that rustc would make it.
pub(super) fn may_overflow_untyped(expr: &Expr) -> bool {
    is_untyped(expr) && largest_part(expr).is_none()
}

/// A bound on the magnitude of every integer in the evaluation of `expr`, if an `i32` holds that.
fn largest_part(expr: &Expr) -> Option<i32> {
    match unwrapped(expr) {
        Expr::Lit(ExprLit { lit: Lit::Float(_), .. }) => Some(0),
        Expr::Unary(it) => largest_part(&it.expr),
        Expr::Binary(it) => {
            let (left, right) = (largest_part(&it.left)?, largest_part(&it.right)?);
            match it.op {
                BinOp::Mul(_) => left.max(1).checked_mul(right.max(1)),
                BinOp::Shl(_) | BinOp::Shr(_) => left.max(1).checked_mul(2i32.checked_pow(right as u32)?),
                _ => left.checked_add(right),
            }
        }
        other => literal(other)?.try_into().ok(),
    }
}
