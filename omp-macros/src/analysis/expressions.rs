//! Sees through the spelling of expressions.

use quote::ToTokens;
use syn::{Expr, ExprCast, ExprLit, Ident, Lit, Type};

use crate::syntax::Place;
use crate::walk::{Use, assigns};

/// `expr` without the parentheses around it.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(it) => bare(&it.expr),
        Expr::Group(it) => bare(&it.expr),
        _ => expr,
    }
}

/// [`bare`], to be rewritten in place.
pub fn bare_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => bare_mut(expr),
        _ => expr,
    }
}

/// [`bare`], and without braces too.
pub fn unwrapped(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Block(it) if let (None, [syn::Stmt::Expr(inner, None)]) = (&it.label, &it.block.stmts[..]) => {
            unwrapped(inner)
        }
        expr => expr,
    }
}

/// The last name in the path of the function that `expr` calls, and the arguments.
pub fn as_call(expr: &Expr) -> Option<(&Ident, Vec<&Expr>)> {
    match unwrapped(expr) {
        Expr::MethodCall(call) => Some((&call.method, [&*call.receiver].into_iter().chain(&call.args).collect())),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => Some((&function.path.segments.last()?.ident, call.args.iter().collect())),
            _ => None,
        },
        _ => None,
    }
}

/// The operands of `expr`, if it only reads a place or applies an operator.
pub fn operands(expr: &Expr) -> Option<Vec<&Expr>> {
    match unwrapped(expr) {
        Expr::Lit(_) | Expr::Path(_) => Some(Vec::new()),
        Expr::Binary(it) if !assigns(it.op) => Some(vec![&it.left, &it.right]),
        Expr::Index(it) => Some(vec![&it.expr, &it.index]),
        Expr::Cast(it) => Some(vec![&it.expr]),
        Expr::Field(it) => Some(vec![&it.base]),
        Expr::Unary(it) => Some(vec![&it.expr]),
        _ => None,
    }
}

/// The value of an integer literal.
pub fn literal(expr: &Expr) -> Option<usize> {
    let Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) = expr else { return None };
    number.base10_parse().ok()
}

/// Whether it is `as _`, whose type a copy elsewhere would not get.
pub fn is_inferred(cast: &ExprCast) -> bool {
    matches!(*cast.ty, Type::Infer(_))
}

/// The first subscript of a use that has one.
pub fn first_subscript<'a>(found: &'a mut Use<'_>) -> &'a mut Expr {
    let later_steps = found.place.before_subscripts().steps.len() + 1..found.place.steps.len();
    let element = later_steps.fold(&mut *found.expr, |expr, _| Place::base_of(expr).expect("each step has a base"));
    let Expr::Index(element) = bare_mut(element) else { unreachable!("the step is a subscript") };
    &mut element.index
}

/// The user's subscript, within the wrappers that outer constructs have put around it.
pub fn bare_key(subscript: &Expr) -> &Expr {
    match as_call(subscript) {
        Some((name, arguments)) if name == "at" && arguments.len() == 3 && is_internal(arguments[0]) => {
            bare_key(arguments[2])
        }
        _ => unwrapped(subscript),
    }
}

/// Whether an outer construct has put a wrapper around `subscript`.
pub fn is_wrapped(subscript: &Expr) -> bool {
    bare_key(subscript) != unwrapped(subscript)
}

/// [`bare_key`], to change it.
pub fn bare_key_mut(subscript: &mut Expr) -> &mut Expr {
    match (is_wrapped(subscript), subscript) {
        (true, Expr::Call(call)) => bare_key_mut(&mut call.args[2]),
        (_, key) => key,
    }
}

/// Whether `expr` starts with a variable of an expansion.
pub fn is_internal(expr: &Expr) -> bool {
    let first = expr.to_token_stream().into_iter().next();
    first.is_some_and(|token| token.to_string().starts_with(crate::context::INTERNAL_PREFIX))
}
