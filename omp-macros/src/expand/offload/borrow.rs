//! Borrows a place for a directive: by `&mut` if it may have to change, as far as its binding allows.
//!
//! A wrong guess here costs a needless copy or a compile error. The runtime copies back only through `&mut`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Type};

use super::{at, respan};
use crate::analysis::bindings::is_mutable_reference;
use crate::context::Context;
use crate::syntax::{Place, Step};
use crate::walk::{Binding, Definition};

/// What a directive needs of a place, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Read,
    /// It is passed on by value, which writes through it if it is a `&mut`.
    Pass,
    /// A method or a macro may write it.
    MayWrite,
    /// It comes back if it can.
    Return,
    Write,
}

/// What the syntax shows that a variable holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    Value,
    Shared,
    Exclusive,
    Unknown,
}

impl Holding {
    pub fn of(binding: &Binding) -> Self {
        let reference = |is_mutable| if is_mutable { Self::Exclusive } else { Self::Shared };
        let mut ty = binding.ty.as_ref();
        while let Some(Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. })) = ty {
            ty = Some(elem);
        }
        match (ty, &binding.definition) {
            (Some(Type::Reference(ty)), _) => reference(ty.mutability.is_some()),
            (Some(Type::Infer(_)) | None, Definition::Let(value)) => match &**value {
                Expr::Reference(value) => reference(value.mutability.is_some()),
                Expr::MethodCall(_) if is_mutable_reference(binding) => Self::Exclusive,
                Expr::Lit(_) | Expr::Array(_) | Expr::Repeat(_) | Expr::Struct(_) | Expr::Range(_) => Self::Value,
                Expr::Binary(_) | Expr::Cast(_) | Expr::Closure(_) => Self::Value,
                Expr::Macro(value) if value.mac.path.is_ident("vec") => Self::Value,
                _ => Self::Unknown,
            },
            (Some(Type::Infer(_)) | None, _) => Self::Unknown,
            (Some(_), _) => Self::Value,
        }
    }
}

/// Whether the declaration shows an array, a slice or a `Vec`, or a reference to one.
pub fn is_array(binding: &Binding) -> bool {
    fn is_array_type(ty: &Type) -> bool {
        match ty {
            Type::Reference(syn::TypeReference { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => {
                is_array_type(elem)
            }
            Type::Path(it) => it.path.segments.last().is_some_and(|last| last.ident == "Vec"),
            _ => matches!(ty, Type::Array(_) | Type::Slice(_)),
        }
    }
    match (&binding.ty, &binding.definition) {
        (Some(ty), _) => is_array_type(ty),
        (None, Definition::Let(value)) => match &**value {
            Expr::Macro(value) => value.mac.path.is_ident("vec"),
            Expr::MethodCall(call) => call.method == "collect" || call.method == "to_vec",
            value => matches!(value, Expr::Array(_) | Expr::Repeat(_)),
        },
        (None, _) => false,
    }
}

/// How a place is borrowed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Shared,
    Exclusive,
    /// By `&mut`, or through the `&mut` that it holds.
    Reborrow,
    /// Through the `&mut` that it holds, or else by `&`.
    ReborrowIfExclusive,
}

fn choose(cx: &Context, place: &Place, need: Need) -> Kind {
    // A static is as good as a `mut` variable.
    let binding = place.name().and_then(|name| cx.local(name));
    let (is_mutable, holding) = binding.map_or((true, Holding::Value), |it| (it.mutable, Holding::of(it)));
    let is_part = !place.steps.is_empty();
    let is_subscripted = place.steps.iter().any(|step| matches!(step, Step::Index(_)));
    let has_field = place.steps.iter().any(|step| matches!(step, Step::Field(_)));
    let is_immutable = match holding {
        Holding::Shared => is_part || !is_mutable,
        Holding::Value => !is_mutable && !has_field,
        Holding::Exclusive | Holding::Unknown => false,
    };
    match need {
        Need::Read => Kind::Shared,
        _ if is_immutable && need != Need::Write => Kind::Shared,
        Need::Pass if is_subscripted && holding == Holding::Exclusive && !has_field => Kind::Exclusive,
        Need::Pass if is_subscripted || holding == Holding::Value && !has_field => Kind::Shared,
        Need::Pass => Kind::ReborrowIfExclusive,
        _ if is_mutable || is_part && holding == Holding::Exclusive => Kind::Exclusive,
        Need::MayWrite if is_subscripted => Kind::Shared,
        _ if is_subscripted => Kind::Exclusive,
        Need::Write => Kind::Reborrow,
        Need::Return if is_part && holding == Holding::Unknown => Kind::Reborrow,
        Need::MayWrite | Need::Return => Kind::ReborrowIfExclusive,
    }
}

/// Whether [`borrow`] may give a `&mut`.
pub fn may_be_exclusive(cx: &Context, place: &Place, need: Need) -> bool {
    choose(cx, place, need) != Kind::Shared
}

/// Whether [`borrow`] surely gives a `&mut`.
pub fn is_exclusive(cx: &Context, place: &Place, need: Need) -> bool {
    let is_reference = place.as_variable().and_then(|name| cx.local(name)).is_some_and(|it| is_mutable_reference(it));
    match choose(cx, place, need) {
        Kind::Shared => false,
        Kind::Exclusive | Kind::Reborrow => true,
        Kind::ReborrowIfExclusive => is_reference,
    }
}

/// A reference to the type of `place`. It may use temporaries, so it lasts only for its statement.
pub fn borrow(cx: &Context, place: &Place, need: Need) -> TokenStream {
    let runtime = respan(cx.runtime().into_token_stream(), at(place));
    let is_static = place.steps.is_empty() && place.name().is_none_or(|name| cx.local(name).is_none());
    let reborrow = |method| {
        let type_of = quote_spanned!(at(place)=> #runtime::data::TypeOf::of(&#place));
        quote_spanned!(at(place)=> #runtime::mapping::Reborrow::hold(#type_of, &mut #place.#method()))
    };
    match choose(cx, place, need) {
        Kind::Shared if is_static => quote_spanned!(at(place)=> #runtime::global::Mention(&#place).place()),
        Kind::Exclusive if is_static => quote_spanned!(at(place)=> &mut *#place),
        Kind::Shared => quote_spanned!(at(place)=> &#place),
        Kind::Exclusive => quote_spanned!(at(place)=> &mut #place),
        Kind::Reborrow => reborrow(quote_spanned!(at(place)=> __omp_reborrow_mut)),
        Kind::ReborrowIfExclusive => reborrow(quote_spanned!(at(place)=> __omp_reborrow)),
    }
}
