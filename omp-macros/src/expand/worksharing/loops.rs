//! Every loop directive: one job, whose body is a closure that the runtime copies into each form of the loop.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, ExprForLoop, Ident, Result, Stmt, parse_quote};

use super::exits::Exits;
use super::header::{self, Nest, Translator};
use super::{Runner, SiteConstant, cancel, current_member, doacross, runner, site_of};
use crate::analysis::rights::{Disjoint, Setting};
use crate::analysis::subscripts::Owners;
use crate::analysis::uses::normalised;
use crate::context::Context;
use crate::expand::data::{self, Copies, Ending};
use crate::expand::sharing::hoist::{self, Cover, Hoisted};
use crate::expand::sharing::{self, Granted, Stage, handles};
use crate::syntax::{ClauseKind, Construct, ConstructId, Kind, Step};
use crate::walk::{Flow, FrameKind, Scope, Visitor, Walker};

/// Marks a loop whose body has a construct that will return `Flow::Cancel`.
pub struct Stops;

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

pub fn expand(cx: &mut Context, construct: Construct, runner: &Runner) -> Result<Expr> {
    let clauses = construct.clauses();
    let depth = clauses.ordered_depth().unwrap_or(0).max(clauses.collapse());
    let nest = Nest::of(&construct, depth)?;
    let SiteConstant { name: site, declaration } = site_of(cx, &construct);
    let [member, team, source, axes, iteration, state, wavefront, posting] =
        ["member", "team", "source", "axes", "iteration", "state", "wavefront", "posting"].map(|name| cx.fresh(name));
    let (point, items) = (0..depth).map(|_| (cx.fresh("point"), cx.fresh("item"))).unzip();
    let names = Names { site, member, team, source, axes, iteration, state, wavefront, posting, point, items };
    let is_doacross = clauses.ordered_depth().is_some();
    let is_ordered = clauses.has(ClauseKind::Ordered) && !is_doacross;
    // The iterations are never seen out of order, so no `safelen` is too short, and `bind` has chosen the runner.
    let _ = (clauses.has(ClauseKind::Safelen), clauses.has(ClauseKind::Bind));
    let code = Loop { construct: &construct, runner, nest, names, is_doacross, is_ordered }.code(cx)?;
    Ok(parse_quote!({ #declaration #code }))
}

/// Replaces the constructs that `is_wanted` picks in the code that an iteration of `body` runs itself.
pub fn replace_constructs(
    cx: &mut Context,
    body: &mut Expr,
    is_wanted: impl Fn(&Construct) -> bool,
    replace: impl FnMut(&mut Context, Construct) -> Expr,
) {
    struct Replacer<W, R>(W, R);

    impl<W: Fn(&Construct) -> bool, R: FnMut(&mut Context, Construct) -> Expr> Visitor for Replacer<W, R> {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            let id = ConstructId::of(expr).filter(|&id| !scope.in_closure() && cx.construct(id).is_some_and(&self.0));
            let Some(construct) = id.and_then(|id| cx.take(id)) else { return Flow::Descend };
            crate::expand::replace_marker(expr, (self.1)(cx, construct));
            Flow::Skip
        }

        fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
            if matches!(construct.kind(), Kind::Critical | Kind::Ordered | Kind::Section) {
                Flow::Descend
            } else {
                Flow::Skip
            }
        }
    }

    Walker::new(cx, &mut Replacer(is_wanted, replace)).expr(body);
}

/// Whether `body` holds no loop or construct, so that vector lanes can run through the loop around it.
fn is_innermost(cx: &mut Context, body: &mut Expr) -> bool {
    struct Search(bool);

    impl Visitor for Search {
        fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            self.0 &= ConstructId::of(expr).is_none()
                && !scope.frames.iter().any(|it| matches!(it.kind, FrameKind::Loop { .. }));
            Flow::Descend
        }
    }

    let mut search = Search(true);
    Walker::new(cx, &mut search).expr(body);
    search.0
}

/// A loop's body with all its uses rewritten, and the code that they need.
struct Body {
    /// The patterns, the views and the user's statements.
    statements: TokenStream,
    exits: Exits,
    stops: bool,
    copies: Copies,
    granted: Granted,
    hoisted: Hoisted,
    cover: Cover,
}

impl Loop<'_> {
    fn code(&self, cx: &mut Context) -> Result<TokenStream> {
        let Names { site, member, team, source, iteration, state, wavefront, posting, point, items, .. } = &self.names;
        let (runtime, construct) = (cx.runtime(), self.construct);
        let [outcome, merge, clauses, driver] = ["outcome", "merge", "clauses", "driver"].map(|name| cx.fresh(name));
        let space = self.space(cx)?;
        let driver_value = runner::driver(cx, construct, self.runner, site, team)?;
        let Body { statements, exits, stops, copies, granted, hoisted, cover } = self.body(cx)?;
        let Granted { mut invariants, setup, plans, mut env, .. } = granted;
        let [before, next, leave] = exits.code(cx, &outcome);
        let (hoisting, preamble, clause_list) = (&hoisted.setup, &copies.preamble, &copies.clauses);
        env.extend(hoisted.values.iter().chain(&hoisted.arrays).cloned());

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
        let run = if self.runner.forks() { quote!(run_shared) } else { quote!(run_own) };
        let span = proc_macro2::Span::mixed_site().located_at(construct.span());
        let assumptions = &cover.assumptions;
        let closure = quote::quote_spanned! {span=>
            #[inline(always)]
            |#[allow(unused_variables)] #iteration, #[allow(unused_variables)] #item, #[allow(unused_variables)] (#(#env,)*), #state| {
                #begin_posting
                #assumptions
                #statements
                #[allow(unreachable_code)]
                #next
            }
        };
        let job = quote::quote_spanned! {span=>
            #runtime::worksharing::Job::<_, _, #stops> {
                manner: #runtime::worksharing::Manner {
                    site: #site,
                    tracked: false #(|| #plans.is_tracked())*,
                    covered: true #(&& #covered)*,
                    ordered: #is_ordered,
                    waits: #waits,
                    grain: #grain,
                },
                env: (#(#env,)*),
                clauses: #clauses,
            }
            .#run(#source, #driver, #closure)
        };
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
        Ok(quote! {
            #preamble
            #before
            #begin
            #[allow(unused_variables)]
            let (#merge, #outcome);
            {
                #[allow(unused_imports)]
                use #runtime::{sharing::Unhoisted as _, space::{Collected as _, Parallel as _}};
                #space
                let #driver = #driver_value;
                #invariants
                #setup
                #hoisting
                let #clauses = #clause_list;
                #merge = #runtime::data::merger(&#clauses);
                #outcome = #job;
            }
            #leave
            #end
        })
    }

    /// Evaluates the headers, and agrees on them with the team.
    fn space(&self, cx: &mut Context) -> Result<TokenStream> {
        let Names { site, member, team, source, axes, wavefront, .. } = &self.names;
        let (runtime, construct) = (cx.runtime(), self.construct);
        let (mut code, mut leased, mut found_axes) = (TokenStream::new(), Vec::new(), Vec::new());
        for (number, level) in self.nest.levels.iter().enumerate() {
            let mut translator = Translator { site, setup: TokenStream::new(), leased: Vec::new() };
            let space = translator.space(cx, &level.iterable)?;
            let (setup, axis) = (&translator.setup, cx.fresh("axis"));
            let span = proc_macro2::Span::mixed_site().located_at(syn::spanned::Spanned::span(&level.iterable));
            code.extend(if number == 0 {
                quote!(#setup let #source = #space;)
            } else if !self.nest.is_ragged(cx, number) {
                quote::quote_spanned!(span=> #setup let #source = #runtime::space::Nest::new(#source, #space, #site);)
            } else if self.is_doacross {
                return Err(Error::new(span, "the bounds of the loops of `ordered(n)` must not depend on each other; guard the body with `if` instead"));
            } else {
                let (outer, items) = (&self.nest.levels[..=number], &self.names.items[..number]);
                let pattern = items.iter().map(|item| quote!((_, #item))).reduce(|outer, inner| quote!((#outer, #inner)));
                let bindings = outer.iter().enumerate().map(|(number, level)| {
                    let (lets, pattern, item) = (&level.preamble, &level.pattern, items.get(number).into_iter());
                    quote!(#(#lets)* #(let #pattern = #item;)*)
                });
                let mut row: Expr = parse_quote!(|#pattern| { #(#bindings)* #setup #space });
                let readings = handles::read_in(cx, &mut row, site)?;
                quote! {
                    #[allow(unused_variables, unused_mut)]
                    let #source = { #readings #runtime::space::Ragged::new(#source, #row, #site) };
                }
            });
            code.extend(quote!(let #axis = #runtime::space::Source::last_axis(&#source);));
            leased.extend(translator.leased);
            found_axes.push(axis);
        }
        code.extend(quote!(#[allow(unused_variables)] let #axes = [#(#found_axes),*];));
        if self.runner.is_shared() {
            let clause =
                if matches!(self.runner, Runner::Team) { ClauseKind::Schedule } else { ClauseKind::DistSchedule };
            let policy = runner::policy(cx, construct, clause, site)?;
            code.extend(quote!(let #team = #runtime::worksharing::TeamLoop::new(#member, &#source, #policy);));
            if self.is_ordered || self.is_doacross {
                let attendance = cx.fresh("attendance");
                code.extend(quote!(let #attendance = #member.attend(#site);));
            }
            for (handle, lease) in leased.iter().map(|handle| (handle, cx.fresh("lease"))) {
                code.extend(quote!(let #lease = #handle.lease(#site, #runtime::sharing::Right::Elements(#team.fingerprint()), true, true);));
            }
        } else if !leased.is_empty() {
            return Err(Error::new(
                construct.span(),
                "every thread would write these elements; use `#[omp::for_loop]`",
            ));
        }
        if self.is_doacross {
            let collapsed = construct.clauses().collapse();
            let new = quote!(#runtime::worksharing::Wavefront::new(#site, &#axes, #collapsed));
            code.extend(if self.runner.is_shared() {
                quote!(let #wavefront = #team.table(#site, || #new);)
            } else {
                quote!(let #wavefront = #new;)
            });
        }
        Ok(code)
    }

    /// The rights that the loop offers, and the statements that evaluate its stated windows.
    fn setting(&self, cx: &mut Context) -> Result<(Setting, Vec<Stmt>)> {
        let (mut disjoints, mut windows) = (Vec::new(), Vec::new());
        for (listed, unsafety) in self.construct.clauses().disjoints() {
            let listed = normalised(cx, listed);
            let keys: Vec<_> = listed
                .steps
                .iter()
                .rev()
                .map_while(|step| if let Step::Index(key) = step { Some((**key).clone()) } else { None })
                .collect();
            let place = listed.prefix(listed.steps.len() - keys.len());
            if listed.name().is_none_or(|name| cx.local(name).is_none()) {
                let message = format!(
                    "`{}` is not a local variable here; `disjoint` takes an array that the loop writes",
                    cx.describe(&place)
                );
                return Err(Error::new(place.span(), message));
            }
            let window = (!keys.is_empty() && unsafety.is_none()).then(|| (cx.fresh("window"), keys.len()));
            if let Some((variable, _)) = &window {
                let key = sharing::nested_key(keys.into_iter().rev());
                windows.push(parse_quote!(#[allow(unused_variables)] let #variable = #key;));
            }
            disjoints.push(Disjoint { place, unsafety, window, is_inherited: false });
        }
        let mut setting = match self.runner {
            Runner::Team | Runner::League => super::setting_of_team(cx, &self.construct.enclosing),
            Runner::Parallel => Setting { owners: vec![Owners::Numbered("thread_num", false)], ..Setting::default() },
            _ => Setting::default(),
        };
        setting.owners.insert(0, self.iterations());
        disjoints.append(&mut setting.disjoints);
        setting.linears = self.construct.clauses().linears().filter_map(|(place, _)| place.name().cloned()).collect();
        let (is_ordered, is_doacross, is_sections) =
            (self.is_ordered, self.is_doacross, self.construct.directive.has(Kind::Sections));
        let has_unit_steps = self.nest.has_unit_steps();
        Ok((Setting { disjoints, has_unit_steps, is_ordered, is_doacross, is_sections, ..setting }, windows))
    }

    fn iterations(&self) -> Owners {
        let paths = self.nest.levels.iter().map(|level| header::variable_path(&level.iterable));
        Owners::Iterations(self.names.items.iter().cloned().zip(paths).collect())
    }

    /// `inside`, within loops over the items, so that a walk sees the variables of the patterns as the user's loops do.
    fn in_patterns(&self, inside: Expr) -> Expr {
        self.nest.levels.iter().zip(&self.names.items).rev().fold(inside, |inside, (level, item)| {
            let mut nest: ExprForLoop = parse_quote!(for _ in #item {});
            *nest.pat = level.pattern.clone();
            nest.body.stmts = vec![Stmt::Expr(inside, None)];
            let mut block: syn::ExprBlock = parse_quote!({});
            block.block.stmts = level.preamble.iter().cloned().chain([Stmt::Expr(nest.into(), None)]).collect();
            block.into()
        })
    }

    /// Undoes [`Self::in_patterns`]: the `let`s that bind the patterns, and what is inside them.
    fn out_of_patterns(&self, mut nest: Expr) -> (TokenStream, Expr) {
        let mut bindings = TokenStream::new();
        for item in &self.names.items {
            let Expr::Block(mut block) = nest else { unreachable!("each level is a block") };
            let Some(Stmt::Expr(Expr::ForLoop(mut level), _)) = block.block.stmts.pop() else {
                unreachable!("it ends with its loop")
            };
            let Some(Stmt::Expr(inside, _)) = level.body.stmts.pop() else { unreachable!("the loop holds the next") };
            let (lets, pattern) = (&block.block.stmts, &level.pat);
            // A variable of an outer loop may serve only the bounds of an inner one.
            let allowance = (Some(item) != self.names.items.last()).then(|| quote!(#[allow(unused_variables)]));
            let lets = lets.iter().map(|it| quote!(#[allow(unused_variables)] #it));
            bindings.extend(quote!(#(#lets)* #allowance let #pattern = #item;));
            nest = inside;
        }
        (bindings, nest)
    }

    fn body(&self, cx: &mut Context) -> Result<Body> {
        let Names { site, member, team, axes, iteration, state, posting, point, .. } = &self.names;
        let (runtime, construct) = (cx.runtime(), self.construct);
        let mut body = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: self.nest.body.clone() });
        let is_sections = construct.directive.has(Kind::Sections);
        let may_leave = matches!(self.runner, Runner::Parallel) && !is_sections;
        let exits = Exits::rewrite(cx, &mut body, self.nest.label.as_ref(), &construct.directive.name, may_leave)?;
        let cancels =
            cancel::replace_in_loop(cx, &mut body, iteration, if is_sections { Kind::Sections } else { Kind::For });
        if self.is_doacross {
            doacross::replace_sinks(cx, &mut body, posting, point.len())?;
        }
        let stops = cancels || exits.leaves.is_some() || construct.mark::<Stops>().is_some();
        let in_lanes = !stops && !self.is_doacross && is_innermost(cx, &mut body);
        sharing::expose_subscripts(cx, &mut body);

        // The first part evaluates the stated windows, before the views exist.
        let (setting, windows) = self.setting(cx)?;
        let mut nest = self.in_patterns(parse_quote!(({ #(#windows)* }, #body)));
        let manner = data::Manner { in_lanes, is_reproducible: construct.clauses().reproducible() };
        let mut copies = data::privatise(cx, construct, &mut nest, (site, state, iteration), manner)?;
        let prologue = &copies.prologue;
        let mut whole: syn::ExprBlock = parse_quote!({ #prologue });
        whole.block.stmts.push(Stmt::Expr(nest, None));
        let mut whole = Expr::Block(whole);

        let stage = Stage {
            setting,
            site,
            forks: self.runner.forks(),
            may_wait: true,
            iteration,
            space: Some((point, axes)),
            threads: if self.runner.is_shared() { quote!(#member.size()) } else { quote!(#runtime::env::MAX_THREADS) },
            digest: quote!(#team.fingerprint()),
            posting: Some(posting),
        };
        let granted = sharing::grant(cx, &stage, &mut [&mut copies.clauses, &mut whole])?;
        if self.is_doacross {
            doacross::replace_sources(cx, &mut whole, posting, &granted.views);
        }
        let (hoisted, cover) = self.tune(cx, &mut whole, &granted, &exits, copies.has_lanes);

        let Expr::Block(mut whole) = whole else { unreachable!("it was made a block") };
        let Some(Stmt::Expr(nest, _)) = whole.block.stmts.pop() else { unreachable!("it ends with the nest") };
        let (patterns, Expr::Tuple(parts)) = self.out_of_patterns(nest) else { unreachable!("it holds two parts") };
        let (Expr::Block(windows), body) = (&parts.elems[0], &parts.elems[1]) else { unreachable!("both are blocks") };
        let (copy_bindings, windows, views) = (&whole.block.stmts, &windows.block.stmts, &granted.prologue);
        let statements = quote!(#(#copy_bindings)* #patterns #(#windows)* #views let () = #body;);
        Ok(Body { statements, exits, stops, copies, granted, hoisted, cover })
    }

    /// Hoists what the body reads, unless it may return a borrow of that, and covers the subscripts of vector lanes.
    fn tune(
        &self,
        cx: &mut Context,
        body: &mut Expr,
        granted: &Granted,
        exits: &Exits,
        has_lanes: bool,
    ) -> (Hoisted, Cover) {
        if exits.leaves.is_some() {
            return Default::default();
        }
        let (outside, setup) = (cx.outside.clone(), &granted.setup);
        let views: Vec<_> = granted.views.iter().map(|view| view.0.clone()).collect();
        cx.outside = crate::expand::scope_after(cx, parse_quote!({ #setup }));
        let hoisted = hoist::hoist(cx, body, &views);
        let mut cover = Cover::default();
        if has_lanes && !exits.continues {
            let (setup, Names { iteration, point, axes, .. }) = (&hoisted.setup, &self.names);
            cx.outside = crate::expand::scope_after(cx, parse_quote!({ #setup #(let mut #views = ();)* }));
            cover = hoist::cover(cx, body, (&hoisted, &granted.views), &self.iterations(), (iteration, point, axes));
        }
        cx.outside = outside;
        (hoisted, cover)
    }
}
