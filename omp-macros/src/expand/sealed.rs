//! Keeps code out of the parser. Cargo builds macros unoptimised, and parsing is most of their time.
//!
//! A name stands for the code until the driver passes it, so no rewrite of the construct around it sees the code.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Expr, Ident, Item, Stmt};

use crate::context::Context;

const PREFIX: &str = "__omp_sealed_";

#[derive(Default)]
struct Sealed(Vec<Expr>);

/// The name for an expression that is parsed already, and that the construct being expanded has done with.
pub fn carry(cx: &mut Context, expr: Expr) -> Ident {
    let Sealed(all) = cx.state();
    all.push(expr);
    format_ident!("{PREFIX}{}", all.len() - 1)
}

/// The name for the expression `code`. That is never parsed, so it must hold no variable of the user's, no construct
/// and no other sealed code.
pub fn seal(cx: &mut Context, code: TokenStream) -> Ident {
    carry(cx, Expr::Verbatim(code))
}

/// [`seal`] for statements, whose variables all come from [`Context::fresh`].
pub fn seal_statements(cx: &mut Context, code: TokenStream) -> TokenStream {
    let name = seal(cx, code);
    quote!(#name;)
}

/// Puts the code in the place of `expr`, if that is a name for some.
pub fn open(cx: &mut Context, expr: &mut Expr) {
    if let Some(code) = named_by(cx, expr) {
        *expr = code.clone();
    }
}

/// [`open`] for what [`seal_statements`] gives.
pub fn open_statements(cx: &mut Context, statement: &mut Stmt) {
    if let Stmt::Expr(name, Some(_)) = statement
        && let Some(Expr::Verbatim(code)) = named_by(cx, name)
    {
        *statement = Stmt::Item(Item::Verbatim(code.clone()));
    }
}

fn named_by<'cx>(cx: &'cx mut Context, expr: &Expr) -> Option<&'cx Expr> {
    let Expr::Path(path) = expr else { return None };
    let number: usize = path.path.get_ident()?.to_string().strip_prefix(PREFIX)?.parse().ok()?;
    cx.state::<Sealed>().0.get(number)
}
