//! `target_data`, `target_enter_data!` and `target_exit_data!`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Error, Expr, Result, parse_quote};

use super::borrow::{Need, borrow};
use super::listed::Listed;
use super::{Destination, How, at, item, jumps, sections};
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Kind, Place};

/// Expands `target_enter_data!` or `target_exit_data!`.
pub fn enter_or_exit(cx: &mut Context, construct: &Construct) -> Result<Expr> {
    let (select, destination) = Destination::select(cx, construct)?;
    let items = Listed::all(cx, construct)?;
    if items.is_empty() {
        return Err(Error::new(construct.span(), format!("`{}` needs a `map` clause", construct.directive.name)));
    }
    let (Destination { variable, mapping }, directive) = (&destination, cx.fresh("directive"));
    let (ty, end) = match construct.kind() {
        Kind::TargetEnterData => (quote!(Entered), quote!(keep)),
        _ => (quote!(Exiting), quote!(finish)),
    };
    let maps = items.iter().map(|listed| {
        let need = if listed.rule.from { Need::Write } else { Need::Read };
        pass(cx, &destination, listed, &listed.place, need, &quote!(#directive.map))
    });
    let maps: TokenStream = maps.collect();
    Ok(parse_quote!({
        #select
        let mut #directive = #mapping::#ty::new(#variable);
        #maps
        #directive.#end();
    }))
}

/// Expands `target_data`.
pub fn region(cx: &mut Context, construct: Construct) -> Result<Expr> {
    let (select, destination) = Destination::select(cx, &construct)?;
    let (items, clauses) = (Listed::all(cx, &construct)?, construct.clauses());
    let addressed: Vec<_> =
        clauses.items(ClauseKind::UseDevicePtr).chain(clauses.items(ClauseKind::UseDeviceAddr)).collect();
    if items.is_empty() && addressed.is_empty() {
        return Err(Error::new(
            construct.span(),
            "`target_data` needs a `map`, `use_device_ptr` or `use_device_addr` clause",
        ));
    }
    // The braces are now the expansion's, so that rustc does not call them unnecessary.
    let statements = construct.to_block().stmts;
    let mut body: Expr = parse_quote!({ #(#statements)* });
    for place in addressed {
        body = use_device_address(cx, &destination, place, body)?;
    }
    let region = enclose(cx, &destination, &items, body);
    Ok(parse_quote!({ #select #region }))
}

/// Keeps `items` mapped while `body` runs.
pub fn enclose(cx: &mut Context, destination: &Destination, items: &[Listed], body: Expr) -> Expr {
    let (Destination { variable, mapping }, entered) = (destination, cx.fresh("entered"));
    let (mut enter, mut leave) = (quote!(), quote!());
    for listed in items {
        let place = listed.settle(cx, &mut enter);
        enter.extend(pass(cx, destination, listed, &place, Need::Read, &quote!(#entered.map)));
        if listed.rule.from {
            leave.extend(pass(cx, destination, listed, &place, listed.need_to_return(), &quote!(#entered.copy_back)));
        }
    }
    let owed: Vec<_> = items.iter().filter(|listed| listed.rule.from).map(|listed| &listed.place).collect();
    let body = match owed.first() {
        Some(first) => {
            let (name, body) = (cx.describe(first), jumps::then(cx, body, &leave, &owed));
            parse_quote!({ #entered.owe(#name); #body })
        }
        None => body,
    };
    parse_quote!({
        #[allow(unused_mut)]
        let mut #entered = #mapping::Entered::new(#variable);
        #enter
        #body
    })
}

/// A statement that borrows `place`, which stands for the listed item, and calls `method` with it.
fn pass(
    cx: &mut Context,
    to: &Destination,
    listed: &Listed,
    place: &Place,
    need: Need,
    method: &TokenStream,
) -> TokenStream {
    let (bounds, place) = sections::resolve(cx, to, &listed.place, place);
    let (how, borrow) = (How::Mapper(listed.mapper.as_ref()), borrow(cx, &place, need));
    let item = item(cx, &listed.place, listed.rule, how, &borrow);
    listed.for_each_iteration(quote!({ #bounds #method(#item); }))
}

/// Makes the array in `place` stand for its copy on the device, throughout `body`.
fn use_device_address(cx: &mut Context, destination: &Destination, place: &Place, mut body: Expr) -> Result<Expr> {
    let (array, description) = (place.before_subscripts(), cx.describe(place));
    let section = sections::first_section(place).map(|(index, _)| index);
    if array != *place && section != Some(array.steps.len()) {
        return Err(Error::new(
            place.span(),
            format!("`{description}` is an element; name its array, or a section of it"),
        ));
    }
    let name = array.as_variable().filter(|name| cx.local(name).is_some()).cloned().unwrap_or_else(|| cx.alias(&array));
    if array.as_variable() != Some(&name) {
        crate::walk::outer_uses(cx, &mut body, |_, mut found, _| {
            if found.place.starts_with(&array) {
                found.replace_prefix(array.steps.len(), parse_quote!(#name));
            }
        });
    }
    let ((bounds, slice), variable) = (sections::resolve(cx, destination, place, place), &destination.variable);
    let memory = borrow(cx, &slice, Need::Return);
    let memory = quote_spanned!(at(place)=> #variable.device_slice(#description, #memory));
    // The `match` keeps the temporaries of the borrow.
    Ok(parse_quote!({
        #bounds
        match #memory {
            #[allow(unused_mut)]
            mut #name => #body,
        }
    }))
}
