//! The data clauses: `private`, `firstprivate`, `lastprivate`, `linear`, `reduction` and `default`.

mod clause;
mod misread;
mod reduction;
mod results;
mod uninitialised;
mod variables;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, Result, parse_quote};

use super::sharing;
use crate::analysis::rights::refusals;
use crate::analysis::uses::{self, Level, Usage, normalised, without_section};
use crate::analysis::{accumulation, bindings};
use crate::context::Context;
use crate::syntax::{Construct, Place, Step};
use crate::walk::{Binding, Definition, FrameKind, Use};
use clause::Listed;
pub use clause::ScanPhase;
pub use reduction::reducer;
pub use results::Ending;
use results::Target;
use variables::{Last, Start, Variable};

/// How the private copies are used.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub lanes: Option<Lanes>,
    /// How many loops the construct has, if the loops within them may update its floats in slots.
    pub slots_below: Option<usize>,
    pub is_reproducible: bool,
}

/// The vector lanes that float reductions go in.
#[derive(Clone, Copy)]
pub enum Lanes {
    /// So many variables, or `of_f32` for an `f32`, which LLVM is expected to make whole vectors of if the body `vectorises`.
    Unrolled { count: usize, of_f32: usize, vectorises: bool },
    /// Elements of an array, which cost a load and a store each.
    Slots,
}

/// A `reduction` variable that has slots, if it is a float.
#[derive(Clone)]
pub struct Slotted {
    /// The variables that point to the thread's copy, and to its slots.
    pub copy: Ident,
    pub slots: Ident,
}

/// The private copies of a construct, whose body has been rewritten to use them.
pub struct Copies {
    /// The runtime's list of clauses.
    pub clauses: Expr,
    /// Binds the variables, from the state and the iteration that [`privatise`] was given.
    pub prologue: TokenStream,
    /// What must come before the construct.
    pub preamble: TokenStream,
    pub has_reduction: bool,
    pub slotted: Vec<Slotted>,
    results: Vec<Option<Target>>,
}

/// The variables of a construct's expansion that its copies are made from.
pub struct Surround<'a> {
    pub site: &'a Ident,
    /// A `&mut` to the list of the copies' states.
    pub state: &'a Ident,
    pub iteration: &'a Ident,
}

/// Sends the uses of `place` to the copy that `name` points to.
struct Rename {
    place: Place,
    name: Ident,
    /// Whether the copy is of what the variable points to, or of a part of it.
    is_of_target: bool,
    /// Whether the copy lies behind a guard that notes its assignments.
    is_watched: bool,
}

impl Rename {
    fn apply(&self, usage: &Usage, found: &mut Use<'_>) {
        let name = &self.name;
        let pointer: Expr = if self.is_watched { parse_quote!(*#name) } else { parse_quote!(#name) };
        if self.is_of_target {
            usage.redirect(found, self.place.steps.len(), pointer);
        } else {
            found.replace_prefix(0, parse_quote!(*#pointer));
        }
    }
}

/// Surveys and readies the `body` of a function, before any construct expands.
pub fn prepare(cx: &mut Context, body: &mut Vec<syn::Stmt>) {
    uninitialised::prepare(cx, body);
    misread::prepare(cx, body);
}

/// Gives `body` the private copies that `construct` lists.
pub fn privatise(
    cx: &mut Context,
    construct: &Construct,
    body: &mut Expr,
    Surround { site, state, iteration }: Surround<'_>,
    manner: Manner,
) -> Result<Copies> {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
    let variables = variables::of(cx, construct.clauses(), &all)?;
    let may_differ = |variable: &&Variable| {
        let is_written = |usage: &Usage| usage.level > Level::Read && usage.place.root == variable.place.root;
        !matches!(variable.start, Start::Clone) || all.iter().any(is_written)
    };
    let copied: Vec<_> = variables.iter().filter(may_differ).filter_map(|it| it.place.as_variable()).collect();
    misread::refuse(cx, body, &copied)?;
    let (mut clauses, mut states, mut results, mut renames) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut bindings, mut slotted) = (TokenStream::new(), Vec::new());
    for variable in &variables {
        let Some(binding) = variable.place.name().and_then(|name| cx.local(name)).cloned() else { continue };
        let place = normalised(cx, &without_section(&variable.place));
        let uses: Vec<_> = all.iter().filter(|usage| usage.place.starts_with(&place)).collect();
        refusals::redeclared_subscript(cx, &place, &uses)?;
        if let Some(declaration) = without_value(variable, &binding) {
            bindings.extend(uses.iter().any(|usage| usage.is_real()).then_some(declaration));
            continue;
        }
        let slots_below = manner.slots_below.filter(|&loops| is_accumulated_below(cx, body, loops, &place, &uses));
        let manner = Manner { slots_below, ..manner };
        let listed = Listed::new(cx, variable, bindings::handle(&binding), construct.mark(), manner);
        let (own_state, slots) = (cx.fresh("state"), listed.has_slots().then(|| cx.fresh("slots")));
        if needs_copy(variable, &place, &uses) {
            let name = sharing::name_for(cx, uses[0], place.steps.len());
            bindings.extend(quote!(let #name: &mut _ = #runtime::data::Private::get(#own_state, #iteration);));
            let (is_of_target, is_watched) =
                (!listed.original.steps.is_empty(), variable.last == Some(Last::Assignment));
            slotted.extend(slots.clone().map(|slots| Slotted { copy: name.clone(), slots }));
            renames.push(Rename { place, name, is_of_target, is_watched });
        }
        clauses.push(listed.clause(cx, site));
        results.push(listed.target(cx));
        states.push(slots.map_or_else(|| quote!(#own_state), |slots| quote!((#own_state, #slots))));
    }
    uses::rewrite(cx, &mut [body], |number, found| {
        if let Some(rename) = renames.iter().find(|rename| all[number].place.starts_with(&rename.place)) {
            rename.apply(&all[number], found);
        }
    });
    let (clauses, states) = (list(clauses.into_iter()), list(states.into_iter()));
    Ok(Copies {
        clauses: parse_quote!(#clauses),
        prologue: quote!(let #states = #state; #bindings),
        preamble: keep_mut_in_use(cx, &all, &variables),
        has_reduction: variables.iter().any(|variable| matches!(variable.start, Start::Reduction(_))),
        slotted,
        results,
    })
}

/// Whether a loop below the construct's own updates `place`, and nothing looks at its running value.
fn is_accumulated_below(cx: &mut Context, body: &mut Expr, loops: usize, place: &Place, uses: &[&Usage]) -> bool {
    let depth =
        |usage: &Usage| usage.scope.frames.iter().filter(|it| matches!(it.kind, FrameKind::Loop { .. })).count();
    uses.iter().any(|usage| depth(usage) > loops) && accumulation::mentions_in_updates(cx, body, place) == uses.len()
}

/// The declaration of the copy, if `variable` is `private` and was declared without a value.
fn without_value(variable: &Variable, binding: &Binding) -> Option<TokenStream> {
    let is_private = matches!(variable.start, Start::Default) && variable.last.is_none();
    let (name, ty) = (variable.place.as_variable()?, binding.ty.iter());
    (is_private && matches!(binding.definition, Definition::Uninitialised))
        .then(|| quote!(#[allow(unused_mut)] let mut #name #(: #ty)*;))
}

/// A `firstprivate` number that is only read is taken from the original, where subscripts can see it to be invariant.
fn needs_copy(variable: &Variable, place: &Place, uses: &[&Usage]) -> bool {
    let is_firstprivate = matches!(variable.start, Start::Clone) && variable.last.is_none();
    uses.iter().any(|usage| !(is_firstprivate && usage.is_operand() && usage.place == *place))
}

/// `(a, (b, ()))`.
fn list(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rev().fold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// Spares the user a warning about a `mut` that the serial program needs, and that only private copies now use.
fn keep_mut_in_use(cx: &Context, all: &[Usage], variables: &[Variable]) -> TokenStream {
    let closure = cx.outside.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Closure));
    let is_ours = |binding: &Binding| {
        let is_captured = closure.is_some_and(|closure| binding.depth <= closure);
        binding.mutable && !is_captured && !matches!(binding.definition, Definition::Uninitialised)
    };
    let copied: Vec<_> =
        variables.iter().filter(|it| it.is_only_copied()).map(|it| normalised(cx, &it.place)).collect();
    let is_copied = |usage: &Usage| usage.is_privatised || copied.iter().any(|place| usage.place.starts_with(place));
    let mut places: Vec<Place> = Vec::new();
    for usage in all.iter().filter(|usage| usage.level > Level::Read && is_ours(&usage.binding) && is_copied(usage)) {
        let place = usage.place.before_subscripts();
        if !place.steps.contains(&Step::Deref) && !places.contains(&place) {
            places.push(place);
        }
    }
    quote!(#(let _ = &mut #places;)*)
}
