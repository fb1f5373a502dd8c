//! Array sections: their bounds on the host, and subscripts inside a region.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, parse_quote};

use super::borrow::Need;
use super::capture::Capture;
use super::listed::Section;
use super::uses::is_length;
use super::{Destination, at, route};
use crate::analysis::expressions::bare_mut;
use crate::context::Context;
use crate::syntax::{ClauseKind, Place, Step};
use crate::walk::{Access, Scope, Use};

/// A place with its first section replaced by a variable, and the statements that check the bounds and declare it.
///
/// A mapped section is contiguous, so any further sections must be whole rows.
pub fn resolve(cx: &mut Context, destination: &Destination, written: &Place, place: &Place) -> (TokenStream, Place) {
    let Some((index, section)) = first_section(place) else { return (quote!(), place.clone()) };
    let (array, name) = (place.prefix(index), cx.describe(&written.prefix(index)));
    let (variable, range) = (&destination.variable, cx.fresh("range"));
    let bounds = section.range;
    let mut setup = quote_spanned!(at(place)=> let #range = #variable.section(#name, #bounds, #array.len()););
    let slice = array.then(Step::Index(parse_quote!(::core::clone::Clone::clone(&#range))));
    let row = cx.fresh("row");
    let check = place.steps[index + 1..].iter().rev().fold(quote!(), |inner, step| match Section::of(step) {
        Some(Section { range, .. }) => quote! {
            for #row in #row.iter() {
                #variable.check_whole_row(#name, #range, #row.len());
                #inner
            }
        },
        None => quote_spanned! {at(place)=>
            ::core::compile_error!("a mapped section is contiguous, so only whole rows can follow it");
        },
    });
    if !check.is_empty() {
        setup.extend(quote!({ let #row = &#slice; #check }));
    }
    (setup, slice)
}

/// The position of the first step that is a section.
pub fn first_section(place: &Place) -> Option<(usize, Section)> {
    place.steps.iter().enumerate().find_map(|(index, step)| Some((index, Section::of(step)?)))
}

/// An array of which a region gets a section. Its uses are rewritten to count from the start of the section.
pub struct Sliced {
    /// The variable that holds the runtime's `Section`, on the host and in the region.
    pub section: Ident,
    /// The variable that holds the section's first index, unless that is plainly 0.
    pub start: Option<Ident>,
    is_written: bool,
}

impl Sliced {
    /// The section that `listed` names, or else the one that is present. Gives the host's statements and the slice too.
    pub fn new(
        cx: &mut Context,
        destination: &Destination,
        capture: &Capture,
        listed: Option<&Place>,
    ) -> (Self, TokenStream, Place) {
        let (Destination { variable, mapping }, array) = (destination, &capture.place);
        let (name, section) = (cx.describe(array), cx.alias(array));
        let step = listed.map(|listed| &listed.steps[array.steps.len()]);
        let (mut setup, range) = match (listed, step) {
            (Some(listed), Some(step)) if Section::of(step).is_some() => {
                let (setup, mut slice) = resolve(cx, destination, listed, listed);
                let Some(Step::Index(range)) = slice.steps.pop() else { unreachable!("a slice ends in a range") };
                (setup, quote!(#range))
            }
            (_, Some(Step::Index(subscript))) => {
                (quote!(), quote!(#variable.section(#name, #mapping::Subscript::bounds(&(#subscript)), #array.len())))
            }
            _ => {
                let route = route();
                (quote!(), quote_spanned!(at(array)=> #variable.present_section(&#array[..], #route)))
            }
        };
        setup.extend(quote_spanned!(at(array)=> let #section = #mapping::Section::new(#range, #array.len());));
        let mut whole_uses = whole_uses(capture).peekable();
        if whole_uses.peek().is_some() {
            let may_be_prefix =
                whole_uses.all(|access| matches!(access, Access::Read | Access::Borrow | Access::BorrowMut));
            setup.extend(quote!(#variable.check_unindexed(#name, #section, #may_be_prefix);));
        }
        let is_zero = |start: Option<Box<Expr>>| start.is_none_or(|start| *start == parse_quote!(0));
        let starts_at_zero = step.and_then(Section::of).is_some_and(|section| is_zero(section.range.start));
        let start = (!starts_at_zero).then(|| cx.alias(array));
        let slice = array.clone().then(Step::Index(parse_quote!(#section.range())));
        (Self { section, start, is_written: capture.need > Need::Pass }, setup, slice)
    }

    /// Rewrites a use of the array, which the region knows as `capture.name`. `site` names the region.
    pub fn rewrite(&self, cx: &Context, capture: &Capture, site: &Expr, mut found: Use<'_>, scope: &Scope) {
        let (depth, name, section) = (capture.place.steps.len(), &capture.name, &self.section);
        let (slice, span): (Expr, _) = (parse_quote!(*#name), at(&found.place));
        let Some(Step::Index(mut subscript)) = Place::from_any_expr(found.expr).steps.into_iter().nth(depth) else {
            let whole = match &found.access {
                Access::Method(method) if is_length(method) => parse_quote!(#section),
                // A slice has no value to pass on, so the variable must be a reference to one.
                Access::Read | Access::Iterate | Access::MacroArgument(_) if found.place == capture.place => {
                    parse_quote!(#name)
                }
                _ => slice,
            };
            return found.replace_prefix(depth, whole);
        };
        let array = cx.describe(&capture.place);
        // An inner construct infers windows from the form of a subscript, so there it must stay a sum.
        if self.is_written && scope.constructs().next().is_some() {
            let checked = |index: &Expr| quote_spanned!(span=> #section.__omp_checked(#site, #array, #index));
            self.shift(&mut subscript, checked);
        } else {
            subscript = syn::parse_quote_spanned!(span=> #section.__omp_locate(#site, #array, #subscript));
        }
        found.replace_prefix(depth + 1, Place::from_any_expr(&slice).then(Step::Index(subscript)).to_expr());
    }

    /// Subtracts the start of the section. `checked` wraps an index, so that a fault counts from the start of the array.
    fn shift(&self, subscript: &mut Expr, checked: impl Fn(&Expr) -> TokenStream) {
        let (section, start) = (&self.section, self.start.as_ref());
        let shifted = |value: TokenStream| -> Expr {
            match start {
                Some(start) => parse_quote!(::core::primitive::usize::wrapping_sub(#value, #start)),
                None => parse_quote!(#value),
            }
        };
        match bare_mut(subscript) {
            Expr::Range(range) => {
                range.start = Some(shifted(range.start.as_ref().map_or(quote!(0usize), |it| quote!(#it))).into());
                range.end = Some(shifted(range.end.as_ref().map_or(quote!(#section.len()), |it| quote!(#it))).into());
            }
            index if start.is_some() => *index = shifted(checked(index)),
            _ => {}
        }
    }
}

/// The uses that take the array as a whole, other than for its length.
pub fn whole_uses(capture: &Capture) -> impl Iterator<Item = &Access> {
    let is_subscripted = |place: &Place| matches!(place.steps.get(capture.place.steps.len()), Some(Step::Index(_)));
    let usages = capture.usages.iter().filter(move |usage| !is_subscripted(&usage.place));
    usages.map(|usage| &usage.access).filter(|access| match access {
        Access::Method(method) => !is_length(method),
        access => !matches!(access, Access::Listed(ClauseKind::Disjoint | ClauseKind::Shared)),
    })
}
