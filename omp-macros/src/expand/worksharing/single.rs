//! `single`, `masked`, `master` and `scope`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Error, Expr, Ident, Result, Stmt, parse_quote};

use super::{SiteConstant, current_member, exits, outlived, site_of};
use crate::analysis::bindings;
use crate::analysis::uses::writable;
use crate::context::Context;
use crate::expand::data::{self, Copies, Ending};
use crate::expand::sharing::{self, handles, plain};
use crate::syntax::{ClauseKind, Construct, Position, is_capitalised};
use crate::walk::Definition;

/// A block with the private copies of one thread.
struct Private {
    copies: Copies,
    /// The variables that hold the clauses and their state.
    clauses: Ident,
    state: Ident,
    /// The block, after the bindings of the copies.
    body: Expr,
}

impl Private {
    fn new(cx: &mut Context, construct: &Construct, site: &Ident, member: &Ident) -> Result<Self> {
        let mut body = construct.body.clone();
        exits::refuse(cx, &mut body, &construct.directive.name, |_| true)?;
        let [clauses, state, borrowed, iteration, value] =
            ["clauses", "state", "state", "iteration", "value"].map(|name| cx.fresh(name));
        let surround = data::Surround { site, state: &borrowed, iteration: &iteration };
        let copies = data::privatise(cx, construct, &mut body, surround, data::Manner::default())?;
        let (runtime, prologue) = (cx.runtime(), &copies.prologue);
        let bindings = quote! {
            #[allow(unused_variables)]
            let (#borrowed, #iteration) = (&mut #state, #runtime::worksharing::Iteration::of_thread(#member.number()));
            #prologue
        };
        Ok(Self { body: handles::scoped(&bindings, &body, &value), copies, clauses, state })
    }

    fn start(&self, cx: &Context) -> TokenStream {
        let (runtime, Self { clauses, state, copies, .. }) = (cx.runtime(), self);
        let list = &copies.clauses;
        quote!(let #clauses = #list; let mut #state = #runtime::data::Clause::start(&#clauses);)
    }
}

fn has_value(construct: &Construct) -> bool {
    let ends_with_statement = matches!(&construct.body, Expr::Block(it) if !matches!(it.block.stmts.last(), Some(Stmt::Expr(_, None) | Stmt::Macro(_))));
    !matches!(construct.position, Position::Statement)
        && !ends_with_statement
        && !matches!(construct.body, Expr::ForLoop(_))
}

pub fn single(cx: &mut Context, construct: Construct) -> Result<Expr> {
    let (runtime, SiteConstant { name: site, declaration }) = (cx.runtime(), site_of(cx, &construct));
    let [member, right, enclosure, value] = ["member", "right", "enclosure", "value"].map(|name| cx.fresh(name));
    let mut private = Private::new(cx, &construct, &site, &member)?;
    let lent = sharing::lend_whole(cx, &mut [&mut private.copies.clauses, &mut private.body], &site, &right, true);
    let (notes, bindings, start, body) = (&lent.notes, &lent.bindings, private.start(cx), &private.body);

    let (mut shadows, mut sent, mut received) = (TokenStream::new(), Vec::new(), Vec::new());
    for place in construct.clauses().items(ClauseKind::Copyprivate) {
        let binding = place.name().and_then(|name| cx.local(name));
        if binding.is_none_or(|binding| bindings::handle(binding).is_some())
            && !place.name().is_some_and(is_capitalised)
        {
            let name = cx.describe(place);
            return Err(Error::new(
                place.span(),
                format!(
                    "`copyprivate` takes variables that each thread has its own of; declare `{name}` inside the region"
                ),
            ));
        }
        if let (Some(name), Some(Definition::Uninitialised)) = (place.as_variable(), binding.map(|it| &it.definition)) {
            shadows.extend(quote!(#[allow(unused_mut)] let mut #name;));
        }
        let (target, copy) = (writable(cx, place), cx.fresh("copy"));
        // A mention of a `threadprivate` static is a guard, until it is dereferenced.
        let original = if place.as_variable().is_some_and(|name| cx.local(name).is_none()) {
            quote!(*#target)
        } else {
            quote!(#target)
        };
        sent.push(quote!(::core::clone::Clone::clone(&#original)));
        received.push((target, copy));
    }
    let is_nowait = construct.clauses().has(ClauseKind::Nowait);
    if is_nowait && (!sent.is_empty() || matches!(construct.position, Position::Let)) {
        return Err(Error::new(
            construct.span(),
            "a `single` that hands a value to every thread must wait for them; remove `nowait`",
        ));
    }
    let (current, preamble) = (current_member(cx, &member), &private.copies.preamble);
    let begin = quote! {
        #declaration #preamble #current
        #member.begin(#site, false);
        #[allow(unused_variables)]
        let #right = #runtime::sharing::Right::Construct(#member.trail());
        #notes
    };
    let elected =
        quote!(let ::core::option::Option::Some(#enclosure) = #runtime::worksharing::elect(#member, #site, #is_nowait));
    if sent.is_empty() && (is_nowait || !has_value(&construct) || construct.mark::<super::Trailing>().is_some()) {
        let waits = super::waits(&construct);
        return Ok(parse_quote!({ #begin if #elected { #bindings #start #body; } #member.end(#site, #waits); }));
    }
    let (targets, copies): (Vec<_>, Vec<_>) = received.into_iter().unzip();
    let (outlived, span) = (outlived(cx, &construct), proc_macro2::Span::mixed_site().located_at(construct.span()));
    let broadcast = quote_spanned!(span=> #runtime::worksharing::broadcast(#member, #site, #outlived, #value));
    Ok(parse_quote!({
        #begin
        let #value = if #elected {
            #bindings #shadows #start
            let #value = (#body, #(#sent,)*);
            ::core::option::Option::Some(#value)
        } else {
            ::core::option::Option::None
        };
        let (#value, #(#copies,)*) = #broadcast;
        #(#targets = #copies;)*
        #value
    }))
}

pub fn masked(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    exits::refuse(cx, &mut construct.body, &construct.directive.name, |_| true)?;
    let (runtime, SiteConstant { name: site, declaration }) = (cx.runtime(), site_of(cx, &construct));
    let [member, right, enclosure, thread] = ["member", "right", "enclosure", "thread"].map(|name| cx.fresh(name));
    let filter =
        construct.clauses().value(ClauseKind::Filter).map(|filter| handles::evaluate(cx, filter, &site)).transpose()?;
    let filter = filter.unwrap_or_else(|| parse_quote!(0));
    let sharing::Lent { notes, bindings } = sharing::lend_whole(cx, &mut [&mut construct.body], &site, &right, false);
    let (current, body) = (current_member(cx, &member), &construct.body);
    Ok(parse_quote!({
        #declaration #current
        let #thread = #runtime::space::Integer::wrapped(#filter) as usize;
        #[allow(unused_variables)]
        let #right = #runtime::sharing::Right::Masked(#thread);
        #notes
        if #thread == #member.number() {
            let #enclosure = #member.enclose(#site);
            #bindings
            let () = #body;
        }
    }))
}

pub fn scope(cx: &mut Context, construct: Construct) -> Result<Expr> {
    let (runtime, SiteConstant { name: site, declaration }) = (cx.runtime(), site_of(cx, &construct));
    let [member, merge, partial] = ["member", "merge", "partial"].map(|name| cx.fresh(name));
    let mut private = Private::new(cx, &construct, &site, &member)?;
    let readings = handles::read_in(cx, &mut private.copies.clauses, &site)?;
    let mut body = vec![Stmt::Expr(private.body.clone(), Some(Default::default()))];
    plain::grant(cx, &mut body, &site, &construct.enclosing);
    let (outlived, waits) = (outlived(cx, &construct), super::waits(&construct));
    let ending = Ending { member: &member, site: &site, merge: &merge, outlived, waits, is_league: false };
    let end = private.copies.conclude(cx, &ending, &quote!(#partial));
    let Private { copies, clauses, state, .. } = &private;
    let (current, preamble, list) = (current_member(cx, &member), &copies.preamble, &copies.clauses);
    let (clause, number) = (quote!(#runtime::data::Clause), quote!(#member.number() as u64));
    // The originals are read only to start and to finish the copies, so that the block may hold barriers.
    Ok(parse_quote!({
        #declaration #preamble #current
        #member.begin(#site, false);
        let mut #state = {
            #readings
            let #clauses = #list;
            let mut #state = #clause::start(&#clauses);
            #clause::begin_chunk(&#clauses, &mut #state, &(#number..#number + 1));
            #state
        };
        #(#body)*
        #[allow(unused_variables)]
        let (#merge, #partial) = {
            #readings
            let #clauses = #list;
            (#runtime::data::merger(&#clauses), #clause::finish(&#clauses, #state, false))
        };
        #end
    }))
}
