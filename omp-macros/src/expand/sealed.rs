//! Keeps generated code out of the parser. Cargo builds macros unoptimised, and parsing is most of their time.

use proc_macro2::TokenStream;
use quote::format_ident;
use syn::{Expr, Ident};

use crate::context::Context;

const PREFIX: &str = "__omp_sealed_";

#[derive(Default)]
struct Sealed(Vec<TokenStream>);

/// A name that stands for the expression `code` until the driver passes it. No rewrite ever sees `code`, so it must
/// hold no local variable of the user's, no construct and no other sealed code.
pub fn seal(cx: &mut Context, code: TokenStream) -> Ident {
    let Sealed(all) = cx.state();
    all.push(code);
    format_ident!("{PREFIX}{}", all.len() - 1)
}

/// Puts the code in the place of `expr`, if that is a name from [`seal`].
pub fn open(cx: &mut Context, expr: &mut Expr) {
    let Expr::Path(path) = expr else { return };
    let number = path.path.get_ident().and_then(|name| name.to_string().strip_prefix(PREFIX)?.parse::<usize>().ok());
    if let Some(code) = number.and_then(|number| cx.state::<Sealed>().0.get(number)) {
        *expr = Expr::Verbatim(code.clone());
    }
}
