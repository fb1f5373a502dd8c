//! The sections that a region maps inside a host's parallel construct.
//!
//! That construct expands first, and gives each iteration a window that it infers from the subscripts. So the section
//! is borrowed before it looks, and all it sees of the array is `a[lo..hi]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, parse_quote};

use super::borrow::{Need, borrow};
use super::capture::{Capture, Role};
use super::listed::Section;
use super::sections::Sliced;
use super::{Destination, uses};
use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, ConstructId, Kind, Map, MapType, Place, Step};
use crate::walk::{self, Access};

/// Borrows each mapped section of the `target` for which `marker` stands. Gives the statements that must come before.
pub fn borrow_sections(cx: &mut Context, marker: &mut Expr) -> TokenStream {
    let Some(id) = ConstructId::of(marker) else { return quote!() };
    let Some(target) = cx.construct(id).cloned() else { return quote!() };
    let maps = target.clauses().peek().filter(|clause| clause.kind == ClauseKind::Map && clause.iterators.is_empty());
    let items: Vec<_> = maps.flat_map(|clause| &clause.items).collect();
    let (site, runtime) = (cx.site(&target), cx.runtime());
    let host = Destination { variable: cx.fresh("host"), mapping: parse_quote!(#runtime::mapping) };
    let (mut statements, mut bounds) = (quote!(), Clause::new(ClauseKind::Firstprivate, target.span()));

    for &item in &items {
        let array = item.before_subscripts();
        let is_section = matches!(&item.steps[array.steps.len()..], [step] if Section::of(step).is_some_and(|it| it.stride.is_none()));
        let is_alone = items.iter().all(|other| *other == item || !other.nests_with(&array));
        let mut usages = uses::collect(cx, marker);
        usages.retain(|usage| usage.place.nests_with(&array));
        if !is_section || !is_alone || usages.is_empty() || !usages.iter().all(|usage| usage.place.starts_with(&array))
        {
            continue;
        }
        let capture = Capture { name: cx.alias(&array), place: array, role: Role::Implicit, usages };
        let (sliced, setup, _) = Sliced::new(cx, &host, &capture, Some(item));
        let always_returns = |map: Map<'_>| map.place == item && map.always && map.map_type != Some(MapType::To);
        let need =
            if target.clauses().maps().any(always_returns) { Need::Return } else { Need::Read }.max(capture.need());
        let (name, part, section, start) =
            (&capture.name, borrow(cx, item, need), &sliced.section, sliced.start.iter());
        statements.extend(quote!(#setup #(let #start = #section.start();)* let #name = #part;));
        bounds.items.extend(sliced.start.iter().chain([section]).cloned().map(Place::from));
        walk::outer_uses(cx, marker, |cx, found, scope| match found.access {
            _ if !found.place.starts_with(&capture.place) => {}
            Access::Listed(ClauseKind::Map) => *found.expr = Place::from(name.clone()).then(Step::Deref).to_expr(),
            _ => sliced.rewrite(cx, &capture, &site, found, scope),
        });
    }
    let (Some(target), false) = (cx.construct_mut(id), statements.is_empty()) else { return quote!() };
    bounds.leaves.push(Kind::Target);
    target.directive.written.push(bounds);
    let Destination { variable, mapping } = host;
    quote!(let #variable = #mapping::Destination::select(#site, false, ::core::option::Option::None); #statements)
}
