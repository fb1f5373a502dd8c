//! How the body of a region names a capture, which comes in as a reference to the outer place.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, parse_quote, parse_quote_spanned};

use super::at;
use super::borrow::{self, Holding, Need, is_exclusive};
use super::capture::{Capture, Role};
use super::uses::Usage;
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::{Access, Binding, Definition, Use};

fn binding<'a>(cx: &'a Context, capture: &Capture) -> Option<&'a Binding> {
    cx.local(capture.place.as_variable()?).map(|binding| &**binding)
}

/// Whether the variable is a reference that cannot change. The region then reborrows it, and leaves its uses alone.
fn is_reborrowed(cx: &Context, capture: &Capture) -> bool {
    let is_reference = |binding: &Binding| match Holding::of(binding) {
        Holding::Shared | Holding::Exclusive => true,
        Holding::Unknown => capture.need() == Need::Write && !matches!(binding.definition, Definition::Uninitialised),
        Holding::Value => false,
    };
    matches!(capture.role, Role::Implicit | Role::Mapped(_) | Role::Enclosed)
        && binding(cx, capture).is_some_and(|binding| !binding.mutable && is_reference(binding))
}

/// Whether a loop consumes the variable, which may be a range or any kind of reference.
fn is_consumed(cx: &Context, capture: &Capture) -> bool {
    let is_unknown = |binding: &Binding| !binding.mutable && Holding::of(binding) == Holding::Unknown;
    let iterates = |usage: &Usage| usage.access == Access::Iterate && usage.place == capture.place;
    matches!(capture.role, Role::Implicit | Role::Mapped(_))
        && capture.need() < Need::Write
        && binding(cx, capture).is_some_and(is_unknown)
        && capture.usages.iter().any(iterates)
}

/// The declaration that starts the region, where `part` of the capture was borrowed.
///
/// The inner constructs go by declarations to tell whether a method or a macro may write.
pub fn declare(cx: &Context, capture: &Capture, part: &Place) -> TokenStream {
    let (name, need) = (&capture.name, capture.need());
    let is_writable =
        if matches!(capture.role, Role::Firstprivate) { need > Need::Pass } else { is_exclusive(cx, part, need) };
    // With `mut` on a shared borrow, all that they can do is to explain why a write is refused.
    let is_doubtful = capture.usages.iter().any(|usage| usage.is_doubtful) && is_exclusive(cx, part, Need::MayWrite);
    let mutability = is_doubtful.then(|| quote!(mut));
    let declaration = match (*part == capture.place && is_reborrowed(cx, capture), is_writable) {
        _ if capture.usages.is_empty() => return quote!(),
        (false, _) if *part == capture.place && is_consumed(cx, capture) => {
            let runtime = cx.runtime();
            quote!(let #name = #runtime::mapping::Iterable::own(#name);)
        }
        (true, true) => quote!(let #name = &mut **#name;),
        (true, false) => quote!(let #mutability #name = &**#name;),
        (false, true) => quote!(let #name: &mut _ = #name;),
        (false, false) if is_doubtful => quote!(let mut #name = #name;),
        (false, false) => return quote!(),
    };
    quote!(#[allow(unused_mut, unused_variables)] #declaration)
}

/// Sends a use of a capture that is not a section through its parameter.
pub fn rewrite(cx: &Context, capture: &Capture, mut found: Use<'_>) {
    let (span, mut name): (_, Ident) = (found.name.span(), capture.name.clone());
    name.set_span(name.span().located_at(span));
    let (is_whole, binding) = (found.place == capture.place, binding(cx, capture));
    let replacement = match found.access {
        _ if matches!(capture.role, Role::Private) || is_reborrowed(cx, capture) || is_consumed(cx, capture) => {
            parse_quote!(#name)
        }
        // A loop consumes what it runs over, and the region has only a borrow.
        Access::Iterate if is_whole && binding.map(Holding::of) == Some(Holding::Exclusive) => {
            parse_quote_spanned!(span=> &mut **#name)
        }
        Access::Iterate if is_whole => parse_quote_spanned!(at(&found.place)=> ::core::clone::Clone::clone(&*#name)),
        // The macro may ask for an identifier, and a reference to an array takes the same subscripts.
        Access::MacroArgument(_) if is_whole && binding.is_some_and(borrow::is_array) => parse_quote!(#name),
        _ => parse_quote_spanned!(at(&found.place)=> *#name),
    };
    found.replace_prefix(capture.place.steps.len(), replacement);
}
