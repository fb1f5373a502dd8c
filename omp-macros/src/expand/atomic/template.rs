//! Splits an expression into operands, which are evaluated once, and a function of the target, which may be retried.

use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprMethodCall, Ident, Result, parse_quote};

use crate::analysis::expressions::bare;
use crate::context::Context;
use crate::syntax::{Place, Step};

/// Whether the two are spelt as the same place.
pub fn is_same_place(a: &Expr, b: &Expr) -> bool {
    Place::from_any_expr(a) == Place::from_any_expr(b)
}

/// Whether `place` is spelt anywhere in `expr`.
pub fn mentions(expr: &Expr, place: &Expr) -> bool {
    struct Search<'a>(&'a Expr, bool);

    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 |= is_same_place(expr, self.0);
            visit::visit_expr(self, expr);
        }
    }

    let mut search = Search(place, false);
    search.visit_expr(expr);
    search.1
}

/// Replaces `place` by `value` throughout `expr`.
pub fn substitute(expr: &mut Expr, place: &Expr, value: &Expr) {
    struct Substitution<'a>(&'a Expr, &'a Expr);

    impl VisitMut for Substitution<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            if is_same_place(expr, self.0) { *expr = self.1.clone() } else { visit_mut::visit_expr_mut(self, expr) }
        }
    }

    Substitution(place, value).visit_expr_mut(expr);
}

/// If `place` is `*p`, spells out the dereference in each `p.method(..)`.
pub fn dereference_receivers(expr: &mut Expr, place: &Expr) {
    struct Receivers<'a>(&'a Expr);

    impl VisitMut for Receivers<'_> {
        fn visit_expr_method_call_mut(&mut self, call: &mut ExprMethodCall) {
            if Place::from_any_expr(&call.receiver).then(Step::Deref) == Place::from_any_expr(self.0) {
                *call.receiver = self.0.clone();
            }
            visit_mut::visit_expr_method_call_mut(self, call);
        }
    }

    Receivers(place).visit_expr_mut(expr);
}

/// The operands taken out of an atomic statement so far.
pub struct Template<'a> {
    target: &'a Expr,
    /// The parameter that stands for the target's value.
    pub current: Ident,
    pub operands: Vec<(Ident, Expr)>,
}

impl<'a> Template<'a> {
    pub fn new(cx: &mut Context, target: &'a Expr) -> Self {
        Template { target, current: cx.fresh("current"), operands: Vec::new() }
    }

    /// `expr` in terms of the current value and of operands.
    pub fn function(&mut self, cx: &mut Context, expr: &Expr) -> Result<Expr> {
        let mut expr = bare(expr).clone();
        if is_same_place(&expr, self.target) {
            let current = &self.current;
            return Ok(parse_quote!(#current));
        }
        if !mentions(&expr, self.target) {
            let name = cx.fresh("operand");
            self.operands.push((name.clone(), expr));
            return Ok(parse_quote!(#name));
        }
        let parts: Vec<&mut Expr> = match &mut expr {
            Expr::Binary(it) => vec![&mut it.left, &mut it.right],
            Expr::Unary(it) => vec![&mut it.expr],
            Expr::Cast(it) => vec![&mut it.expr],
            Expr::Call(it) => it.args.iter_mut().collect(),
            Expr::MethodCall(it) => std::iter::once(&mut *it.receiver).chain(&mut it.args).collect(),
            _ => {
                let message =
                    "the target of `atomic` can only be an operand of operators, casts, functions and methods";
                return Err(Error::new_spanned(expr, message));
            }
        };
        for part in parts {
            *part = self.function(cx, part)?;
        }
        Ok(expr)
    }

    /// Whether `expr` is the current value.
    pub fn is_current(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Path(it) if it.path.is_ident(&self.current))
    }

    /// Whether `expr` is one operand.
    pub fn is_operand(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Path(_)) && !self.is_current(expr)
    }
}
