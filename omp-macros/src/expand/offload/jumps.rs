//! Runs code at every way out of a `target_data` block.
//!
//! A guard could not do it, since it would have to keep a borrow of the data. So each jump first breaks out of a block
//! of its own, where nothing of the body is borrowed any more, and rustc still sees the same flow of control:
//!
//! ```text
//! 'end: { let value = 'jump: { let value = BODY; LEAVE; break 'end value }; LEAVE; return value }
//! ```

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Lifetime, parse_quote};

use crate::context::Context;
use crate::walk;

/// `body`, with the statements `leave` after it and before each jump out of it.
pub fn then(cx: &mut Context, mut body: Expr, leave: &TokenStream) -> Expr {
    // An inner loop directive has its own way with jumps, and its expansion repeats them outside the loop.
    crate::expand::inner_constructs(cx, &mut body, cx.outside.clone());
    let (runtime, value, end) = (cx.runtime(), cx.fresh("value"), label(cx));
    let outcome = quote!(#runtime::mapping::Outcome);
    let (mut jumps, mut breaks, mut continues) = (Vec::new(), None, false);
    walk::exits(cx, &mut body, |cx, _, expr, _| {
        let jump = label(cx);
        let (operand, resume) = match &*expr {
            Expr::Return(it) => (it.expr.clone(), quote!(return #value)),
            Expr::Break(syn::ExprBreak { label: Some(label), expr, .. }) => {
                let value = expr.as_ref().map(|_| &value);
                (expr.clone(), quote!(break #label #value))
            }
            Expr::Continue(syn::ExprContinue { label: Some(label), .. }) => (None, quote!(continue #label)),
            // Without a label, these cannot cross a labelled block.
            Expr::Break(it) => {
                let value_or_unit = if it.expr.is_some() { quote!(#value) } else { quote!(()) };
                let operand = it.expr.as_ref().map(|_| &value);
                breaks = Some(quote!(#outcome::Break(#value_or_unit) => break #operand));
                (it.expr.clone(), quote!(break #end (#outcome::Break(#value))))
            }
            Expr::Continue(_) => {
                continues = true;
                (None, quote!(break #end (#outcome::Continue)))
            }
            Expr::Try(syn::ExprTry { expr: operand, question_token, .. }) => {
                let flow = quote!(::core::ops::ControlFlow);
                let resume = quote!(match #value #question_token {});
                *expr = parse_quote!((match #runtime::mapping::Branch::branch(#operand) {
                    #flow::Continue(#value) => #value,
                    #flow::Break(#value) => break #jump #value,
                }));
                return jumps.push((jump, resume));
            }
            _ => return,
        };
        jumps.push((jump.clone(), resume));
        *expr = syn::ExprBreak { attrs: Vec::new(), break_token: Default::default(), label: Some(jump), expr: operand }
            .into();
    });
    let last = |value: TokenStream| quote_spanned!(Span::mixed_site()=> #[allow(unreachable_code)] { #leave #value });
    if jumps.is_empty() {
        let last = last(quote!(#value));
        return parse_quote!({ let #value = #body; #last });
    }
    let finish = last(quote!(break #end (#outcome::End(#value))));
    let nest = jumps.iter().fold(quote!(let #value = #body; #finish), |inner, (jump, resume)| {
        let resume = last(resume.clone());
        quote!(let #value = #jump: { #inner }; #resume)
    });
    let on_break = breaks.unwrap_or_else(|| quote!(#outcome::Break(()) => ::core::unreachable!()));
    let on_continue = if continues { quote!(continue) } else { quote!(::core::unreachable!()) };
    parse_quote!(match #end: { #nest } {
        #outcome::End(#value) => #value,
        #on_break,
        #outcome::Continue => #on_continue,
    })
}

fn label(cx: &mut Context) -> Lifetime {
    Lifetime::new(&format!("'{}", cx.fresh("jump")), Span::mixed_site())
}
