//! The device constructs: `target`, the data directives, and the declarations that go with them.
//!
//! `prepare` first takes out what other constructs can do. A `target` then expands in two steps. `grid` evaluates its
//! clauses on the host, and `region` turns what remains into a closure that captures nothing: each outer place that the
//! body `uses` is borrowed as a list item, and comes back in as a parameter of the same name.

mod allocators;
mod borrow;
mod capture;
mod closures;
mod data;
pub mod declare;
mod defaultmap;
pub mod derive;
mod grid;
mod header;
mod hoisted;
mod jumps;
mod league;
mod listed;
mod macros;
pub mod mapper;
mod parameter;
mod parts;
mod prepare;
mod region;
mod sections;
mod statics;
mod swaps;
mod update;
mod uses;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Expr, Ident, Path, Result, parse_quote};

pub use prepare::prepare;

use crate::context::Context;
use crate::expand::sharing::at;
use crate::syntax::{ClauseKind, Construct, Kind, Place};

/// Expands a construct whose first leaf is `target` or a data directive.
pub fn expand(cx: &mut Context, construct: Construct) -> Result<Expr> {
    if let Some(outer) = construct.enclosing.iter().find(|outer| outer.has(Kind::Target)) {
        let message =
            format!("`{}` cannot be inside `{}`; move it to the host's code", construct.directive.name, outer.name);
        return Err(Error::new(construct.span(), message));
    }
    if is_in_team(&construct) {
        // Whatever a team's threads may write, their construct has bound anew.
        cx.outside.freeze_outside_closure();
    }
    match construct.kind() {
        Kind::Target if construct.mark::<grid::Grid>().is_some() => region::expand(cx, construct),
        Kind::Target => grid::expand(cx, construct),
        Kind::TargetData => data::region(cx, construct),
        Kind::TargetUpdate => update::expand(cx, &construct),
        _ => data::enter_or_exit(cx, &construct),
    }
}

/// Whether several threads of the host may run the construct.
fn is_in_team(construct: &Construct) -> bool {
    construct.enclosing_kinds().any(|kind| matches!(kind, Kind::Parallel | Kind::For | Kind::Teams | Kind::Taskloop))
}

/// The variable that says where a directive acts.
#[derive(Clone)]
struct Destination {
    variable: Ident,
    /// The runtime's module for mapping.
    mapping: Path,
}

impl Destination {
    /// The statement that applies `if` and `device`, and the variable that it declares.
    fn select(cx: &mut Context, construct: &Construct) -> Result<(TokenStream, Self)> {
        let (runtime, clauses) = (cx.runtime(), construct.leaf(construct.kind()));
        let (site, variable) = (cx.site(construct), cx.fresh("destination"));
        let condition = clauses.value(ClauseKind::If).cloned().unwrap_or_else(|| parse_quote!(true));
        let number = match clauses.get(ClauseKind::Device) {
            Some(device) if device.has_word("ancestor") => {
                let message = "a device cannot offload back to the host; end the region, and do this work after it";
                return Err(Error::new(device.span, message));
            }
            Some(device) => option(device.value().map(|it| quote!(#runtime::mapping::device_number(#site, #it)))),
            None => option(None::<Expr>),
        };
        let select = if construct.kind() == Kind::Target { quote!(select) } else { quote!(select_for_data) };
        let mapping: Path = parse_quote!(#runtime::mapping);
        let statement = quote! {
            #[allow(unused_imports)]
            use #mapping::{ReborrowAny as _, ReborrowMut as _};
            let #variable = #mapping::Destination::#select(#site, #condition, #number);
        };
        Ok((statement, Self { variable, mapping }))
    }
}

/// The argument from which rustc infers how a type is put together. See the runtime's `mapping::map`.
fn route() -> TokenStream {
    /// Enough for six containers behind two references.
    const DEPTH: usize = 10;
    (0..DEPTH).fold(quote!(()), |rest, _| quote!((0, #rest)))
}

fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), |value| quote!(::core::option::Option::Some(#value)))
}

/// How a value crosses to a device.
#[derive(Clone, Copy)]
enum How<'a> {
    /// As mapped data, by a named mapper or else by its type's own.
    Mapper(Option<&'a Path>),
    /// As a function, which has no bytes. The variable may be a reference to one.
    Function { is_reference: bool },
}

/// The runtime's `Item` for a borrow of `place`.
fn item(cx: &Context, place: &Place, rule: listed::Rule, how: How<'_>, borrow: &TokenStream) -> TokenStream {
    let (runtime, name) = (cx.runtime(), cx.describe(place));
    let (how, route) = match how {
        How::Mapper(None) => (quote!(By<()>), route()),
        How::Mapper(Some(mapper)) => (quote!(By<#mapper>), route()),
        How::Function { is_reference: false } => (quote!(Stateless), quote!((0u16, (0u8, ())))),
        How::Function { is_reference: true } => (quote!(Stateless), quote!((0u16, (0u16, (0u8, ()))))),
    };
    let (rule, is_variable) = (rule.tokens(&runtime), place.as_variable().is_some_and(|it| cx.local(it).is_some()));
    let label = quote!(#runtime::mapping::Label { name: #name, rule: #rule, is_variable: #is_variable });
    let runtime = respan(quote!(#runtime), at(place));
    quote_spanned! {at(place)=>
        #runtime::mapping::Item::new(#label, #borrow, #route, ::core::marker::PhantomData::<#runtime::mapping::#how>)
    }
}

fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let move_to_span = |mut token: proc_macro2::TokenTree| {
        token.set_span(span);
        token
    };
    tokens.into_iter().map(move_to_span).collect()
}
