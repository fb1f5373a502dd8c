//! The parts of arrays that a region maps inside a host's parallel construct.
//!
//! That construct expands first, and gives each iteration a window that it infers from the subscripts. So the section
//! is borrowed before it looks, and all it sees of the array is `a[lo..hi]`. So is the element in `rows[d][i]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, parse_quote};

use super::Destination;
use super::borrow::{Need, borrow};
use super::capture::{Capture, Role};
use super::listed::is_contiguous_section;
use super::sections::Sliced;
use super::uses::{self, Usage};
use crate::analysis::bindings::mentions;
use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, ConstructId, Kind, Map, MapType, Place, Step};
use crate::walk::{self, Access, FrameKind};

/// Borrows the parts that the `target` for which `marker` stands takes. Gives the statements that must come before.
pub fn borrow_all(cx: &mut Context, marker: &mut Expr) -> TokenStream {
    inherit_sections(cx, marker);
    [borrow_sections(cx, marker), borrow_elements(cx, marker)].into_iter().collect()
}

/// Lists the section that a `target_data` in the same iteration maps, of each array that no clause of the region names.
fn inherit_sections(cx: &mut Context, marker: &Expr) {
    let Some((id, mut target)) = ConstructId::of(marker).and_then(|id| Some((id, cx.take(id)?))) else { return };
    let usages = uses::collect(cx, &mut target.body);
    let around = target.enclosing.iter().rev().take_while(|directive| directive.has(Kind::TargetData));
    let maps =
        around.flat_map(|it| it.clauses().peek()).filter(|it| it.kind == ClauseKind::Map && it.iterators.is_empty());
    let mut inherited = Clause::new(ClauseKind::Map, target.span());
    for section in maps.flat_map(|clause| &clause.items).filter(|item| is_contiguous_section(item)) {
        let array = section.before_subscripts();
        let mut listed = target.clauses().peek().flat_map(|clause| &clause.items).chain(&inherited.items);
        let is_written = usages.iter().any(|it| it.need > Some(Need::Pass) && it.place.starts_with(&array));
        if is_written && !listed.any(|item| item.nests_with(&array)) {
            inherited.items.push(section.clone());
        }
    }
    inherited.leaves.push(Kind::Target);
    target.directive.written.extend((!inherited.items.is_empty()).then_some(inherited));
    cx.put_back(id, target);
}

/// Borrows the one element that the region uses of each array of which the iteration around it owns only a part.
fn borrow_elements(cx: &mut Context, marker: &mut Expr) -> TokenStream {
    let (mut statements, mut seen) = (quote!(), Vec::new());
    let usages = uses::collect(cx, marker);
    for usage in usages.iter().filter(|usage| usage.need >= Some(Need::MayWrite)) {
        let array = usage.place.before_subscripts();
        if array == usage.place || seen.contains(&array) || !is_divided(cx, &array) {
            continue;
        }
        seen.push(array.clone());
        let element = usage.place.prefix(array.steps.len() + 1);
        let mut related = usages.iter().filter(|other| other.place.nests_with(&array));
        if !related.all(|other| other.place.starts_with(&element)) || !is_fixed(cx, marker, &element, &usages) {
            let name = cx.describe(&array);
            let message = format!(
                "each iteration around this region would map all of `{name}`, and write it back over the others' work; \
                 name the part that it owns, as in `map(tofrom: {name}[lo..hi])`"
            );
            if usage.need == Some(Need::Write) {
                cx.error(usage.place.span(), message);
                // Without the region, the loop around it has nothing more to report.
                *marker = parse_quote!({});
                return quote!();
            }
            continue;
        }
        let (name, part) = (cx.alias(&element), borrow(cx, &element, usage.need.unwrap_or(Need::Read)));
        statements.extend(quote!(let #name = #part;));
        walk::outer_uses(cx, marker, |_, mut found, _| {
            if found.place.starts_with(&element) {
                found.replace_prefix(element.steps.len(), parse_quote!(*#name));
            }
        });
    }
    statements
}

/// Whether the array comes from outside a shared loop that is the innermost construct around the region.
fn is_divided(cx: &Context, array: &Place) -> bool {
    let mut frames = cx.outside.frames.iter().enumerate().rev();
    let innermost = frames.find_map(|(depth, frame)| match &frame.kind {
        FrameKind::Construct(_, directive) if !directive.has(Kind::TargetData) => Some((depth, directive)),
        _ => None,
    });
    let binding = array.name().and_then(|name| cx.local(name));
    innermost.zip(binding).is_some_and(|((depth, directive), binding)| {
        let is_private =
            |clause: &Clause| clause.kind != ClauseKind::Disjoint && clause.items.iter().any(|it| it.nests_with(array));
        [Kind::For, Kind::Taskloop].into_iter().any(|kind| directive.has(kind))
            && binding.depth <= depth
            && !directive.clauses().peek().any(is_private)
    })
}

/// Whether the last subscript of `element` has one value throughout the region, which makes the `usages`.
fn is_fixed(cx: &mut Context, marker: &mut Expr, element: &Place, usages: &[Usage]) -> bool {
    let Some(Step::Index(subscript)) = element.steps.last() else { return false };
    let mut is_fixed = usages.iter().all(|usage| {
        usage.need <= Some(Need::Pass) || usage.place.name().is_none_or(|name| !mentions(subscript, name))
    });
    walk::outer_uses(cx, marker, |_, found, scope| {
        let is_declared_inside = scope.bindings.iter().any(|binding| mentions(subscript, &binding.name));
        is_fixed &= !(found.place.starts_with(element) && is_declared_inside);
    });
    is_fixed
}

fn borrow_sections(cx: &mut Context, marker: &mut Expr) -> TokenStream {
    let Some(id) = ConstructId::of(marker) else { return quote!() };
    let Some(target) = cx.construct(id).cloned() else { return quote!() };
    let maps = target.clauses().peek().filter(|clause| clause.kind == ClauseKind::Map && clause.iterators.is_empty());
    let items: Vec<_> = maps.flat_map(|clause| &clause.items).collect();
    let (site, runtime) = (cx.site(&target), cx.runtime());
    let host = Destination { variable: cx.fresh("host"), mapping: parse_quote!(#runtime::mapping) };
    let (mut statements, mut bounds) = (quote!(), Clause::new(ClauseKind::Firstprivate, target.span()));

    for &item in &items {
        let array = item.before_subscripts();
        let is_section = is_contiguous_section(item);
        let is_alone = items.iter().all(|other| *other == item || !other.nests_with(&array));
        let mut usages = uses::collect(cx, marker);
        usages.retain(|usage| usage.place.nests_with(&array));
        if !is_section || !is_alone || usages.is_empty() || !usages.iter().all(|usage| usage.place.starts_with(&array))
        {
            continue;
        }
        let name = cx.alias(&array);
        let capture = Capture::new(cx, array, name, Role::Implicit, usages);
        let (sliced, setup, _) = Sliced::new(cx, &host, &capture, Some(item));
        let always_returns = |map: Map<'_>| map.place == item && map.always && map.map_type != Some(MapType::To);
        let need =
            if target.clauses().maps().any(always_returns) { Need::Return } else { Need::Read }.max(capture.need);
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
