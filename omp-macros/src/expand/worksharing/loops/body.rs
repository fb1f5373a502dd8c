//! The closure that a loop's body becomes: its exits, private copies and views.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprForLoop, Result, Stmt, parse_quote};

use super::lanes::Abreast;
use super::{Loop, Names, Stops};
use crate::analysis::{search, width};
use crate::context::Context;
use crate::expand::data::{self, Copies};
use crate::expand::sealed::{carry, seal};
use crate::expand::sharing::cover::{Cover, Covered};
use crate::expand::sharing::hoist::{self, Hoisted};
use crate::expand::sharing::{self, Granted, Stage};
use crate::expand::worksharing::exits::Exits;
use crate::expand::worksharing::{Runner, cancel, doacross};
use crate::syntax::{Construct, Kind};

/// A loop's body with all its uses rewritten, and the code that they need.
pub(super) struct Body {
    /// The patterns, the views and the user's statements.
    pub statements: TokenStream,
    pub exits: Exits,
    /// Whether an iteration may end the whole loop.
    pub stops: bool,
    /// The runtime's `Appetite`.
    pub appetite: TokenStream,
    pub copies: Copies,
    pub granted: Granted,
    pub hoisted: Hoisted,
    pub cover: Cover,
}

impl Loop<'_> {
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

    pub(super) fn body(&self, cx: &mut Context) -> Result<Body> {
        let Names { site, member, team, axes, iteration, state, posting, point, .. } = &self.names;
        let (runtime, construct) = (cx.runtime(), self.construct);
        let mut body = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: self.nest.body.clone() });
        let writes_unseen = search::may_write_unseen(cx, &mut body, cx.outside.is_unsafe);
        let is_sections = construct.directive.has(Kind::Sections);
        let may_leave = matches!(self.runner, Runner::Parallel) && !is_sections;
        let exits = Exits::rewrite(cx, &mut body, self.nest.label.as_ref(), &construct.directive.name, may_leave)?;
        let cancels =
            cancel::replace_in_loop(cx, &mut body, iteration, if is_sections { Kind::Sections } else { Kind::For });
        if self.is_doacross {
            doacross::replace_sinks(cx, &mut body, posting, point.len())?;
        }
        let stops = cancels || exits.leaves.is_some() || construct.mark::<Stops>().is_some();
        let is_simd = |it: &Construct| it.directive.has(Kind::Simd);
        let computes = width::gains_from_wide_vectors(cx, &mut body);
        let is_vectorised = is_simd(construct) || computes || search::has_construct(cx, &mut body, is_simd, |_| false);
        let Abreast { lanes, in_pairs, short } =
            if stops || self.is_doacross { Abreast::default() } else { self.abreast(cx, &mut body, computes) };
        let appetite = match () {
            () if is_vectorised => quote!(#runtime::worksharing::Computing),
            // One more copy would add a third to the build time of a slight loop, which mostly waits for memory.
            () if stops || width::is_slight(cx, &mut body) || !self.streams(cx) => {
                quote!(#runtime::worksharing::Slight)
            }
            () => quote!(#runtime::worksharing::Streaming),
        };
        sharing::sweeps::leave_to_slots(cx, &mut body, construct);
        sharing::expose_subscripts(cx, &mut body);

        // The first part evaluates the stated windows, before the views exist.
        let (setting, windows) = self.setting(cx)?;
        let mut parts: syn::ExprTuple = parse_quote!(({ #(#windows)* },));
        parts.elems.push(body);
        let mut nest = self.in_patterns(parts.into());
        let manner = data::Manner {
            lanes,
            slots_below: (exits.leaves.is_none() && lanes.is_none()).then_some(point.len()),
            is_reproducible: construct.clauses().reproducible(),
        };
        let mut copies = data::privatise(cx, construct, &mut nest, data::Surround { site, state, iteration }, manner)?;
        let prologue = &copies.prologue;
        let mut whole: syn::ExprBlock = parse_quote!({ #prologue });
        whole.block.stmts.push(Stmt::Expr(nest, None));
        let mut whole = Expr::Block(whole);

        let stage = Stage {
            setting,
            site,
            forks: self.runner.forks(),
            may_wait: true,
            // `doacross!(source)` must find them, whatever the body declares.
            hides_views: self.is_doacross,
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
        // What is hoisted is a borrow, which the body must neither return nor write around.
        let (hoisted, cover) = match exits.leaves.is_some() || writes_unseen {
            true => Default::default(),
            false => self.tune(cx, &mut whole, (&granted, &copies), &exits, stops),
        };
        let (clauses, has_border) = (&copies.clauses, cover.interior.is_some());
        if in_pairs || short != 0 || has_border {
            let interior = seal(cx, cover.interior.clone().unwrap_or_else(|| quote!(0..0)));
            let tuned = quote!(#runtime::data::Tuned::<_, #in_pairs, #short, #has_border>);
            copies.clauses = parse_quote!(#tuned { clauses: #clauses, interior: #interior });
        }

        let Expr::Block(mut whole) = whole else { unreachable!("it was made a block") };
        let Some(Stmt::Expr(nest, _)) = whole.block.stmts.pop() else { unreachable!("it ends with the nest") };
        let (patterns, Expr::Tuple(parts)) = self.out_of_patterns(nest) else { unreachable!("it holds two parts") };
        let mut parts = parts.elems.into_iter();
        let (Some(Expr::Block(windows)), Some(body)) = (parts.next(), parts.next()) else { unreachable!("as made") };
        let body = carry(cx, body);
        let (copy_bindings, windows, views) = (&whole.block.stmts, &windows.block.stmts, &granted.prologue);
        let statements = quote!(#(#copy_bindings)* #patterns #(#windows)* #views let _: () = #body;);
        Ok(Body { statements, exits, stops, appetite, copies, granted, hoisted, cover })
    }

    /// Hoists what the body reads, and settles the checks of the innermost loops.
    fn tune(
        &self,
        cx: &mut Context,
        body: &mut Expr,
        (granted, copies): (&Granted, &Copies),
        exits: &Exits,
        stops: bool,
    ) -> (Hoisted, Cover) {
        let (outside, setup) = (cx.outside.clone(), &granted.setup);
        let views: Vec<_> = granted.views.iter().map(|view| view.0.clone()).collect();
        cx.outside = crate::expand::scope_after(cx, parse_quote!({ #setup }));
        let mut header = Vec::from_iter(self.nest.levels.iter().map(|level| level.iterable.clone()));
        let hoisted = hoist::hoist(cx, body, &mut Vec::from_iter(&mut header), &views, self.runner.forks());
        let mut cover = Cover::default();
        if !stops {
            let (setup, Names { source, iteration, point, axes, .. }) = (&hoisted.setup, &self.names);
            cx.outside = crate::expand::scope_after(cx, parse_quote!({ #setup #(let mut #views = ();)* }));
            self.names.items.last().into_iter().for_each(|item| sharing::sweeps::write_out_components(cx, body, item));
            let (owners, hoisted) = (&self.iterations(), &hoisted);
            cover =
                Covered { source, axes, iteration, point, owners, hoisted, granted }.cover(cx, body, exits.continues);
        }
        sharing::sweeps::sweep(cx, body, &copies.slotted);
        cx.outside = outside;
        (hoisted, cover)
    }
}
