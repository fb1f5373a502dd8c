//! The rights on the elements of an array: windows, `disjoint` and `ordered(n)`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, parse_quote};

use super::{Emitter, Terms, at, blame, described, handles, name_for, relocated};
use crate::analysis::polynomial::{Polynomial, Symbol};
use crate::analysis::reach::{self, Reach, Site, Term};
use crate::analysis::rights::{Check, Grant, Windows};
use crate::analysis::subscripts::Owners;
use crate::analysis::uses::{Level, Usage};
use crate::syntax::{Place, Step};
use crate::walk::Use;

/// The variables of one view.
struct Parts {
    name: Ident,
    grid: Ident,
    loan: Ident,
    blame: TokenStream,
    steps: usize,
    subscripts: usize,
    axes: usize,
    /// The modes of certain reads and writes.
    read: Ident,
    write: Ident,
}

/// `(i, (j, k))` for `[i][j][k]`.
pub fn nested_key(subscripts: impl DoubleEndedIterator<Item = Expr>) -> Expr {
    subscripts.rev().reduce(|inner, outer| parse_quote!((#outer, #inner))).unwrap_or_else(|| parse_quote!(..))
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn view(
        &mut self,
        grant: &'a Grant<'a>,
        subscripts: usize,
        axes: usize,
        check: &'a Check,
        loan: Ident,
    ) -> Terms {
        let (runtime, steps) = (self.cx.runtime(), grant.place.steps.len());
        // `doacross!(source)` must find the view, whatever the body declares.
        let name = match self.stage.setting.is_doacross {
            true => self.cx.alias(&grant.place),
            false => name_for(self.cx, grant.uses[0], steps),
        };
        let parts = Parts {
            name,
            grid: self.cx.fresh("grid"),
            loan: loan.clone(),
            blame: blame(self.cx, self.stage.site, &grant.place.before_subscripts()),
            steps,
            subscripts,
            axes,
            read: self.cx.fresh("read"),
            write: self.cx.fresh("write"),
        };
        let Parts { grid, read, write, .. } = &parts;
        let mode = quote!(#runtime::sharing::Mode::of);
        self.granted
            .invariants
            .extend(quote!(#[allow(unused_variables)] let (#read, #write) = (#mode(0i32), #mode(0u8));));
        let mut terms = match check {
            Check::Inferred(windows) => self.inferred(grant, &parts, windows),
            _ => self.checked(grant, &parts, check),
        };
        let resolve = if grant.is_certain() {
            let loan = relocated(&loan, grant.uses[0]);
            quote_spanned!(at(&grant.place)=> <#runtime::sharing::Loan<_>>::grid(#loan))
        } else {
            quote!({
                #[allow(unused_imports)]
                use #runtime::sharing::{Innermost as _, NotStorage as _};
                #loan.any_grid().through().through().through()
            })
        };
        let wrap = terms.wrap;
        terms.wrap = quote!(let #grid = unsafe { #resolve }; #wrap);
        self.granted.env.push(grid.clone());
        self.granted.views.push((parts.name.clone(), (axes == 1).then(|| grid.clone())));
        terms
    }

    fn fresh_mode(&mut self) -> Ident {
        let (runtime, mode) = (self.cx.runtime(), self.cx.fresh("mode"));
        self.granted.invariants.extend(quote!(let #mode = #runtime::sharing::Mode::of(0);));
        mode
    }

    /// Rewrites one use. `witness` is what the view's check is told about it.
    fn access(&mut self, usage: &'a Usage, parts: &Parts, mode: &Ident, witness: TokenStream) {
        let (steps, wanted) = (parts.steps, parts.subscripts);
        let present = reach::subscripts(usage, steps).len().min(wanted);
        if present == 0 && usage.measures() {
            return self.measure(usage, steps, &parts.grid);
        }
        let measures_row = usage.measures() && present < wanted && usage.place.steps.len() == steps + present;
        let (runtime, name, mode) = (self.cx.runtime(), relocated(&parts.name, usage), mode.clone());
        let rewrite = move |found: &mut Use<'_>| {
            let start = usage.written_steps(steps);
            if present == 0 || usage.effect() == Level::None {
                return found.replace_prefix(start, parse_quote!(#name));
            }
            let written = Place::from_any_expr(found.expr).steps.into_iter().skip(start).take(present);
            let mut keys: Vec<_> =
                written.filter_map(|step| if let Step::Index(key) = step { Some(*key) } else { None }).collect();
            keys.resize(wanted, parse_quote!(..));
            let (key, span) = (nested_key(keys.into_iter()), at(&usage.place));
            let key = quote_spanned!(span=> #key);
            let wrapped = quote_spanned!(span=> #runtime::sharing::at(#mode, #witness, #key));
            let element = if measures_row {
                quote!(#name.row(#key))
            } else {
                quote_spanned!(usage.name.span()=> #name[#wrapped])
            };
            found.replace_prefix(start + present, parse_quote!(#element));
        };
        self.rewrites.insert(usage.number, Box::new(rewrite));
    }

    fn checked(&mut self, grant: &'a Grant<'a>, parts: &Parts, check: &Check) -> Terms {
        let (runtime, table, shadowed) = (self.cx.runtime(), self.cx.fresh("table"), self.cx.fresh("shadowed"));
        let maybe = self.fresh_mode();
        for &usage in &grant.uses {
            let mode = match usage.effect() {
                Level::Write => &parts.write,
                Level::Maybe => &maybe,
                _ => &parts.read,
            };
            self.access(usage, parts, mode, quote!(()));
        }
        let Parts { name, grid, loan, blame, axes, .. } = parts;
        let (iteration, mut digest) = (self.stage.iteration, self.stage.digest.clone());
        let shadow = |kind: TokenStream| {
            quote! {
                let #table = unsafe { #runtime::sharing::#kind::<_, #axes>::new(#loan, #grid) };
                let #shadowed = #table.borrowed();
            }
        };
        let (wrap, view) = match check {
            Check::Trusted(token) => {
                let promise = quote_spanned!(token.span=> #token { #runtime::sharing::Trusted::promise() });
                (quote!(let #shadowed = #promise;), quote!(#shadowed.view::<_, #axes>(#grid, &#iteration, #blame)))
            }
            Check::Stated(keys) => {
                let windows = quote!([#(#shadowed.claim(&#iteration, #keys, #blame)),*]);
                (shadow(quote!(Stated)), quote!(#shadowed.view_of(&#iteration, #windows, #blame)))
            }
            Check::Awaited => {
                let posting = self.stage.posting;
                (shadow(quote!(Awaited)), quote!(#shadowed.view_after(&#posting, #blame)))
            }
            _ => (shadow(quote!(Checked)), quote!(#shadowed.view(&#iteration, #blame))),
        };
        // What the region lists holds from one construct to the next.
        let is_listed_by_region = |it: &&crate::analysis::rights::Disjoint| it.is_inherited && it.place == grant.place;
        if self.stage.setting.disjoints.iter().find(|it| it.place == grant.place).filter(is_listed_by_region).is_some()
        {
            let kind = 2 * *axes as u64 + u64::from(matches!(check, Check::Trusted(_)));
            digest = quote!(#runtime::team::Fingerprint::default().and(#kind));
        }
        self.granted.env.push(shadowed);
        self.granted.prologue.extend(quote!(#[allow(unused_mut)] let mut #name = unsafe { #view };));
        let is_certain = grant.is_certain() || matches!(check, Check::Stated(_));
        let (right, writes) =
            (quote!(#runtime::sharing::Right::Elements(#digest)), quote!((#is_certain || #maybe.writes())));
        Terms { right, writes, descriptions: Vec::new(), wrap, loan: loan.clone() }
    }

    /// Evaluates the invariants once, and gives the expression for each.
    fn invariants(&mut self, windows: &Windows) -> Vec<TokenStream> {
        let runtime = self.cx.runtime();
        let mut evaluate = |invariant: &Expr| {
            let factor: Expr = parse_quote!(#runtime::sharing::factor(&(#invariant)));
            let variable = self.cx.fresh("invariant");
            let value = handles::evaluate(self.cx, &factor, self.stage.site).unwrap_or(factor);
            let is_constant = Place::from_expr(invariant).is_some_and(|place| {
                place.steps.is_empty()
                    && place.name().is_none_or(|name| {
                        name.to_string().starts_with(char::is_uppercase) && self.cx.local(name).is_none()
                    })
            });
            if is_constant {
                self.granted.prologue.extend(quote!(let #variable = #value;));
                self.granted.invariants.extend(quote!(let #variable = #value;));
            } else {
                // A loop with no iterations evaluates none of its subscripts.
                let is_idle = self
                    .stage
                    .space
                    .map_or_else(|| quote!(false), |(_, axes)| quote!(#runtime::space::is_empty(&#axes)));
                self.granted.invariants.extend(quote!(let #variable = if #is_idle { 0 } else { #value };));
                self.granted.env.push(variable.clone());
            }
            quote!(#variable)
        };
        windows.symbols.invariants.iter().map(&mut evaluate).collect()
    }

    fn inferred(&mut self, grant: &'a Grant<'a>, parts: &Parts, windows: &'a Windows) -> Terms {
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
            grant.uses.iter().filter(|it| it.effect() != Level::None && !it.measures()).count() > windows.sites.len();
        let is_sole = matches!(reaches[..], [(_, true, _)]) && !reads_anywhere && !is_slots && !reaches[0].0.is_guess();
        let constructor = if is_sole { quote!(sole_windows) } else { quote!(windows) };
        self.granted.invariants.extend(quote!(let #all = #printed;));
        let wrap = quote_spanned! {at(&grant.place)=>
            let #plan = unsafe { #runtime::sharing::Plan::new(#loan, #grid, #domain, #all) };
            let #shared = #plan.#constructor(#grid);
        };
        let point = &printer.point;
        self.granted.prologue.extend(quote_spanned! {at(&grant.place)=>
            #[allow(unused_mut)]
            let mut #name = unsafe { #shared.view(&#iteration, (#owner, [#(#point),*]), #printed, #blame) };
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

/// Writes reaches as the runtime's.
struct Printer<'a> {
    runtime: syn::Path,
    invariants: Vec<TokenStream>,
    point: Vec<TokenStream>,
    windows: &'a Windows,
}

impl Printer<'_> {
    /// The terms that each axis has before its last.
    fn terms(&self) -> usize {
        self.windows
            .sites
            .iter()
            .flat_map(|(_, site)| &site.reach.lines)
            .map(|line| line.terms.len())
            .max()
            .unwrap_or(0)
    }

    fn polynomial(&self, polynomial: &Polynomial) -> TokenStream {
        polynomial.to_tokens(&|symbol| match symbol {
            Symbol::Invariant(number) => self.invariants[number].clone(),
            Symbol::Parallel(level) => self.point[level].clone(),
            Symbol::Counter(number) => {
                let value = self.value(number);
                quote!(#value.0.wrapping_sub(#value.1))
            }
            Symbol::Unknown(_) => unreachable!("only what is known is printed"),
        })
    }

    /// The runtime's `Value` of a counter.
    fn value(&self, number: usize) -> TokenStream {
        let (runtime, counter) = (&self.runtime, &self.windows.symbols.counters[number]);
        let (variable, start) = (&counter.variable, self.polynomial(&counter.start));
        quote!((#runtime::sharing::factor(&#variable), #start))
    }

    fn values(&self, site: &Site) -> TokenStream {
        let axis = |counters: &Vec<usize>| {
            let values = (0..=self.terms()).map(|k| counters.get(k).map_or(quote!((0, 0)), |&it| self.value(it)));
            quote!([#(#values),*])
        };
        let axes = site.counters.iter().map(axis);
        quote!([#(#axes),*])
    }

    fn term(&self, term: Option<&Term>) -> TokenStream {
        let runtime = &self.runtime;
        let Some(Term { stride, count }) = term else { return quote!(#runtime::sharing::Term::NONE) };
        let stride = self.polynomial(stride);
        match count.as_ref().map(|count| self.polynomial(count)) {
            Some(count) => quote!(#runtime::sharing::Term::counted(#stride, #count)),
            None => quote!(#runtime::sharing::Term::open(#stride)),
        }
    }

    fn reach(&self, reach: &Reach, writes: &TokenStream) -> TokenStream {
        let runtime = &self.runtime;
        let lines = reach.lines.iter().map(|line| {
            let (base, along) = (self.polynomial(&line.base), line.along.iter().map(|it| self.polynomial(it)));
            let terms =
                (0..self.terms()).map(|k| line.terms.get(k)).chain([line.rest.as_ref()]).map(|it| self.term(it));
            quote!(#runtime::sharing::Line { base: #base, along: [#(#along),*], terms: [#(#terms),*] })
        });
        let (is_exact, is_tile) = (reach.is_exact, reach.is_tile());
        quote!(#runtime::sharing::Reach { lines: [#(#lines),*], writes: #writes, is_exact: #is_exact, is_tile: #is_tile })
    }
}
