//! Every loop directive: one job, whose body is a closure that the runtime copies into each form of the loop.

mod body;
mod lanes;
mod offers;
mod space;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprBlock, Ident, Item, Result, Stmt, parse_quote};

use super::header::Nest;
use super::{Runner, SiteConstant, current_member, runner, site_of};
use crate::analysis::search;
use crate::context::Context;
use crate::expand::data::Ending;
use crate::expand::sealed::{carry, seal, seal_statements};
use crate::expand::sharing::sweeps::Swept;
use crate::expand::sharing::{Granted, handles};
use crate::syntax::{ClauseKind, Construct, Kind};
use body::Body;

/// Marks a loop whose body has a construct that will return `Flow::Cancel`.
pub struct Stops;

/// How many arrays the runtime's `Captures` has.
const UNALIASED_ARRAYS: usize = 8;

/// The variables of one loop's expansion.
struct Names {
    site: Ident,
    member: Ident,
    team: Ident,
    source: Ident,
    axes: Ident,
    iteration: Ident,
    state: Ident,
    wavefront: Ident,
    posting: Ident,
    /// For each loop of the nest, the value on its axis and its item.
    point: Vec<Ident>,
    items: Vec<Ident>,
}

struct Loop<'a> {
    construct: &'a Construct,
    runner: &'a Runner,
    nest: Nest,
    names: Names,
    is_doacross: bool,
    is_ordered: bool,
}

pub fn expand(cx: &mut Context, mut construct: Construct, runner: &Runner) -> Result<Expr> {
    let may_move = matches!(runner, Runner::Parallel) && !construct.clauses().peek().any(|it| shows_threads(it.kind));
    if may_move && !search::may_tell_threads_apart(cx, &mut construct.body) {
        construct.set_mark(runner::Anonymous);
    }
    let clauses = construct.clauses();
    let depth = clauses.ordered_depth().unwrap_or(0).max(clauses.collapse());
    let nest = Nest::of(&construct, depth)?;
    let SiteConstant { name: site, declaration } = site_of(cx, &construct);
    let [member, team, source, axes, iteration, state, wavefront, posting] =
        ["member", "team", "source", "axes", "iteration", "state", "wavefront", "posting"].map(|name| cx.fresh(name));
    let iteration = construct.mark::<Swept>().map_or(iteration, |mark| mark.iteration.clone());
    let (point, items) = (0..depth).map(|_| (cx.fresh("point"), cx.fresh("item"))).unzip();
    let names = Names { site, member, team, source, axes, iteration, state, wavefront, posting, point, items };
    let is_doacross = clauses.ordered_depth().is_some();
    let is_ordered = clauses.has(ClauseKind::Ordered) && !is_doacross;
    // The iterations are never seen out of order, so no `safelen` is too short, and `bind` has chosen the runner.
    let _ = (clauses.has(ClauseKind::Safelen), clauses.has(ClauseKind::Bind));
    let code = Loop { construct: &construct, runner, nest, names, is_doacross, is_ordered }.code(cx)?;
    let mut expansion: ExprBlock = parse_quote!({ #code });
    expansion.block.stmts.insert(0, Stmt::Item(Item::Verbatim(declaration)));
    Ok(expansion.into())
}

/// Whether it may matter which thread runs an iteration: to a private copy, to the bits of a sum, or to a conflict.
fn shows_threads(clause: ClauseKind) -> bool {
    use ClauseKind::{Default, Disjoint, Firstprivate, Lastprivate, Linear, Private, Reduction};
    matches!(clause, Default | Disjoint | Firstprivate | Lastprivate | Linear | Private | Reduction)
}

impl Loop<'_> {
    fn code(&self, cx: &mut Context) -> Result<TokenStream> {
        let Names { site, member, team, source, iteration, state, wavefront, posting, point, items, .. } = &self.names;
        let (runtime, construct) = (cx.runtime(), self.construct);
        let [outcome, merge, clauses, driver] = ["outcome", "merge", "clauses", "driver"].map(|name| cx.fresh(name));
        let space = self.space(cx)?;
        let driver_value = runner::driver(cx, construct, self.runner, site, team)?;
        let Body { statements, exits, stops, appetite, copies, granted, hoisted, cover } = self.body(cx)?;
        let Granted { mut invariants, setup, plans, mut env, views, .. } = granted;
        let [before, next, leave] = exits.code(cx, &outcome);
        let (hoisting, preamble, clause_list) = (&hoisted.setup, &copies.preamble, carry(cx, copies.clauses.clone()));
        let grids = Vec::from_iter(views.into_iter().filter_map(|(_, grid)| grid));
        env.retain(|value| !grids.contains(value));
        let references = Vec::from_iter(hoisted.arrays().chain(hoisted.borrows()).chain(&grids).cloned());
        let (arrays, more_arrays) = references.split_at(references.len().min(UNALIASED_ARRAYS));
        env.extend(hoisted.values().chain(more_arrays).cloned());
        let spare = (arrays.len()..UNALIASED_ARRAYS).map(|_| quote!(()));
        let captures = quote!(((#(#env,)*), (#(#arrays,)* ..), _));
        let env = quote!(((#(#env,)*), (#(#arrays,)* #(#spare,)*), #appetite));

        let mut covered = cover.conditions;
        if let Some(condition) = construct.leaf(Kind::Simd).value(ClauseKind::If) {
            let (condition, value) = (handles::evaluate(cx, condition, site)?, cx.fresh("condition"));
            invariants.extend(quote!(let #value = ::core::convert::identity::<bool>(#condition);));
            covered.push(quote!(#value));
        }
        let grain = match () {
            () if self.is_doacross => quote!(#wavefront.width()),
            () if construct.clauses().reproducible() && copies.has_reduction => {
                quote!(#runtime::worksharing::Manner::reproducible_grain(#runtime::space::Source::iterations(&#source)))
            }
            () => quote!(0),
        };
        let (is_ordered, waits) = (self.is_ordered, self.is_ordered || self.is_doacross);
        let begin_posting = self.is_doacross.then(|| quote!(let #posting = #wavefront.begin(#iteration);));
        let levels = point.iter().zip(items).map(|(value, item)| quote!((#value, #item)));
        let item = levels.reduce(|outer, inner| quote!((#outer, #inner)));
        let span = crate::context::shown_at(construct.span());
        let run = Ident::new(if self.runner.forks() { "run_shared" } else { "run_own" }, span);
        let (assumptions, foresights) = (seal_statements(cx, cover.assumptions), &cover.foresights);
        let closure = super::users_closure(
            construct,
            &quote!(#iteration, #item, #captures, #state),
            &quote!(#begin_posting #assumptions #foresights #statements #[allow(unreachable_code)] #next),
        );
        let job = quote_spanned! {span=>
            #runtime::worksharing::Job::<_, _, #stops> {
                manner: #runtime::worksharing::Manner {
                    site: #site,
                    tracked: false #(|| #plans.is_tracked())*,
                    covered: true #(&& #covered)*,
                    ordered: #is_ordered,
                    waits: #waits,
                    grain: #grain,
                },
                env: #env,
                clauses: #clauses,
            }
        };
        let job = seal(cx, job);
        let job = quote_spanned!(span=> #job.#run(#source, #driver, #[inline(always)] #closure));
        let (begin, end) = if self.runner.is_shared() {
            let (current, is_league) = (current_member(cx, member), !matches!(self.runner, Runner::Team));
            let (outlived, waits) = (super::outlived(cx, construct), !is_league && super::waits(construct));
            let ending = Ending { member, site, merge: &merge, outlived, waits, is_league };
            (
                quote!(#current #member.begin(#site, #is_league);),
                copies.conclude(cx, &ending, &quote!(#outcome.partial)),
            )
        } else {
            (quote!(), copies.commit(cx, &quote!(#outcome.partial), site))
        };
        let end = (self.runner.is_shared() || copies.has_results()).then_some(end);
        let (results, merger) = match self.runner.is_shared() {
            true => (quote!((#merge, #outcome)), quote!(#merge = #runtime::data::merger(&#clauses);)),
            false => (quote!(#outcome), quote!()),
        };
        let imports = quote!(use #runtime::{sharing::Unhoisted as _, space::{Collected as _, Parallel as _}};);
        let imports = seal_statements(cx, quote!(#[allow(unused_imports)] #imports));
        Ok(quote! {
            #preamble
            #before
            #begin
            let #results;
            {
                #imports
                #space
                let #driver = #driver_value;
                #invariants
                #setup
                #hoisting
                let #clauses = #clause_list;
                #merger
                #outcome = #job;
            }
            #leave
            #end
        })
    }
}
