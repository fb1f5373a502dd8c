//! `parallel` and `teams`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Block, Error, Expr, Result, Stmt, parse_quote};

use super::{SiteConstant, Trailing, exits, outlived_variable, runner, site_of, users_closure};
use crate::analysis::rights::{is_borrowed_elsewhere, outermost_places};
use crate::analysis::search;
use crate::analysis::uses::{self, Level, Role, Usage};
use crate::context::Context;
use crate::expand::data;
use crate::expand::sharing::{self, at, checks, handles, plain};
use crate::syntax::{Construct, ConstructId, Directive, Kind, Place};
use crate::walk::Access;

pub fn expand(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    let (runtime, kind) = (cx.runtime(), construct.kind());
    let mut body: Expr = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: construct.to_block() });
    exits::refuse(cx, &mut body, &construct.directive.name, |_| true)?;
    if let Some((window, _)) = construct.clauses().disjoints().find(|(place, _)| place.before_subscripts() != **place) {
        let name = cx.describe(&window.before_subscripts());
        let message =
            format!("a region has no iterations to own this part; write `disjoint({name})`, or state it on a loop");
        return Err(Error::new(window.span(), message));
    }
    drop_last_barrier(cx, &body);
    let SiteConstant { name: site, declaration } = site_of(cx, &construct);
    let [region, iteration, state, total, team] =
        ["region", "iteration", "state", "total", "team"].map(|name| cx.fresh(name));
    let request = runner::request(cx, &construct, kind, &site)?;
    let team_value = match kind {
        Kind::Teams => {
            let forks = search::has_construct(cx, &mut body, starts_threads, |_| false);
            quote!(#runtime::worksharing::Team::League(#request, #forks))
        }
        _ => quote!(#runtime::worksharing::Team::Threads(#request)),
    };
    let surround = data::Surround { site: &site, state: &state, iteration: &iteration };
    let copies = data::privatise(cx, &construct, &mut body, surround, data::Manner::default())?;
    let prologue = &copies.prologue;
    let mut body: Expr = parse_quote!({ #prologue let _: () = #body; });

    let all = uses::collect(cx, &mut [&mut body]);
    let places = governed(&all);
    let reads: Vec<_> = all.iter().filter(|usage| !places.iter().any(|place| usage.place.starts_with(place))).collect();
    let (mut setup, mut bindings, mut ledgers, mut names) =
        (checks::shared_by_threads(cx, &reads), TokenStream::new(), Vec::new(), Vec::new());
    for (number, place) in places.iter().enumerate() {
        let mine: Vec<_> = all.iter().filter(|usage| usage.place.starts_with(place)).collect();
        let (governed, name) = (cx.fresh("governed"), sharing::name_for(cx, mine[0], place.steps.len()));
        let (text, written) = (cx.describe(place), uses::writable(cx, &mine[0].prefix(place.steps.len())));
        setup.extend(checks::sent_to_threads(cx, &written));
        setup.extend(
            quote_spanned!(at(place)=> let #governed = #runtime::sharing::Governed::new(#text, &mut #written);),
        );
        let may_reshape = mine.iter().any(|usage| may_take_whole(usage));
        let handle = quote!(unsafe { #governed.handle(#region.member, &#region.tenures[#number], #may_reshape) });
        bindings.extend(handles::bind(cx, &name, &handle));
        ledgers.push(governed);
        names.push(name);
    }
    let (mut probes, mut probed) = (TokenStream::new(), Vec::new());
    for usage in &reads {
        if let Some((mode, check)) = checks::only_read(cx, usage, false) {
            probes.extend(check);
            probed.push((usage.number, mode));
        }
    }
    uses::rewrite(cx, &mut [&mut body], |number, found| {
        let usage = &all[number];
        if let Some((place, name)) = places.iter().zip(&names).find(|(place, _)| usage.place.starts_with(place)) {
            let name = sharing::relocated(name, usage);
            usage.redirect(found, place.steps.len(), parse_quote!(#name));
        } else if let Some((_, mode)) = probed.iter().find(|probed| probed.0 == number) {
            checks::probe(&runtime, found, mode);
        }
    });

    let outlived = outlived_variable();
    let mut body: Block = parse_quote!({ let #outlived = #region.outlived; #bindings #body });
    construct.enclosing.push(construct.directive.clone());
    plain::grant(cx, &mut body.stmts, &site, &construct.enclosing);
    let (preamble, clauses) = (&copies.preamble, &copies.clauses);
    let closure = users_closure(
        &construct,
        &quote!(#region, #iteration, #state),
        &quote!(#body; #[allow(unreachable_code)] #runtime::worksharing::Flow::Next),
    );
    let call = quote_spanned! {proc_macro2::Span::mixed_site().located_at(construct.span())=>
        #runtime::worksharing::region(#site, #team, [#(&#ledgers.ledger),*], #clauses, #closure)
    };
    let commit = copies.commit(cx, &quote!(#total), &site);
    Ok(parse_quote!({
        #declaration
        #preamble
        let #team = #team_value;
        let #total = { #probes #setup let #total = #call; #total };
        if let ::core::option::Option::Some(#total) = #total { #commit }
    }))
}

fn is_within(usage: &Usage, kinds: &[Kind]) -> bool {
    usage.constructs().any(|(_, directive): (_, &Directive)| directive.leaves.iter().any(|leaf| kinds.contains(leaf)))
}

const GUARDS: [Kind; 6] = [Kind::Single, Kind::Masked, Kind::Master, Kind::Critical, Kind::Ordered, Kind::Section];

/// Whether the use may come with a mutable borrow of the whole place, under which its length can change.
fn may_take_whole(usage: &Usage) -> bool {
    let is_element = usage.is_element() || usage.measures();
    // What is not `mut` may be a `&mut` that its declaration does not show.
    let is_argument = usage.role == Role::Argument && (usage.level > Level::Read || !usage.binding.mutable);
    is_within(usage, &GUARDS)
        || is_within(usage, &[Kind::Sections])
        || usage.scope.clause.is_some()
        || is_argument && !is_element
}

/// The places that the region may write. One that is also used whole takes in the parts that are written.
fn governed(all: &[Usage]) -> Vec<Place> {
    let may_have_right = |usage: &Usage| {
        let is_element = usage.is_element() || matches!(&usage.access, Access::Method(method) if method == "swap");
        let by_loop = is_within(usage, &[Kind::For, Kind::Loop, Kind::Distribute, Kind::Sections]);
        let by_slot = usage.role == Role::Statement || usage.place.to_string().contains("thread_num");
        is_within(usage, &GUARDS) || usage.passes_reference() || is_element && (by_loop || by_slot)
    };
    let is_written = |usage: &&Usage| match usage.effect() {
        Level::Write => true,
        Level::Maybe => may_have_right(usage) && !is_borrowed_elsewhere(usage, all),
        _ => false,
    };
    let written = outermost_places(all.iter().filter(is_written));
    let holds_written = |usage: &&Usage| usage.is_real() && written.iter().any(|place| place.starts_with(&usage.place));
    outermost_places(all.iter().filter(is_written).chain(all.iter().filter(holds_written)))
}

/// Spares the last construct of a region its barrier, since the join follows.
fn drop_last_barrier(cx: &mut Context, body: &Expr) {
    let Expr::Block(block) = body else { return };
    let last = block.block.stmts.last().and_then(|statement: &Stmt| ConstructId::of_statement(statement));
    if let Some(construct) =
        last.and_then(|id| cx.construct_mut(id)).filter(|it| it.directive.leaves.len() == 1 || it.kind() == Kind::For)
    {
        construct.set_mark(Trailing);
    }
}

fn starts_threads(construct: &Construct) -> bool {
    construct.directive.has(Kind::Parallel) || construct.directive.has(Kind::Loop)
}
