//! Gives the places that a construct writes their wrappers, and sends each use through them.

pub mod checks;
pub mod cover;
pub mod handles;
pub mod hoist;
mod narrow;
pub mod parameters;
mod parts;
pub mod plain;
mod rewrites;
pub mod sweeps;
mod views;
mod whole;

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, Ident, Result};

use crate::analysis::rights::{self, Grant, Guard, Right, Setting};
use crate::analysis::uses::{self, Usage};
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::Use;
use parts::Family;
pub use rewrites::expose_subscripts;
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
    /// Whether the views get names of their own, which neither shadow the user's variables nor are shadowed by them.
    pub hides_views: bool,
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
    /// Those of them that hold the value of a place in a subscript, and that place.
    pub factors: Vec<(Ident, Place)>,
    /// Makes an iteration's views.
    pub prologue: TokenStream,
    /// The leases that the setup takes.
    pub leases: Vec<Ident>,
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
    let mut all = uses::collect(cx, parts);
    crate::analysis::parts::split(cx, &mut all);
    let is_concerned = |usage: &Usage| stage.forks || usage.handle().is_some();
    let grants = rights::choose(cx, &all, &stage.setting, is_concerned)?;
    let has_right = |usage: &Usage| grants.iter().any(|grant| usage.place.starts_with(&grant.place));
    let mut reads: Vec<_> = all.iter().filter(|usage| is_concerned(usage) && !has_right(usage)).collect();
    let families = Family::of(&grants, &mut reads);

    let mut emitter = Emitter { cx, stage, granted: Granted::default(), rewrites: HashMap::new() };
    emitter.read(&reads);
    families.iter().for_each(|family| emitter.family(family));
    let Emitter { granted, rewrites, .. } = emitter;
    uses::rewrite(cx, parts, |number, found| {
        let number = listing_of(&all, number).unwrap_or(number);
        rewrites.get(&number).into_iter().for_each(|rewrite| rewrite(found));
    });
    whole::bind_in_guards(cx);
    let views: Vec<_> = granted.views.iter().map(|view| view.0.clone()).collect();
    parts.iter_mut().for_each(|part| rewrites::settle_views(cx, part, &views));
    Ok(granted)
}

/// The item of a clause, such as `reduction(+: y[i])`, whose copy the use `number` is of. The two must stay spelt alike.
fn listing_of(all: &[Usage], number: usize) -> Option<usize> {
    let usage = Some(&all[number]).filter(|usage| usage.is_privatised)?;
    let is_item = |item: &Usage| item.scope.clause.is_some() && item.is_real() && item.is_element();
    all[..number].iter().rposition(|item| is_item(item) && usage.place.starts_with(&item.place))
}

/// The variable through which the first `steps` steps of `usage` are reached: its own, if that is all.
pub fn name_for(cx: &mut Context, usage: &Usage, steps: usize) -> Ident {
    if steps == 0 && usage.name != "self" { usage.name.clone() } else { cx.alias(&usage.place.prefix(steps)) }
}

/// The span of generated code whose errors are to be shown at `place`.
pub fn at(place: &Place) -> Span {
    crate::context::shown_at(place.span())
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

    /// Lets `uses`, which have no right, read their places.
    fn read(&mut self, uses: &[&'a Usage]) {
        self.granted.setup.extend(handles::read(self.cx, uses, self.stage.site, self.stage.may_wait));
        uses.iter().for_each(|usage| self.probe(usage));
        if self.stage.forks {
            let own: Vec<_> = uses.iter().copied().filter(|usage| usage.handle().is_none()).collect();
            self.granted.invariants.extend(checks::shared_by_threads(self.cx, &own));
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
        for &usage in grant.uses.iter().filter(|usage| usage.is_real() || usage.is_privatised) {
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
        if let Some((mode, check)) = checks::only_read(self.cx, usage, self.stage.space.is_some()) {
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
