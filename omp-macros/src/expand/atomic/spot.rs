//! The way from the place that an outer construct shares to the target of an `atomic`.

use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote, parse_quote_spanned};

use crate::analysis::atomic::{argument_of, borrow, receiver};
use crate::context::{Context, shown_at};
use crate::syntax::{Construct, Place, Root, Step};

/// Marks a spot that an outer construct has put at the root of the target.
const GRANTED: &str = "__omp_atomic_spot";

/// What to put in the stead of a prefix of the target, given the `Spot` for that prefix.
pub fn through(spot: Expr) -> Expr {
    let granted = syn::Ident::new(GRANTED, Span::mixed_site());
    parse_quote!(#granted(#spot))
}

/// Replaces the placeholder by a `Spot`.
pub(super) fn resolve(cx: &mut Context, construct: &mut Construct) {
    let (runtime, site) = (cx.runtime(), cx.site(construct));
    let name = construct.mark::<Name>().map(|name| name.0.clone()).unwrap_or_default();
    let Some(placeholder) = receiver(&mut construct.body) else { return };
    let Some(borrow) = borrow(placeholder) else { return };
    let Place { root, steps } = Place::from_any_expr(&borrow.expr);
    let granted = if let Root::Computed(root) = &root { argument_of(GRANTED, root) } else { None };
    *placeholder = match granted {
        Some(spot) => {
            let name_of_spot = cx.fresh("spot");
            let steps = steps.iter().map(|step| narrow(cx, &name_of_spot, step, &site, &name));
            parse_quote!(({
                #[allow(unused_imports)]
                use #runtime::atomic::Direct as _;
                let #name_of_spot = #spot;
                #(let #name_of_spot = #steps;)*
                #name_of_spot
            }))
        }
        None if borrow.mutability.is_some() => parse_quote!(#runtime::atomic::Spot::new(#borrow)),
        // Nothing can be writing what this thread may borrow, so a copy will do.
        None => parse_quote!(#runtime::atomic::Spot::new(&mut { *#borrow })),
    };
}

/// The user's name for the array that the target is in, for the panic on a bad subscript.
pub(super) struct Name(pub String);

/// The spot one step on from `spot`.
pub fn narrow(cx: &Context, spot: &syn::Ident, step: &Step, site: &Expr, name: &str) -> Expr {
    let runtime = cx.runtime();
    match step {
        Step::Index(index) => {
            let runtime = cx.runtime_at(index.span());
            let mut spot = spot.clone();
            spot.set_span(spot.span().located_at(index.span()));
            parse_quote_spanned!(shown_at(index.span())=> #runtime::atomic::Spot::index(#spot, #index, #site, #name))
        }
        Step::Deref => parse_quote!(#spot.pointee()),
        Step::Field(field) => {
            // Twice, to get through `&mut self` when that is itself behind a reference or holds a box.
            let owner = quote_spanned!(shown_at(field.span())=> #spot.pointee().pointee().without_deref());
            let borrow = quote_spanned!(shown_at(field.span())=> |__omp_it| &mut (*__omp_it).#field);
            let project = quote!(|__omp_it| &raw mut (*__omp_it).#field);
            parse_quote!({
                let #spot = #owner;
                let __omp_borrow = #runtime::atomic::Spot::witness(#spot, #borrow);
                unsafe { #runtime::atomic::Spot::field(#spot, __omp_borrow, #project) }
            })
        }
    }
}
