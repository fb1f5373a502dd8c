//! The second step of a `target`: its body becomes a closure that takes each outer place as a parameter.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Result, parse_quote};

use super::borrow::{Holding, Need, borrow, is_exclusive};
use super::capture::{self, Capture, Role};
use super::defaultmap::Defaults;
use super::grid::Grid;
use super::listed::Rule;
use super::parameter::{self, Parameter};
use super::prepare::Sectioned;
use super::sections::{self, Sliced};
use super::{How, allocators, at, closures, data, item, macros, route, statics, swaps, uses};
use crate::context::{Context, shown_at};
use crate::expand::worksharing::exits;
use crate::syntax::{Construct, Place, Step};
use crate::walk::{self, Access, Definition};

pub fn expand(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    let grid = construct.mark::<Grid>().expect("the first step has run").clone();
    exits::refuse(cx, &mut construct.body, &construct.directive.name, |_| true)?;
    let defaults = Defaults::of(&construct)?;
    cx.peel(&mut construct, 1);
    let defined = construct.mark::<macros::Defined>().cloned().unwrap_or_default();
    let has_macros = defined.repeat_in(cx, &mut construct.body);
    let host = closures::redefine(cx, &mut construct.body)?;
    swaps::settle(cx, &mut construct.body);
    statics::borrow_iterated(cx, &mut construct.body);
    let mark = construct.mark::<uses::InFixedClosure>().copied();
    let usages = uses::collect_within(cx, &mut construct.body, mark);
    let (captures, enclosed) = capture::plan(cx, &construct, usages)?;

    let prologue = grid.prologue.clone();
    let mut launch = Launch { grid, defaults, host, items: quote!(()), parameters: quote!(()), prologue };
    launch.host.extend(allocators::check(cx, &construct));
    let inside = captures.iter().map(|capture| launch.add(cx, capture)).collect::<Result<Vec<_>>>()?;
    rewrite(cx, &mut construct, &captures, &inside);
    if has_macros {
        macros::reveal(cx, &mut construct.body);
    }

    let Launch { grid: Grid { destination, shape, key, .. }, host, items, parameters, prologue, .. } = launch;
    let (variable, mapping, route) = (&destination.variable, &destination.mapping, route());
    let (value, statements) = (cx.fresh("value"), construct.to_block().stmts);
    let call = quote_spanned! {shown_at(construct.span())=>
        #mapping::target(#variable, #shape, #key, #items, #route, move |#parameters| { #prologue #(#statements)* })
    };
    let launch = parse_quote!({ #host let #value = #call; #value });
    Ok(if enclosed.is_empty() { launch } else { data::enclose(cx, &destination, &enclosed, launch) })
}

/// Sends each use of a capture to what that is `inside` the region.
fn rewrite(cx: &mut Context, construct: &mut Construct, captures: &[Capture], inside: &[Inside]) {
    let site = cx.site(construct);
    let mut usages: Vec<_> = captures.iter().map(|capture| capture.usages.iter()).collect();
    walk::outer_uses(cx, &mut construct.body, |cx, mut found, scope| {
        let Some(index) = captures.iter().position(|capture| found.place.starts_with(&capture.place)) else { return };
        let (capture @ Capture { place, name, .. }, Some(usage)) = (&captures[index], usages[index].next()) else {
            return;
        };
        match &inside[index] {
            Inside::Whole(parameter) => parameter.rewrite(cx, capture, usage, found),
            Inside::Section(sliced) => sliced.rewrite(cx, capture, &site, found, scope),
            Inside::Private => found.replace_prefix(place.steps.len(), parse_quote!(#name)),
        }
    });
}

/// What a capture is in the region.
enum Inside {
    Whole(Parameter),
    Section(Sliced),
    Private,
}

/// The parts of a launch that depend on its captures.
struct Launch {
    grid: Grid,
    defaults: Defaults,
    /// Statements for the host.
    host: TokenStream,
    /// A list built as `(((), first), second)`, and the pattern that takes it apart in the region.
    items: TokenStream,
    parameters: TokenStream,
    /// Statements for the start of the region.
    prologue: TokenStream,
}

impl Launch {
    fn push(&mut self, place: &Place, item: &TokenStream, parameter: &TokenStream) {
        let (items, parameters) = (&self.items, &self.parameters);
        (self.items, self.parameters) =
            (quote_spanned!(at(place)=> (#items, #item)), quote!((#parameters, #parameter)));
    }

    fn add(&mut self, cx: &mut Context, capture: &Capture) -> Result<Inside> {
        let (place, name, need) = (&capture.place, &capture.name, capture.need);
        if matches!(capture.role, Role::Private) {
            self.add_private(cx, capture);
            return Ok(Inside::Private);
        }
        let is_copied = matches!(capture.role, Role::Firstprivate) && need > Need::Pass;
        if is_copied || need <= Need::Pass && capture.usages.iter().any(|usage| usage.access.is_write()) {
            self.host.extend(count_as_written(cx, capture));
        }
        let (sliced, slice) = self.slice(cx, capture).unzip();
        let part = slice.as_ref().unwrap_or(place);
        let item = self.item(cx, capture, part)?;
        let (item, inside, declarations) = match sliced {
            Some(sliced) => {
                let declaration = is_exclusive(cx, part, need).then(|| parameter::declare_writable(name));
                (item, Inside::Section(sliced), declaration.unwrap_or_default())
            }
            None => {
                let (parameter, declarations) = Parameter::new(cx, capture);
                (self.note_written_fields(cx, capture, item), Inside::Whole(parameter), declarations)
            }
        };
        self.prologue.extend(declarations);
        self.push(place, &item, &if capture.usages.is_empty() { quote!(_) } else { quote!(#name) });
        Ok(inside)
    }

    /// The runtime's `Item` for `part`, which is the capture or a slice of it.
    fn item(&self, cx: &Context, capture: &Capture, part: &Place) -> Result<TokenStream> {
        let (place, need) = (&capture.place, capture.need);
        let how = match &capture.role {
            _ if is_function(cx, capture) => {
                How::Function { is_reference: holding(cx, place) == Some(Holding::Shared) }
            }
            Role::Mapped(listed) => How::Mapper(listed.mapper.as_ref()),
            _ => How::Mapper(None),
        };
        let is_exempt =
            is_function(cx, capture) || place.as_variable().is_some_and(|it| self.grid.hoisted.contains(it));
        let item_for = |rule, borrow: &TokenStream| item(cx, place, rule, how, borrow);
        Ok(match &capture.role {
            Role::Implicit if !is_exempt => {
                self.defaults.apply(cx, capture, part, |it| item_for(Rule::implicit(), it))?
            }
            Role::Mapped(listed) if listed.rule.from && listed.rule.always => {
                item_for(listed.rule, &borrow(cx, part, need.max(Need::Return)))
            }
            Role::Mapped(listed) => item_for(listed.rule, &borrow(cx, part, need)),
            Role::Firstprivate if need > Need::Pass => {
                item_for(Rule::firstprivate(), &quote_spanned!(at(place)=> &mut ::core::clone::Clone::clone(&#place)))
            }
            Role::Firstprivate => item_for(Rule::firstprivate(), &borrow(cx, part, Need::Read)),
            Role::OnDevice => {
                let (variable, name) = (&self.grid.destination.variable, cx.describe(place));
                match borrow(cx, place, if need == Need::Pass { Need::Read } else { need }) {
                    memory if need > Need::Pass => quote_spanned!(at(place)=> #variable.on_device_mut(#name, #memory)),
                    memory => quote_spanned!(at(place)=> #variable.on_device(#name, #memory)),
                }
            }
            Role::Implicit | Role::Enclosed | Role::Private => item_for(Rule::implicit(), &borrow(cx, part, need)),
        })
    }

    /// Spares a struct the trip there and back if only its buffers are written.
    fn note_written_fields(&mut self, cx: &mut Context, capture: &Capture, item: TokenStream) -> TokenStream {
        let Some(fields) = capture.subscripted_fields() else { return item };
        let (mapping, route, variable) = (&self.grid.destination.mapping, route(), cx.fresh("fields"));
        let list =
            fields.iter().fold(quote!(()), |list, field| quote!(#mapping::AndField::new(#list, &#field, #route)));
        self.host.extend(quote!(let #variable = #list;));
        quote!(#item.written_through(#variable))
    }

    /// Arranges for the region to get a section of the capture, if a clause of this function names one.
    fn slice(&mut self, cx: &mut Context, capture: &Capture) -> Option<(Sliced, Place)> {
        let name = cx.describe(&capture.place);
        let may_be_in_part =
            cx.state::<Sectioned>().0.contains(&name) && sections::whole_uses(capture).next().is_none();
        let listed = match &capture.role {
            Role::Mapped(listed) if listed.place != capture.place => Some(&listed.place),
            Role::Implicit if may_be_in_part => None,
            _ => return None,
        };
        let (sliced, host, slice) = Sliced::new(cx, &self.grid.destination, capture, listed);
        let section = &sliced.section;
        self.host.extend(host);
        self.push(
            &capture.place,
            &item(cx, &section.clone().into(), Rule::firstprivate(), How::Mapper(None), &quote!(&#section)),
            &quote!(&#section),
        );
        self.prologue.extend(sliced.start.iter().map(|start| quote!(let #start: usize = #section.start();)));
        Some((sliced, slice))
    }

    /// Only the type of a `private` variable goes to the region.
    fn add_private(&mut self, cx: &mut Context, capture: &Capture) {
        let (runtime, ty, place, name) = (cx.runtime(), cx.fresh("type"), &capture.place, &capture.name);
        let binding = place.as_variable().and_then(|variable| cx.local(variable));
        if binding.is_some_and(|binding| matches!(binding.definition, Definition::Uninitialised)) {
            let written = count_as_written(cx, capture);
            // If only an inner construct's copies are assigned, the type falls back to `!`.
            let assign = quote! {
                #[allow(clippy::diverging_sub_expression)]
                let () = #name = #ty.value();
                let _ = &#name;
            };
            self.host.extend(
                quote!(let #ty = #runtime::data::TypeOf::UNKNOWN; if false { #assign #written ::core::unreachable!() }),
            );
            self.prologue
                .extend(quote!(#[allow(unused_mut)] let mut #name; if false { #assign ::core::unreachable!() }));
        } else {
            self.host.extend([quote!(let #ty = #runtime::data::TypeOf::of(&#place);), count_as_written(cx, capture)]);
            self.prologue.extend(quote_spanned! {at(place)=>
                #[allow(unused_mut, unused_assignments, unused_variables)]
                let mut #name = #ty.default_value();
            });
        }
    }
}

/// Spares the user a warning about a `mut` that the serial program needs.
fn count_as_written(cx: &Context, capture: &Capture) -> TokenStream {
    let place = &capture.place;
    let is_mutable = place.name().and_then(|name| cx.local(name)).is_some_and(|binding| binding.mutable);
    let is_written = capture.usages.iter().any(|it| it.access.is_write() || matches!(it.access, Access::Method(_)));
    if is_mutable && is_written && !place.steps.contains(&Step::Deref) {
        quote!(let _ = &mut #place;)
    } else {
        quote!()
    }
}

fn holding(cx: &Context, place: &Place) -> Option<Holding> {
    Some(Holding::of(cx.local(place.as_variable()?)?))
}

fn is_function(cx: &Context, capture: &Capture) -> bool {
    let binding = capture.place.as_variable().and_then(|variable| cx.local(variable));
    capture.usages.iter().any(|usage| usage.access == Access::Call && usage.place == capture.place)
        || binding.is_some_and(|binding| closures::is_function(cx, binding))
}
