//! How the body of a region names a capture, which comes in as a reference to the outer place.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, parse_quote, parse_quote_spanned};

use super::at;
use super::borrow::{self, Holding, Need, is_exclusive};
use super::capture::{Capture, Role};
use super::uses::Usage;
use crate::analysis::rights::refusals;
use crate::context::Context;
use crate::expand::sharing::checks;
use crate::walk::{Access, Binding, Definition, Use};

/// A capture that is not a section, inside the region.
pub struct Parameter {
    form: Form,
    /// Stands for the capture where a call must not write it, so that the error names it and the fix.
    probe: Option<Ident>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// It stays a reference to the place, which each use follows.
    Pointer,
    /// The variable is a reference that cannot change, so the region reborrows it and leaves its uses alone.
    Reborrowed,
    /// A loop consumes the variable, which may be a range or any kind of reference.
    Consumed,
}

fn binding<'a>(cx: &'a Context, capture: &Capture) -> Option<&'a Binding> {
    cx.local(capture.place.as_variable()?).map(|binding| &**binding)
}

impl Form {
    fn of(cx: &Context, capture: &Capture) -> Self {
        let is_mapped = matches!(capture.role, Role::Implicit | Role::Mapped(_) | Role::Enclosed);
        let Some(binding) = binding(cx, capture).filter(|it| is_mapped && !it.mutable) else { return Self::Pointer };
        let iterates = |usage: &Usage| usage.access == Access::Iterate && usage.place == capture.place;
        match Holding::of(binding) {
            Holding::Shared | Holding::Exclusive => Self::Reborrowed,
            Holding::Unknown if matches!(binding.definition, Definition::Uninitialised) => Self::Pointer,
            Holding::Unknown if capture.need == Need::Write => Self::Reborrowed,
            Holding::Unknown if capture.usages.iter().any(iterates) => Self::Consumed,
            Holding::Unknown | Holding::Value => Self::Pointer,
        }
    }
}

/// Shows the inner constructs, which go by declarations, that a method or a macro may write through `name`.
pub fn declare_writable(name: &Ident) -> TokenStream {
    quote!(#[allow(unused_variables)] let #name: &mut _ = #name;)
}

impl Parameter {
    /// The parameter, and the declarations for the start of the region.
    pub fn new(cx: &mut Context, capture: &Capture) -> (Self, TokenStream) {
        let (runtime, Capture { place, name, need, .. }, form) = (cx.runtime(), capture, Form::of(cx, capture));
        let is_writable = match capture.role {
            Role::Firstprivate => *need > Need::Pass,
            _ => is_exclusive(cx, place, *need),
        };
        let mut declarations = match (form, is_writable) {
            _ if capture.usages.is_empty() => quote!(),
            (Form::Consumed, _) => quote!(let #name = #runtime::mapping::Iterable::own(#name);),
            (Form::Reborrowed, true) => quote!(#[allow(unused_variables)] let #name = &mut **#name;),
            (Form::Reborrowed, false) => quote!(#[allow(unused_variables)] let #name = &**#name;),
            (Form::Pointer, true) => declare_writable(name),
            (Form::Pointer, false) => quote!(),
        };
        let may_probe = *need == Need::Read && is_exclusive(cx, place, Need::MayWrite);
        let probe = capture.usages.iter().find(|usage| may_probe && usage.is_doubtful).map(|call| {
            let (text, probe) = (cx.describe(&call.place), cx.alias(place));
            let advice = refusals::advice(&text, &call.access, true);
            let message = format!("`{text}` is shared, and several threads would write it by this call; {advice}");
            let (mode, check) = checks::reading_mode(cx, &call.place, &message);
            declarations.extend(quote!(#check let #probe = #runtime::sharing::Probe::of(#name, #mode);));
            probe
        });
        (Self { form, probe }, declarations)
    }

    /// Sends `found`, which is this `usage` of the capture, through the parameter.
    pub fn rewrite(&self, cx: &Context, capture: &Capture, usage: &Usage, mut found: Use<'_>) {
        let (span, shown) = (found.name.span(), at(&found.place));
        let here = |name: &Ident| {
            let mut name = name.clone();
            name.set_span(name.span().located_at(span));
            name
        };
        let (name, is_whole, binding) = (here(&capture.name), found.place == capture.place, binding(cx, capture));
        let is_array = is_whole && binding.is_some_and(borrow::is_array);
        let replacement: Expr = match (&found.access, self.probe.as_ref().filter(|_| usage.is_doubtful).map(here)) {
            // The macro may ask for an identifier, and a reference to an array takes the same subscripts.
            (Access::MacroArgument(_), _) if is_array || is_whole && self.form != Form::Pointer => parse_quote!(#name),
            (_, Some(probe)) => parse_quote_spanned!(shown=> **#probe),
            _ if self.form != Form::Pointer => parse_quote!(#name),
            // A loop consumes what it runs over, and the region has only a borrow.
            (Access::Iterate, _) if is_whole && binding.map(Holding::of) == Some(Holding::Exclusive) => {
                parse_quote_spanned!(span=> &mut **#name)
            }
            (Access::Iterate, _) if is_whole => parse_quote_spanned!(shown=> ::core::clone::Clone::clone(&*#name)),
            _ => parse_quote_spanned!(shown=> *#name),
        };
        found.replace_prefix(capture.place.steps.len(), replacement);
    }
}
