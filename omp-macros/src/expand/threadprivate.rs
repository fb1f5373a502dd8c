//! `threadprivate` on a static, and the `copyin` clause.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Block, Error, Expr, Ident, ItemStatic, Result, StaticMutability, parse_quote};

use super::globals;
use crate::context::{Context, runtime};
use crate::syntax::{Clause, ClauseKind, Construct, Directive, Kind};
use crate::walk::{self, Exit};

/// Turns the static into a constant, each mention of which borrows the calling thread's copy.
pub fn declare(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    Directive::parse(&Ident::new("threadprivate", Span::call_site()), arguments)?;
    let ItemStatic { mut attrs, vis, mutability, ident, ty, expr, .. } = syn::parse2(item).map_err(|_| {
        Error::new(Span::call_site(), "`threadprivate` goes on a static, as in `static COUNT: usize = 0;`")
    })?;
    if let StaticMutability::Mut(token) = mutability {
        return Err(Error::new(
            token.span,
            format!("remove `mut`: each thread may write its own `{ident}` without it"),
        ));
    }
    globals::expect_upper_case(&ident)?;

    let (runtime, name) = (runtime(), ident.to_string());
    let mut initial: Block = parse_quote!({ #runtime::threadprivate::Slot::new(#expr) });
    globals::rewrite(&runtime, &parse_quote!(fn initial()), &mut attrs, &mut initial);
    Ok(quote! {
        #(#attrs)*
        #[allow(clippy::declare_interior_mutable_const)]
        #vis const #ident: #runtime::threadprivate::ThreadPrivate<#ty> = {
            static __OMP_SITE: #runtime::site::Site =
                #runtime::site::Site { directive: "threadprivate", file: ::core::file!(), line: ::core::line!() };
            ::std::thread_local!(static __OMP_SLOT: #runtime::threadprivate::Slot<#ty> = #initial);
            #runtime::threadprivate::Borrow::of(&__OMP_SLOT, #name, &__OMP_SITE)
        };
    })
}

/// Replaces `copyin` by a clone before the region, and an assignment at the start of each thread's share.
pub fn copy_in(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    if construct.as_closure().is_some() {
        return Err(Error::new(construct.span(), "`copyin` needs a block or a loop, not a closure"));
    }
    let (runtime, mut take, mut give) = (cx.runtime(), Vec::new(), Vec::new());
    for variable in construct.clauses().items(ClauseKind::Copyin) {
        if !variable.steps.is_empty() || variable.name().is_some_and(|name| cx.local(name).is_some()) {
            let name = cx.describe(variable);
            let message = format!("`copyin` takes `threadprivate` statics; for `{name}`, use `firstprivate`");
            return Err(Error::new(variable.span(), message));
        }
        let (value, span) = (cx.fresh("copyin"), Span::mixed_site().located_at(variable.span()));
        take.push(quote_spanned!(span=> let #value = &#runtime::threadprivate::CopyIn::take(&#variable);));
        give.push(quote!(#value.give();));
    }
    construct.directive.written.retain(|clause| clause.kind != ClauseKind::Copyin);
    let mut leaves_function = false;
    walk::exits(cx, &mut construct.body, |_, exit, _, _| leaves_function |= matches!(exit, Exit::Return | Exit::Try));
    if leaves_function && construct.as_loop().is_some() {
        // Only the combined loop can be left, and all that its threads run first is the making of their copies.
        let giver = cx.alias(&Ident::new("copyin", construct.span()).into());
        let mut clause = Clause::new(ClauseKind::Firstprivate, construct.span());
        (clause.leaves, clause.items) = (vec![Kind::Parallel], vec![giver.clone().into()]);
        construct.directive.written.push(clause);
        let combined = cx.defer(construct);
        return Ok(
            parse_quote!({ #(#take)* let #giver = #runtime::threadprivate::OnClone(&|| { #(#give)* }); #combined }),
        );
    }
    cx.peel(&mut construct, 1);
    let statements = construct.to_block().stmts;
    construct.body = parse_quote!({ #(#give)* #(#statements)* });
    let region = cx.defer(construct);
    Ok(parse_quote!({ #(#take)* #region }))
}
