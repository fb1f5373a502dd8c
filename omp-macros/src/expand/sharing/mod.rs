//! Gives the places that a construct writes their wrappers, and sends each use through them.

pub mod checks;
pub mod handles;
pub mod hoist;
pub mod parameters;
pub mod plain;
mod rewrites;
mod views;
mod whole;

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, Ident, Result};

use crate::analysis::rights::{self, Grant, Guard, Right, Setting};
use crate::analysis::uses::{self, Level, Usage};
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::Use;
pub use rewrites::expose_swaps;
pub use views::nested_key;
pub use whole::{Lent, lend_whole};

/// Where the code that is granted its rights runs.
pub struct Stage<'a> {
    pub setting: Setting,
    /// The constant that holds the construct's site.
    pub site: &'a Ident,
    /// Whether several threads call the code, so that the variables of the encountering thread need rights too.
    pub forks: bool,
    /// Whether a barrier may be added before it.
    pub may_wait: bool,
    /// The `Iteration`.
    pub iteration: &'a Ident,
    /// The variables that hold the iteration's point and the array of the loop's axes.
    pub space: Option<(&'a [Ident], &'a Ident)>,
    /// How many threads may have a slot.
    pub threads: TokenStream,
    /// A `Fingerprint` that differs from that of any other construct in the same epoch.
    pub digest: TokenStream,
    /// The `Posting` of an `ordered(n)` loop.
    pub posting: Option<&'a Ident>,
}

/// The code around a body whose uses have been rewritten.
#[derive(Default)]
pub struct Granted {
    /// Evaluates what the subscripts are built from, while nothing is borrowed.
    pub invariants: TokenStream,
    /// Takes the rights.
    pub setup: TokenStream,
    /// The variables of the setup that each iteration needs by value.
    pub env: Vec<Ident>,
    /// Makes an iteration's views.
    pub prologue: TokenStream,
    /// The plans that may turn out to be tracked.
    pub plans: Vec<Ident>,
    /// The views, each with its grid if that is one row.
    pub views: Vec<(Ident, Option<Ident>)>,
}

type Rewrite<'a> = Box<dyn Fn(&mut Use<'_>) + 'a>;

/// Collects the code for one construct.
struct Emitter<'c, 'a> {
    cx: &'c mut Context,
    stage: &'a Stage<'a>,
    granted: Granted,
    rewrites: HashMap<usize, Rewrite<'a>>,
}

/// What one right needs of the lease that it is taken under.
struct Terms {
    /// The runtime's `Right`, if the right covers all of a handle.
    right: TokenStream,
    writes: TokenStream,
    /// What the threads must agree on: calls that each take a fingerprint further.
    descriptions: Vec<TokenStream>,
    /// Makes the wrapper, once the variable `loan` exists.
    wrap: TokenStream,
    loan: Ident,
}

/// Grants the rights for the uses in `parts`, and rewrites them.
pub fn grant(cx: &mut Context, stage: &Stage<'_>, parts: &mut [&mut Expr]) -> Result<Granted> {
    let all = uses::collect(cx, parts);
    let is_concerned = |usage: &Usage| stage.forks || usage.handle().is_some();
    let grants = rights::choose(cx, &all, &stage.setting, is_concerned)?;
    let has_right = |usage: &Usage| grants.iter().any(|grant| usage.place.starts_with(&grant.place));
    let reads: Vec<_> = all.iter().filter(|usage| is_concerned(usage) && !has_right(usage)).collect();

    let mut emitter = Emitter { cx, stage, granted: Granted::default(), rewrites: HashMap::new() };
    let is_projected =
        |usage: &&Usage| usage.handle().is_some() && grants.iter().any(|it| it.uses[0].name == usage.name);
    let (siblings, plain): (Vec<_>, Vec<_>) = reads.iter().copied().partition(is_projected);
    emitter.granted.setup = handles::read(emitter.cx, &plain, stage.site, stage.may_wait);
    for &usage in &plain {
        emitter.probe(usage);
    }
    if stage.forks {
        let own: Vec<_> = plain.iter().copied().filter(|usage| usage.handle().is_none()).collect();
        emitter.granted.invariants.extend(checks::shared_by_threads(emitter.cx, &own));
    }
    let mut done = Vec::new();
    for grant in &grants {
        let first = grant.uses[0];
        match first.handle() {
            None => emitter.borrow(grant),
            Some(handle) if !done.contains(&handle) => {
                done.push(handle);
                let grants: Vec<_> = grants.iter().filter(|it| it.uses[0].name == first.name).collect();
                let siblings: Vec<_> = siblings.iter().copied().filter(|it| it.name == first.name).collect();
                emitter.lease(handle, &grants, &siblings);
            }
            Some(_) => {}
        }
    }
    let Emitter { granted, rewrites, .. } = emitter;
    uses::rewrite(cx, parts, |number, found| rewrites.get(&number).into_iter().for_each(|rewrite| rewrite(found)));
    whole::bind_in_guards(cx);
    let views: Vec<_> = granted.views.iter().map(|view| view.0.clone()).collect();
    parts.iter_mut().for_each(|part| rewrites::settle_views(cx, part, &views));
    Ok(granted)
}

/// The variable through which the first `steps` steps of `usage` are reached: its own, if that is all.
pub fn name_for(cx: &mut Context, usage: &Usage, steps: usize) -> Ident {
    if steps == 0 && usage.name != "self" { usage.name.clone() } else { cx.alias(&usage.place.prefix(steps)) }
}

/// The span of generated code whose errors are to be shown at `place`.
pub fn at(place: &Place) -> Span {
    Span::mixed_site().located_at(place.span())
}

/// A `&'static Blame` for `place`.
pub fn blame(cx: &Context, site: &Ident, place: &Place) -> TokenStream {
    let (runtime, variable) = (cx.runtime(), cx.describe(place));
    quote!(const { &#runtime::fault::Blame { site: #site, variable: #variable } })
}

impl<'a> Emitter<'_, 'a> {
    fn terms(&mut self, grant: &'a Grant<'a>) -> Terms {
        let loan = self.cx.fresh("loan");
        match &grant.right {
            Right::Atomic => self.atomic(grant, loan),
            Right::Guarded(guard) => self.guarded(grant, guard, loan),
            Right::View { subscripts, axes, check } => self.view(grant, *subscripts, *axes, check, loan),
        }
    }

    /// Takes a right on a place of the encountering thread.
    fn borrow(&mut self, grant: &'a Grant<'a>) {
        let Terms { wrap, loan, .. } = self.terms(grant);
        let (runtime, place) = (self.cx.runtime(), uses::writable(self.cx, &grant.written()));
        let (check, kept) = (checks::sent_to_threads(self.cx, &place), self.cx.fresh("kept"));
        let borrow = quote::quote_spanned!(at(&place)=> #runtime::sharing::Loan::of(&mut #place));
        self.granted.setup.extend(quote!(#check let #loan = #borrow; let #kept = #loan.keep(); #wrap));
    }

    /// Takes one lease on a handle for the rights on its parts, and for the reads of its other fields.
    fn lease(&mut self, handle: &Ident, grants: &[&'a Grant<'a>], siblings: &[&'a Usage]) {
        let terms: Vec<_> = grants.iter().map(|grant| self.terms(grant)).collect();
        let (runtime, lease) = (self.cx.runtime(), self.cx.fresh("lease"));
        let Stage { site, may_wait, digest, .. } = self.stage;
        let right = match (grants, &terms[..]) {
            ([grant], [terms]) if grant.place.steps.is_empty() => terms.right.clone(),
            _ => {
                let digest = described(digest.clone(), terms.iter().flat_map(|terms| &terms.descriptions));
                quote!(#runtime::sharing::Right::Construct(#digest))
            }
        };
        let writes = terms.iter().map(|terms| &terms.writes);
        self.granted.setup.extend(quote!(let #lease = #handle.lease(#site, #right, #(#writes)||*, #may_wait);));
        for (grant, Terms { wrap, loan, .. }) in grants.iter().zip(&terms) {
            let part = handles::project(self.cx, &lease, &grant.place, site);
            self.granted.setup.extend(quote!(let #loan = #part; #wrap));
        }
        let read = rights::outermost_places(siblings.iter().copied().filter(|it| it.effect() != Level::None));
        self.granted.setup.extend(checks::apart(handle, grants, &read));
        for place in read {
            let (part, name) = (handles::project(self.cx, &lease, &place, site), self.cx.alias(&place));
            let loan = self.cx.fresh("loan");
            self.granted.setup.extend(quote!(let #loan = #part; let #name: &_ = unsafe { #loan.shared() };));
            for &usage in siblings.iter().filter(|usage| usage.place.starts_with(&place)) {
                self.redirect(usage, place.steps.len(), &name);
            }
        }
    }

    fn redirect(&mut self, usage: &'a Usage, steps: usize, name: &Ident) {
        let name = relocated(name, usage);
        self.rewrites
            .insert(usage.number, Box::new(move |found| usage.redirect(found, steps, syn::parse_quote!(#name))));
    }

    /// Sends `a.len()` and its like to the grid, which knows the lengths and touches no element.
    fn measure(&mut self, usage: &'a Usage, steps: usize, grid: &Ident) {
        let grid = grid.clone();
        let rewrite =
            move |found: &mut Use<'_>| found.replace_prefix(usage.written_steps(steps), syn::parse_quote!(#grid));
        self.rewrites.insert(usage.number, Box::new(rewrite));
    }

    fn atomic(&mut self, grant: &'a Grant<'a>, loan: Ident) -> Terms {
        let (runtime, spot, grid) = (self.cx.runtime(), self.cx.fresh("spot"), self.cx.fresh("grid"));
        let steps = grant.place.steps.len();
        let mut wrap = quote!(let #spot = unsafe { #loan.spot() };);
        for &usage in &grant.uses {
            if usage.is_atomic {
                let through = super::atomic::through(syn::parse_quote!(#spot));
                let rewrite =
                    move |found: &mut Use<'_>| found.replace_prefix(usage.written_steps(steps), through.clone());
                self.rewrites.insert(usage.number, Box::new(rewrite));
            } else if usage.measures() {
                self.measure(usage, steps, &grid);
            }
        }
        if grant.uses.iter().any(|usage| usage.measures()) {
            wrap.extend(quote!(let #grid = unsafe { #loan.grid() };));
        }
        self.granted.env.push(spot);
        let writes = grant.is_certain();
        let right = quote!(#runtime::sharing::Right::Atomic);
        Terms { right, writes: quote!(#writes), descriptions: Vec::new(), wrap, loan }
    }

    fn guarded(&mut self, grant: &'a Grant<'a>, guard: &Guard, loan: Ident) -> Terms {
        let (runtime, digest) = (self.cx.runtime(), &self.stage.digest);
        let borrow = whole::Borrow::new(self.cx, &grant.uses, grant.place.steps.len());
        self.granted.invariants.extend(borrow.mode_declaration(self.cx));
        for &usage in grant.uses.iter().filter(|usage| usage.effect() != Level::None || usage.is_privatised) {
            let guards = rights::guards(usage, &self.stage.setting);
            if let Some((_, construct)) = guards.into_iter().find(|(around, _)| around == guard) {
                whole::bind_in_guard(self.cx, construct, &borrow, &loan);
                let borrow = borrow.clone();
                self.rewrites.insert(usage.number, Box::new(move |found| borrow.rewrite(usage, found)));
            }
        }
        let right = match guard {
            Guard::Critical(name) => quote!(#runtime::sharing::Right::Critical(#name)),
            Guard::Ordered | Guard::Section(_) => quote!(#runtime::sharing::Right::Construct(#digest)),
        };
        Terms { right, writes: borrow.writes(), descriptions: Vec::new(), wrap: TokenStream::new(), loan }
    }

    /// Has rustc report a call such as `v.push(x);` in our words, should it write a place that has no right.
    fn probe(&mut self, usage: &'a Usage) {
        if usage.effect() == Level::Maybe && usage.role == uses::Role::Statement {
            let (mode, check) = checks::only_read(self.cx, usage, self.stage.space.is_some());
            self.granted.invariants.extend(check);
            let runtime = self.cx.runtime();
            self.rewrites.insert(usage.number, Box::new(move |found| checks::probe(&runtime, found, &mode)));
        }
    }
}

/// `name`, shown at `usage`.
pub fn relocated(name: &Ident, usage: &Usage) -> Ident {
    let mut name = name.clone();
    name.set_span(name.span().located_at(usage.name.span()));
    name
}

fn described<'t>(digest: TokenStream, reaches: impl IntoIterator<Item = &'t TokenStream>) -> TokenStream {
    reaches.into_iter().fold(digest, |digest, reach| quote!(#reach.describe(#digest)))
}
