//! `target_update!`, whose sections may have strides and several dimensions.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Error, Expr, Result, parse_quote};

use super::borrow::{Need, borrow};
use super::listed::{Listed, Section};
use super::sections::first_section;
use super::{Destination, How, at, item};
use crate::context::Context;
use crate::syntax::{Construct, Place, Step};

pub fn expand(cx: &mut Context, construct: &Construct) -> Result<Expr> {
    let (select, destination) = Destination::select(cx, construct)?;
    let items = Listed::all(cx, construct)?;
    if items.is_empty() {
        return Err(Error::new(construct.span(), "`target_update!` needs a `to` or a `from` clause"));
    }
    let Destination { variable, mapping } = &destination;
    let mut updates = quote!();
    for listed in &items {
        let (bounds, pieces) = pieces(cx, &destination, listed, &listed.place, true);
        updates.extend(listed.for_each_iteration(quote!({ #bounds #mapping::update(#variable, #pieces); })));
    }
    Ok(parse_quote!({ #select #updates }))
}

/// An iterator over the contiguous pieces of `place`, after statements that check its first section.
///
/// As in OpenMP, what follows a section applies to each of its elements: `a[..][k]` is a column.
fn pieces(
    cx: &mut Context,
    destination: &Destination,
    listed: &Listed,
    place: &Place,
    is_root: bool,
) -> (TokenStream, TokenStream) {
    let (how, need) = (How::Mapper(listed.mapper.as_ref()), if listed.rule.from { Need::Write } else { Need::Read });
    let borrow = |cx: &Context, place: &Place| match need {
        _ if is_root => borrow(cx, place, need),
        Need::Write => quote_spanned!(at(&listed.place)=> &mut #place),
        _ => quote_spanned!(at(&listed.place)=> &#place),
    };
    let once = |cx: &Context, place: &Place| {
        let item = item(cx, &listed.place, listed.rule, how, &borrow(cx, place));
        quote!([#item])
    };
    let Some((index, Section { range, stride })) = first_section(place) else { return (quote!(), once(cx, place)) };
    let (variable, name) = (&destination.variable, cx.describe(&listed.place.before_subscripts()));
    let (array, indices, step) = (place.prefix(index), cx.fresh("range"), cx.fresh("stride"));
    let mut bounds = quote_spanned!(at(&listed.place)=> let #indices = #variable.section(#name, #range, #array.len()););
    let (slice, rest) = (array.then(Step::Index(parse_quote!(#indices))), &place.steps[index + 1..]);
    if stride.is_none() && rest.is_empty() {
        return (bounds, once(cx, &slice));
    }
    let stride = stride.unwrap_or_else(|| parse_quote!(1));
    bounds.extend(quote!(let #step = #variable.stride(#name, #stride);));
    let element = cx.fresh("element");
    let inner = rest.iter().cloned().fold(Place::from(element.clone()).then(Step::Deref), Place::then);
    let ((inner_bounds, inner), slice) = (pieces(cx, destination, listed, &inner, false), borrow(cx, &slice));
    let elements = quote!(::core::iter::IntoIterator::into_iter(#slice));
    (bounds, quote!(#elements.step_by(#step).flat_map(|#element| { #inner_bounds #inner })))
}
