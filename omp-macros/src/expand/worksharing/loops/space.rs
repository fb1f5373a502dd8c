//! The iterations of a loop, from the headers of its nest.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Result, parse_quote};

use super::{Loop, Names};
use crate::context::Context;
use crate::expand::sealed::seal_statements;
use crate::expand::sharing::handles;
use crate::expand::worksharing::header::Translator;
use crate::expand::worksharing::{Runner, runner};
use crate::syntax::ClauseKind;

impl Loop<'_> {
    /// Evaluates the headers, and agrees on them with the team.
    pub(super) fn space(&self, cx: &mut Context) -> Result<TokenStream> {
        let Names { site, source, axes, .. } = &self.names;
        let (mut code, mut leased, mut each_axis) = (TokenStream::new(), Vec::new(), Vec::new());
        for number in 0..self.nest.levels.len() {
            let mut translator = Translator { site, setup: TokenStream::new(), leased: Vec::new() };
            let (level, runtime, axis) = (self.level(cx, number, &mut translator)?, cx.runtime(), cx.fresh("axis"));
            code.extend([
                level,
                seal_statements(cx, quote!(let #axis = #runtime::space::Source::last_axis(&#source);)),
            ]);
            leased.extend(translator.leased);
            each_axis.push(axis);
        }
        let (agreement, wavefront) = (self.agree(cx, &leased)?, self.is_doacross.then(|| self.wavefront(cx)));
        let axes = seal_statements(cx, quote!(let #axes = [#(#each_axis),*];));
        Ok(quote!(#code #axes #agreement #wavefront))
    }

    /// Binds the source to the nest as far as level `number`.
    fn level(&self, cx: &mut Context, number: usize, translator: &mut Translator<'_>) -> Result<TokenStream> {
        let (runtime, Names { site, source, .. }) = (cx.runtime(), &self.names);
        let iterable = &self.nest.levels[number].iterable;
        let span = Span::mixed_site().located_at(iterable.span());
        if number == 0 {
            let (space, setup) = (translator.space(cx, iterable)?, &translator.setup);
            Ok(quote!(#setup let #source = #space;))
        } else if !self.nest.is_ragged(cx, number) {
            let (space, setup) = (translator.inner_space(cx, iterable, source)?, &translator.setup);
            Ok(quote_spanned!(span=> #setup let #source = #runtime::space::Nest::new(#source, #space, #site);))
        } else if self.is_doacross {
            let message = "the bounds of the loops of `ordered(n)` must not depend on each other; guard the body with `if` instead";
            Err(Error::new(span, message))
        } else {
            let (space, setup) = (translator.space(cx, iterable)?, &translator.setup);
            self.ragged_level(cx, number, &quote!(#setup #space))
        }
    }

    /// [`Self::level`] for a `space` that depends on the variables of the loops around it.
    fn ragged_level(&self, cx: &mut Context, number: usize, space: &TokenStream) -> Result<TokenStream> {
        let (runtime, Names { site, source, items, .. }) = (cx.runtime(), &self.names);
        let outer_items = items[..number].iter().map(|item| quote!((_, #item)));
        let parameter = outer_items.reduce(|outer, inner| quote!((#outer, #inner)));
        let outer_bindings = self.nest.levels[..number].iter().zip(items).map(|(level, item)| {
            let (lets, pattern) = (&level.preamble, &level.pattern);
            quote!(#(#lets)* let #pattern = #item;)
        });
        let lets = &self.nest.levels[number].preamble;
        let mut row: Expr = parse_quote!(|#parameter| { #(#outer_bindings)* #(#lets)* #space });
        let readings = handles::read_in(cx, &mut row, site)?;
        Ok(quote! {
            #[allow(unused_variables, unused_mut)]
            let #source = { #readings #runtime::space::Ragged::new(#source, #row, #site) };
        })
    }

    /// Makes the `TeamLoop` of a shared loop, and takes the rights on the handles whose elements it hands out.
    fn agree(&self, cx: &mut Context, leased: &[Ident]) -> Result<TokenStream> {
        let (runtime, Names { site, member, team, source, .. }) = (cx.runtime(), &self.names);
        let schedule = match self.runner {
            Runner::Team => ClauseKind::Schedule,
            _ if self.runner.is_shared() => ClauseKind::DistSchedule,
            _ if leased.is_empty() => return Ok(TokenStream::new()),
            _ => {
                let message = "every thread would write these elements; use `#[omp::for_loop]`";
                return Err(Error::new(self.construct.span(), message));
            }
        };
        let policy = runner::policy(cx, self.construct, schedule, site)?;
        let mut code = quote!(let #team = #runtime::worksharing::TeamLoop::new(#member, &#source, #policy););
        if self.is_ordered || self.is_doacross {
            let attendance = cx.fresh("attendance");
            code.extend(quote!(let #attendance = #member.attend(#site);));
        }
        for handle in leased {
            let (lease, right) = (cx.fresh("lease"), quote!(#runtime::sharing::Right::Elements(#team.fingerprint())));
            code.extend(quote!(let #lease = #handle.lease(#site, #right, true, true);));
        }
        Ok(code)
    }

    fn wavefront(&self, cx: &Context) -> TokenStream {
        let (runtime, Names { site, team, axes, wavefront, .. }) = (cx.runtime(), &self.names);
        let collapsed = self.construct.clauses().collapse();
        let new = quote!(#runtime::sharing::Wavefront::new(#site, &#axes, #collapsed));
        if self.runner.is_shared() {
            quote!(let #wavefront = #team.table(#site, || #new);)
        } else {
            quote!(let #wavefront = #new;)
        }
    }
}
