//! Closures that are plain arithmetic, and the blocks `{ let (i, j) = (a, b); i * n + j }` that their calls become.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Ident, Local, Pat, PatIdent, Stmt, Type, UnOp, parse_quote};

use super::expressions::{bare, operands, unwrapped};

/// The most characters of a formula, so that formulas of formulas stay small.
pub const LONGEST: usize = 1000;

/// Whether `expr` only reads places and combines them, with or without `casts`.
pub fn is_arithmetic(expr: &Expr, casts: bool) -> bool {
    use BinOp::{Add, Div, Mul, Rem, Sub};
    let is = |part: &Expr| is_arithmetic(part, casts);
    match unwrapped(expr) {
        Expr::Binary(it) if !matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_)) => false,
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => false,
        Expr::Cast(_) if !casts => false,
        other if let Some(all) = operands(other) => all.into_iter().all(is),
        block => Call::of(block).is_some_and(|call| call.arguments.iter().all(|it| is(it)) && is(call.value)),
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
    /// Each with its type.
    parameters: Vec<(&'a Ident, &'a Type)>,
    arguments: Vec<&'a Expr>,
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
        let (Pat::Tuple(names), Type::Tuple(types), Expr::Tuple(arguments)) = (&*typed.pat, &*typed.ty, &*init.expr)
        else {
            return None;
        };
        let parameters = names.elems.iter().zip(&types.elems).map(|(name, ty)| Some((plain_name(name)?, ty)));
        Some(Self {
            parameters: parameters.collect::<Option<_>>()?,
            arguments: arguments.elems.iter().collect(),
            value,
        })
    }
}

/// The value of such a block, with the arguments in place of the parameters.
pub fn substituted(expr: &Expr) -> Option<Expr> {
    let call = Call::of(expr).filter(|_| is_arithmetic(expr, true))?;
    let argument = |(&(name, ty), argument): (&(&Ident, &Type), &&Expr)| {
        Some((name.clone(), with_type(rewritten(argument, Vec::new())?, ty)?))
    };
    let arguments = call.parameters.iter().zip(&call.arguments).map(argument).collect::<Option<_>>()?;
    let value = rewritten(&rewritten(call.value, Vec::new())?, arguments)?;
    (value.to_token_stream().to_string().len() <= LONGEST).then_some(value)
}

/// `expr` with its blocks substituted, and these values in place of their names.
fn rewritten(expr: &Expr, values: Vec<(Ident, Expr)>) -> Option<Expr> {
    struct Rewriter {
        values: Vec<(Ident, Expr)>,
        has_failed: bool,
    }

    impl VisitMut for Rewriter {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            let name = if let Expr::Path(it) = expr { it.path.get_ident() } else { None };
            if let Some((_, value)) = self.values.iter().find(|(parameter, _)| Some(parameter) == name) {
                *expr = value.clone();
            } else if Call::of(expr).is_none() {
                visit_mut::visit_expr_mut(self, expr);
            } else if let Some(inner) = substituted(expr) {
                *expr = inner;
            } else {
                self.has_failed = true;
            }
        }
    }

    let (mut expr, mut rewriter) = (expr.clone(), Rewriter { values, has_failed: false });
    rewriter.visit_expr_mut(&mut expr);
    (!rewriter.has_failed).then_some(expr)
}

/// `argument`, spelt so that it has its parameter's type anywhere. Only one that is all literals would lose that.
fn with_type(argument: Expr, ty: &Type) -> Option<Expr> {
    match bare(&argument) {
        _ if matches!(ty, Type::Infer(_)) || !is_all_literals(&argument) => Some(argument),
        Expr::Lit(_) => Some(parse_quote!(#argument as #ty)),
        _ => None,
    }
}

/// Whether nothing in `expr`, which is arithmetic, has a type of its own.
pub fn is_all_literals(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Binary(it) => is_all_literals(&it.left) && is_all_literals(&it.right),
        Expr::Unary(it) => is_all_literals(&it.expr),
        other => matches!(other, Expr::Lit(_)),
    }
}
