//! Recognises the statements that fold a term into a place, and show its running value to nothing else.

use syn::{BinOp, Expr, ExprIf, Stmt};

use super::expressions::{as_call, unwrapped};
use super::uses::normalised;
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::{Flow, Scope, Visitor, Walker};

/// One such statement.
pub struct Update {
    pub place: Place,
    /// How often it names the place, apart from its term.
    pub mentions: usize,
    /// Whether it adds or subtracts.
    pub is_sum: bool,
}

impl Update {
    /// `expr` as `s += e`, `s = s + e`, `s = s.max(e)` or `if e > s { s = e }`, where `s` is not declared in `scope`.
    pub fn of(expr: &Expr, scope: &Scope) -> Option<Self> {
        let (target, mentions, is_sum) = match expr {
            Expr::Binary(it) => match it.op {
                BinOp::AddAssign(_) | BinOp::SubAssign(_) => (&*it.left, 1, true),
                BinOp::MulAssign(_) => (&*it.left, 1, false),
                _ => return None,
            },
            Expr::Assign(it) => (&*it.left, 2, combines(&it.left, &it.right)?),
            Expr::If(it) => (replaced_if_beaten(it)?, 2, false),
            _ => return None,
        };
        let place = Place::from_expr(target).filter(|it| it.name().is_some_and(|name| scope.lookup(name).is_none()))?;
        Some(Self { place, mentions, is_sum })
    }
}

fn is_same(first: &Expr, second: &Expr) -> bool {
    unwrapped(first) == unwrapped(second)
}

/// Whether `value` is a sum, if it combines `target` with one term.
fn combines(target: &Expr, value: &Expr) -> Option<bool> {
    if let Some((name, operands)) = as_call(value) {
        return ((name == "min" || name == "max") && operands.iter().any(|it| is_same(it, target))).then_some(false);
    }
    let Expr::Binary(it) = unwrapped(value) else { return None };
    let (is_left, is_right) = (is_same(&it.left, target), is_same(&it.right, target));
    match it.op {
        BinOp::Add(_) if is_left || is_right => Some(true),
        BinOp::Sub(_) if is_left => Some(true),
        BinOp::Mul(_) if is_left || is_right => Some(false),
        _ => None,
    }
}

/// The `s` of `if e > s { s = e }`, with any order.
fn replaced_if_beaten(branch: &ExprIf) -> Option<&Expr> {
    let (Expr::Binary(test), [Stmt::Expr(Expr::Assign(it), _)], None) =
        (unwrapped(&branch.cond), &branch.then_branch.stmts[..], &branch.else_branch)
    else {
        return None;
    };
    let compares = |first, second| is_same(first, &it.left) && is_same(second, &it.right);
    let is_order = matches!(test.op, BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_));
    (is_order && (compares(&test.left, &test.right) || compares(&test.right, &test.left))).then_some(&it.left)
}

/// How many uses of `place` in `body` belong to updates.
pub fn mentions_in_updates(cx: &mut Context, body: &mut Expr, place: &Place) -> usize {
    struct Count<'a>(&'a Place, usize);

    impl Visitor for Count<'_> {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            let update = Update::of(expr, scope).filter(|it| normalised(cx, &it.place) == *self.0);
            self.1 += update.map_or(0, |it| it.mentions);
            Flow::Descend
        }
    }

    let mut count = Count(place, 0);
    Walker::new(cx, &mut count).expr(body);
    count.1
}
