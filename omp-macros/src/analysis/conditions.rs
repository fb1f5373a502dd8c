//! What the branches of a loop's body depend on.

use syn::{BinOp, Expr, Stmt};

use super::expressions::{as_call, unwrapped};
use crate::context::Context;
use crate::walk::{Definition, Flow, Scope, Visitor, Walker};

/// The most `let`s that one condition is followed through.
const MOST_STEPS: usize = 32;

/// What a value may change with. The greatest of its parts counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    Nothing,
    Elements,
    /// The loop's variable, or anything unknown.
    Position,
}

/// Whether every branch in `body` tests elements, as `if x[i] > 0.0` does. Unlike `if i > 0` or `if is_weighted`, such
/// a test is seldom there to keep a subscript in bounds.
pub fn test_only_elements(cx: &mut Context, body: &mut Expr) -> bool {
    struct Branches(bool);

    impl Visitor for Branches {
        fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            let condition = match expr {
                Expr::If(it) => &it.cond,
                Expr::Match(it) => &it.expr,
                Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => &it.left,
                _ => return Flow::Descend,
            };
            self.0 &= Reader { scope, steps: 0 }.dependence(condition) == Dependence::Elements;
            Flow::Descend
        }

        fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
            self.0 &= !matches!(statement, Stmt::Local(it) if it.init.as_ref().is_some_and(|it| it.diverge.is_some()));
            Flow::Descend
        }
    }

    let mut branches = Branches(true);
    Walker::new(cx, &mut branches).expr(body);
    branches.0
}

struct Reader<'a> {
    scope: &'a Scope,
    steps: usize,
}

impl Reader<'_> {
    fn dependence(&mut self, expr: &Expr) -> Dependence {
        let parts = match unwrapped(expr) {
            Expr::Lit(_) => Vec::new(),
            Expr::Binary(it) => vec![&*it.left, &it.right],
            Expr::Cast(it) => vec![&*it.expr],
            Expr::Field(it) => vec![&*it.base],
            Expr::Unary(it) => vec![&*it.expr],
            Expr::Index(it) => {
                let moves = self.dependence(&it.expr).max(self.dependence(&it.index)) > Dependence::Nothing;
                return if moves { Dependence::Elements } else { Dependence::Nothing };
            }
            Expr::Path(it) => {
                self.steps += 1;
                return match it.path.get_ident().and_then(|name| self.scope.lookup(name)) {
                    None => Dependence::Nothing,
                    Some(binding) => match &binding.definition {
                        Definition::Let(value) if self.steps < MOST_STEPS => self.dependence(value),
                        _ => Dependence::Position,
                    },
                };
            }
            other => match as_call(other) {
                Some((_, arguments)) => arguments,
                None => return Dependence::Position,
            },
        };
        parts.into_iter().map(|part| self.dependence(part)).max().unwrap_or(Dependence::Nothing)
    }
}
