//! The ways out of a construct's body.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Lifetime, Result, parse_quote};

use crate::context::Context;
use crate::walk::{self, Exit};

fn refusal(exit: &Exit, expr: &Expr, directive: &str, is_loop: bool) -> Error {
    let (word, span) = match (exit, expr) {
        (_, Expr::Try(it)) => ("?", it.question_token.span),
        (_, Expr::Await(it)) => (".await", it.await_token.span),
        (Exit::Return, _) => ("return", expr.span()),
        (Exit::Break(_), _) => ("break", expr.span()),
        _ => ("continue", expr.span()),
    };
    let advice = match exit {
        Exit::Await => "await before or after it",
        _ if directive.starts_with("target") => "give the region a value or set a flag, and test it afterwards",
        Exit::Break(_) if is_loop => "to stop early, use `omp::cancel!(for)`, or `return` from a `parallel_for`",
        Exit::Continue(_) if is_loop => "only the innermost of its loops can be continued",
        _ if is_loop => "keep the outcome in a reduction and use `omp::cancel!(for)`, or use `parallel_for`",
        _ => "keep the outcome in a variable and test it afterwards, or use `omp::cancel!(parallel)`",
    };
    Error::new(span, format!("`{word}` cannot leave `{directive}`; {advice}"))
}

/// Refuses each way out of `body` that `is_refused` picks.
pub fn refuse(cx: &mut Context, body: &mut Expr, directive: &str, is_refused: impl Fn(&Exit) -> bool) -> Result<()> {
    let mut errors = Vec::new();
    walk::exits(cx, body, |_, exit, expr, _| {
        errors.extend(is_refused(&exit).then(|| refusal(&exit, expr, directive, false)))
    });
    crate::context::all_of(errors)
}

/// The exits of a loop whose body has become a closure.
#[derive(Default)]
pub struct Exits {
    /// The `TypeOf` the function's value, if the body leaves the function.
    pub leaves: Option<Ident>,
    pub continues: bool,
}

impl Exits {
    /// Turns `continue`, and with `may_leave` also `return` and `?`, into returns from the closure.
    pub fn rewrite(
        cx: &mut Context,
        body: &mut Expr,
        label: Option<&Lifetime>,
        directive: &str,
        may_leave: bool,
    ) -> Result<Self> {
        let (runtime, result) = (cx.runtime(), cx.fresh("result"));
        let (mut exits, mut errors) = (Self::default(), Vec::new());
        walk::exits(cx, body, |cx, exit, expr, _| match (&exit, &*expr) {
            (Exit::Continue(named), _) if named.is_none() || named.as_ref() == label => {
                exits.continues = true;
                *expr = parse_quote!(return #runtime::worksharing::Flow::Next);
            }
            (_, Expr::Return(it)) if may_leave => {
                let value = it.expr.clone().unwrap_or_else(|| parse_quote!(()));
                *expr = parse_quote!(return #result.exit(#value));
                exits.leaves = Some(result.clone());
            }
            (_, Expr::Try(it)) if may_leave => {
                let (operand, value) = (&it.expr, cx.fresh("value"));
                let span = proc_macro2::Span::mixed_site().located_at(it.question_token.span);
                let branch = quote_spanned! {span=>
                    match #runtime::worksharing::Try::branch(#operand) {
                        ::core::result::Result::Ok(#value) => #value,
                        ::core::result::Result::Err(#value) => {
                            return #result.raise(#value)
                        }
                    }
                };
                *expr = parse_quote!(#branch);
                exits.leaves = Some(result.clone());
            }
            _ => errors.push(refusal(&exit, expr, directive, true)),
        });
        crate::context::all_of(errors).map(|()| exits)
    }

    /// What goes before the loop, what ends an iteration, and what goes after the loop with its `outcome`.
    pub fn code(&self, cx: &mut Context, outcome: &Ident) -> [TokenStream; 3] {
        let (runtime, value) = (cx.runtime(), cx.fresh("value"));
        match &self.leaves {
            None => [quote!(), quote!(#runtime::worksharing::Flow::<::core::convert::Infallible>::Next), quote!()],
            Some(result) => [
                quote!(let #result = #runtime::data::TypeOf::UNKNOWN; if false { return #result.value(); }),
                quote!(#runtime::worksharing::Flow::Next),
                quote!(if let ::core::option::Option::Some((_, #value)) = #outcome.exit { return #value(); }),
            ],
        }
    }
}
