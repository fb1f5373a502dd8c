//! Covered subscripts such as `(i + 1) as usize`. LLVM cannot follow one that may wrap at 32 bits, so the cover's own value
//! takes its place.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};

use crate::analysis::expressions::{bare_key_mut, first_subscript};
use crate::analysis::uses;
use crate::context::{Context, shown_at};
use crate::expand::sealed::seal;

/// One such subscript.
pub(super) struct Narrow {
    /// That of its use.
    pub number: usize,
    /// The `Iteration` that tells whether it is covered.
    pub iteration: TokenStream,
    /// The cover's value, and the length that it stays below.
    pub index: TokenStream,
    pub bound: TokenStream,
    /// What it is made of, apart from the loops' variables.
    pub invariants: Vec<Expr>,
}

/// Rewrites `subscripts` in `body`, and returns the statements that they need. Those must come before the body, whose names
/// could hide what the cover has tested.
pub(super) fn widen(cx: &mut Context, body: &mut Expr, subscripts: &[Narrow]) -> TokenStream {
    if subscripts.is_empty() {
        return TokenStream::new();
    }
    let (runtime, mut statements, mut names) = (cx.runtime(), TokenStream::new(), Vec::new());
    for Narrow { number, iteration, index, bound, invariants } in subscripts {
        let [foreseen, value, len] = ["foreseen", "index", "bound"].map(|name| cx.fresh(name));
        let is_exact = quote!(true #(&& #runtime::sharing::Hoist(&(#invariants)).integer().is_some())*);
        let code = quote!({
            let (#value, #len) = (#index, if #is_exact { #bound } else { ::core::option::Option::None });
            unsafe { #iteration.foresee(#value, #len) }
        });
        let code = seal(cx, code);
        statements.extend(quote!(let #foreseen = #code;));
        names.push((*number, foreseen));
    }
    uses::rewrite(cx, &mut [body], |number, found| {
        let Some((_, foreseen)) = names.iter().find(|it| it.0 == number) else { return };
        let key = bare_key_mut(first_subscript(found));
        *key = parse_quote_spanned!(shown_at(key.span())=> #foreseen.confirm(#key));
    });
    statements
}
