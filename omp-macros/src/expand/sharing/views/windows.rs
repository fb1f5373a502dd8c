//! The right to the windows that an array's subscripts show.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, parse_quote_spanned};

use super::Parts;
use super::printer::Printer;
use crate::analysis::reach::Reach;
use crate::analysis::rights::{Grant, Windows};
use crate::analysis::subscripts::Owners;
use crate::analysis::uses::Level;
use crate::expand::sealed::{seal, seal_statements};
use crate::expand::sharing::{Emitter, Terms, at, described, handles};
use crate::syntax::{Place, Step, is_capitalised};

impl<'a> Emitter<'_, 'a> {
    /// Evaluates the invariants once, and gives the expression for each.
    fn invariants(&mut self, windows: &Windows) -> Vec<TokenStream> {
        let runtime = self.cx.runtime();
        let mut evaluate = |invariant: &Expr| {
            let span = crate::context::shown_at(syn::spanned::Spanned::span(invariant));
            let factor: Expr = parse_quote_spanned!(span=> #runtime::sharing::factor(&(#invariant)));
            let variable = self.cx.fresh("invariant");
            let value = handles::evaluate(self.cx, &factor, self.stage.site).unwrap_or_else(|_| factor.clone());
            let is_variable = value == factor
                && Place::from_expr(invariant)
                    .is_some_and(|it| it.steps.iter().all(|step| matches!(step, Step::Deref)));
            let is_constant = Place::from_expr(invariant).is_some_and(|place| {
                place.steps.is_empty()
                    && place.name().is_none_or(|name| is_capitalised(name) && self.cx.local(name).is_none())
            });
            if is_constant {
                self.granted.prologue.extend(quote!(let #variable = #value;));
                self.granted.invariants.extend(quote!(let #variable = #value;));
            } else {
                // A loop with no iterations evaluates none of its subscripts. A variable is read all the same,
                // since that has no effect, and LLVM then sees that the window moves as the subscript does.
                let is_idle = self
                    .stage
                    .space
                    .filter(|_| !is_variable)
                    .map_or_else(|| quote!(false), |(_, axes)| quote!(#runtime::space::is_empty(&#axes)));
                self.granted.invariants.extend(quote!(let #variable = if #is_idle { 0 } else { #value };));
                self.granted.env.push(variable.clone());
                self.granted.factors.extend(Place::from_expr(invariant).map(|place| (variable.clone(), place)));
            }
            quote!(#variable)
        };
        windows.symbols.invariants.iter().map(&mut evaluate).collect()
    }

    pub(super) fn inferred(&mut self, grant: &'a Grant<'a>, parts: &Parts, windows: &'a Windows) -> Terms {
        let (runtime, iteration) = (self.cx.runtime(), self.stage.iteration);
        let (is_slots, point, owner, domain) = match (&windows.owners, self.stage.space) {
            (Owners::Iterations(_), Some((point, axes))) => {
                (false, point.iter().map(|it| quote!(#it)).collect(), quote!(#iteration.index), quote!(#axes))
            }
            _ => {
                let (thread, threads) = (quote!(#iteration.worker.thread), &self.stage.threads);
                let domain = quote!([#runtime::space::Axis::upto(#threads as u64)]);
                (true, vec![quote!(::core::primitive::i64::from(#thread))], quote!(#thread.into()), domain)
            }
        };
        let printer = Printer { runtime: self.cx.runtime(), invariants: self.invariants(windows), point, windows };

        // Each distinct reach, whether it is certainly written, and the mode of its possible writes.
        let mut reaches: Vec<(&Reach, bool, Option<Ident>)> = Vec::new();
        for &usage in &grant.uses {
            let Some((_, site)) = windows.sites.iter().find(|(number, _)| *number == usage.number) else {
                self.access(usage, parts, &parts.read, quote!(#runtime::sharing::Anywhere));
                continue;
            };
            let number = reaches.iter().position(|known| *known.0 == site.reach).unwrap_or_else(|| {
                reaches.push((&site.reach, false, None));
                reaches.len() - 1
            });
            let (_, is_certain, maybe) = &mut reaches[number];
            *is_certain |= usage.effect() == Level::Write;
            let mode = match usage.effect() {
                Level::Write => parts.write.clone(),
                Level::Maybe if site.reach.is_own() => maybe.get_or_insert_with(|| self.fresh_mode()).clone(),
                _ => parts.read.clone(),
            };
            let (is_guess, values) = (site.reach.is_guess(), printer.values(site));
            self.access(usage, parts, &mode, quote!((#number, #is_guess, #values)));
        }
        let writes_of = |(_, is_certain, maybe): &(&Reach, bool, Option<Ident>)| {
            maybe.as_ref().filter(|_| !is_certain).map_or_else(|| quote!(#is_certain), |mode| quote!(#mode.writes()))
        };
        // A slot that this construct only reads may be written by the next under the same right, so it is checked too.
        let printed = reaches
            .iter()
            .map(|it| printer.reach(it.0, &if is_slots && it.0.is_own() { quote!(true) } else { writes_of(it) }));
        let printed = quote!([#(#printed),*]);

        let (all, plan, shared) = (self.cx.fresh("reaches"), self.cx.fresh("plan"), self.cx.fresh("windows"));
        let Parts { name, grid, loan, blame, .. } = parts;
        let reads_anywhere =
            grant.uses.iter().filter(|it| it.is_real() && !it.measures()).count() > windows.sites.len();
        let is_sole = matches!(reaches[..], [(_, true, _)]) && !reads_anywhere && !is_slots && !reaches[0].0.is_guess();
        let constructor = if is_sole { quote!(sole_windows) } else { quote!(windows) };
        let sealed = seal(self.cx, printed.clone());
        self.granted.invariants.extend(quote!(let #all = #sealed;));
        let wrap = quote_spanned! {at(&grant.place)=>
            let #plan = unsafe { #runtime::sharing::Plan::new(#loan, #grid, #domain, #all) };
            let #shared = #plan.#constructor(#grid);
        };
        let (wrap, point) = (seal_statements(self.cx, wrap), &printer.point);
        let view = quote_spanned! {at(&grant.place)=>
            #shared.view(#grid, &#iteration, (#owner, [#(#point),*]), #printed, #blame)
        };
        let view = seal(self.cx, view);
        self.granted.prologue.extend(quote_spanned! {at(&grant.place)=>
            #[allow(unused_mut)]
            let mut #name = unsafe { #view };
        });
        self.granted.env.push(shared);
        self.granted.plans.push(plan);

        let descriptions: Vec<_> = (0..reaches.len()).map(|number| quote!(#all[#number])).collect();
        let start = if is_slots { quote!(#runtime::team::Fingerprint::default()) } else { self.stage.digest.clone() };
        let (digest, writes) = (described(start, &descriptions), reaches.iter().map(writes_of));
        let right = quote!(#runtime::sharing::Right::Elements(#digest));
        Terms { right, writes: quote!((#(#writes)||*)), descriptions, wrap, loan: loan.clone() }
    }
}
