//! Closures that are plain arithmetic, and the blocks `{ let (i, j) = (a, b); i * n + j }` that their calls become.

use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Ident, Local, Pat, PatIdent, Stmt, UnOp};

use super::expressions::{bare, unwrapped};

/// Whether `expr` only reads places and combines them, with or without `casts`.
pub fn is_arithmetic(expr: &Expr, casts: bool) -> bool {
    let is = |part: &Expr| is_arithmetic(part, casts);
    match unwrapped(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Binary(it) => {
            use BinOp::{Add, Div, Mul, Rem, Sub};
            matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_)) && is(&it.left) && is(&it.right)
        }
        Expr::Cast(it) => casts && is(&it.expr),
        Expr::Field(it) => is(&it.base),
        Expr::Index(it) => is(&it.expr) && is(&it.index),
        Expr::Unary(it) => !matches!(it.op, UnOp::Not(_)) && is(&it.expr),
        block => Call::of(block).is_some_and(|call| call.arguments.iter().all(|(_, it)| is(it)) && is(call.value)),
    }
}

/// The variable that `pattern` binds, if it does no more than that.
pub fn plain_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. }) => Some(ident),
        Pat::Type(it) => plain_name(&it.pat),
        _ => None,
    }
}

struct Call<'a> {
    arguments: Vec<(&'a Ident, &'a Expr)>,
    value: &'a Expr,
}

impl<'a> Call<'a> {
    fn of(expr: &'a Expr) -> Option<Self> {
        let Expr::Block(block) = bare(expr) else { return None };
        let [Stmt::Local(Local { pat: Pat::Type(typed), init: Some(init), .. }), Stmt::Expr(value, None)] =
            &block.block.stmts[..]
        else {
            return None;
        };
        let (Pat::Tuple(names), Expr::Tuple(values)) = (&*typed.pat, &*init.expr) else { return None };
        let pairs = names.elems.iter().zip(&values.elems).map(|(name, value)| Some((plain_name(name)?, value)));
        Some(Self { arguments: pairs.collect::<Option<_>>()?, value })
    }
}

impl VisitMut for Call<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(inner) = substituted(expr) {
            *expr = inner;
        }
        let name = if let Expr::Path(it) = expr { it.path.get_ident() } else { None };
        match self.arguments.iter().find(|(parameter, _)| Some(*parameter) == name) {
            Some((_, argument)) => *expr = (*argument).clone(),
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

/// The value of such a block, with the arguments in place of the parameters.
pub fn substituted(expr: &Expr) -> Option<Expr> {
    let mut call = Call::of(expr).filter(|_| is_arithmetic(expr, true))?;
    let mut value = call.value.clone();
    call.visit_expr_mut(&mut value);
    Some(value)
}
