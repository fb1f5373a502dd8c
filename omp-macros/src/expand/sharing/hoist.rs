//! Passes the slices and numbers that a loop only reads to each iteration by value, and shows LLVM their bounds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, parse_quote};

use super::relocated;
use crate::analysis::expressions::unwrapped;
use crate::analysis::polynomial::Symbol;
use crate::analysis::reach::{self, Site};
use crate::analysis::search;
use crate::analysis::subscripts::{Owners, Reader, Symbols};
use crate::analysis::uses::{self, Level, Usage};
use crate::context::Context;
use crate::syntax::{Kind, Place, Step};
use crate::walk::{Access, FrameKind};

/// What has been hoisted out of a loop.
#[derive(Default)]
pub struct Hoisted {
    pub setup: TokenStream,
    pub values: Vec<Ident>,
    pub arrays: Vec<Ident>,
}

/// Hoists what `body` reads. `kept` are variables that the loop's own expansion declares.
pub fn hoist(cx: &mut Context, body: &mut Expr, kept: &[Ident]) -> Hoisted {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
    let (mut hoisted, mut known) = (Hoisted::default(), Vec::<(Place, bool, Ident)>::new());
    let (mut names, has_macros) = (Vec::new(), search::calls_unknown_macro(cx, body));
    for usage in &all {
        let place = usage.place.before_subscripts();
        let is_indexed = place != usage.place;
        // A macro may declare a variable that it is given, and may write one that it is not.
        let may_change = |other: &Usage| {
            other.level > Level::Read
                || other.place.steps.is_empty() && matches!(other.access, Access::MacroArgument(_) | Access::Opaque)
        };
        let is_changed = all.iter().any(|other| may_change(other) && other.place.nests_with(&place))
            || has_macros && !is_indexed && (usage.binding.mutable || usage.written_steps(place.steps.len()) > 0);
        let is_operand = usage.is_operand();
        let is_plain =
            usage.constructs().all(|(_, directive)| directive.leaves == [Kind::Simd]) && usage.scope.clause.is_none();
        if is_changed
            || kept.contains(&usage.name)
            || usage.is_unsafe
            || usage.is_privatised
            || !is_plain
            || !(is_indexed || is_operand)
        {
            names.push(None);
            continue;
        }
        let written = usage.prefix(place.steps.len());
        let name =
            known.iter().find(|it| it.0 == written && it.1 == is_indexed).map(|it| it.2.clone()).unwrap_or_else(|| {
                let (name, method) = (cx.alias(&place), if is_indexed { quote!(indexed) } else { quote!(value) });
                hoisted.setup.extend(quote!(let #name = #runtime::sharing::Hoist(&#written).#method();));
                if is_indexed { &mut hoisted.arrays } else { &mut hoisted.values }.push(name.clone());
                known.push((written, is_indexed, name.clone()));
                name
            });
        names.push(Some((relocated(&name, usage), place.steps.len())));
    }
    uses::rewrite(cx, &mut [body], |number, found| {
        if let Some((name, steps)) = &names[number] {
            found.replace_prefix(all[number].written_steps(*steps), parse_quote!(*#name));
        }
    });
    hoisted
}

/// The promise that a loop's subscripts are in bounds.
#[derive(Default)]
pub struct Cover {
    /// Expressions that tell whether each holds.
    pub conditions: Vec<TokenStream>,
    /// What each iteration then assumes.
    pub assumptions: TokenStream,
}

/// Covers the subscripts that every iteration of `body` evaluates, on the hoisted arrays and on `views`.
///
/// The context has the hoisted variables and the views in scope.
pub fn cover(
    cx: &mut Context,
    body: &mut Expr,
    (hoisted, views): (&Hoisted, &[(Ident, Option<Ident>)]),
    owners: &Owners,
    (iteration, point, axes): (&Ident, &[Ident], &Ident),
) -> Cover {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
    let (mut cover, mut known) = (Cover::default(), Vec::new());
    let is_unconditional =
        |usage: &&Usage| usage.scope.frames.iter().all(|it| matches!(it.kind, FrameKind::Loop { .. }));
    for usage in all.iter().filter(is_unconditional) {
        let grid = views.iter().find(|view| view.0 == usage.name).and_then(|view| view.1.as_ref());
        let array = grid
            .map(|grid| quote!(&#grid))
            .or_else(|| hoisted.arrays.iter().find(|it| **it == usage.name).map(|it| quote!(#it)));
        let (Some(array), Some([subscript])) = (
            array,
            reach::subscripts(usage, 0)
                .first()
                .map(|axes| axes.to_vec())
                .as_deref()
                .map(<[_; 1]>::try_from)
                .and_then(Result::ok),
        ) else {
            continue;
        };
        let mut symbols = Symbols::default();
        let site = Site::read(&mut Reader::new(cx, &mut symbols, owners, &all, usage), &[subscript], point.len());
        // Only copies and constants are sure to be the same before the loop and in it.
        let is_steady = |invariant: &Expr| {
            Place::from_expr(unwrapped(invariant)).is_some_and(|place| match (place.name(), &place.steps[..]) {
                (Some(name), [Step::Deref]) => hoisted.values.contains(name),
                (Some(name), []) => cx.local(name).is_none() && name.to_string().starts_with(char::is_uppercase),
                _ => false,
            })
        };
        let line = &site.reach.lines[0];
        if !line.terms.is_empty() || line.rest.is_some() || !symbols.invariants.iter().all(is_steady) {
            continue;
        }
        let print = |symbol| {
            let Symbol::Invariant(number) = symbol else { unreachable!("the factors of a line are invariant") };
            let invariant = &symbols.invariants[number];
            quote!(#runtime::sharing::factor(&#invariant))
        };
        let (base, along) = (line.base.to_tokens(&print), line.along.iter().map(|factor| factor.to_tokens(&print)));
        let line = quote!(#runtime::sharing::Line { base: #base, along: [#(#along),*], terms: [] });
        let bound = quote!(#runtime::sharing::Hoist(#array).bound());
        if !known.contains(&(line.to_string(), bound.to_string())) {
            known.push((line.to_string(), bound.to_string()));
            let (index, len) = (cx.fresh("index"), cx.fresh("bound"));
            cover.conditions.push(quote!((#line).stays_below(&#axes, #bound)));
            cover.assumptions.extend(quote! {
                let (#index, #len) = ((#line).origin(&[#(#point),*]), #bound);
                unsafe { #iteration.assume_below(#index, #len) };
            });
        }
    }
    cover
}
