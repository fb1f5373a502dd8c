//! Questions that only rustc can answer, put so that a wrong answer names the variable and the fix.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Ident};

use super::at;
use crate::analysis::bindings::NUMBERS;
use crate::analysis::rights::Grant;
use crate::analysis::rights::refusals;
use crate::analysis::uses::{Level, Role, Usage};
use crate::analysis::{macro_writes, rights};
use crate::context::Context;
use crate::expand::sealed::seal_statements;
use crate::syntax::{Place, Step};
use crate::walk::{Access, Definition};

/// A block that compiles only if the type of `value` has the trait that `impls` implement.
fn require(cx: &mut Context, place: &Place, message: &str, impls: &TokenStream, value: &TokenStream) -> TokenStream {
    let message = message.replace('{', "{{").replace('}', "}}").replace("{{Self}}", "{Self}");
    let call = quote_spanned!(at(place)=> __omp_check(#value));
    let items = quote! {
        #[diagnostic::on_unimplemented(message = #message, label = "used here")]
        trait Allowed {}
        #impls
        #[inline(always)]
        fn __omp_check<T: Allowed + ?::core::marker::Sized>(_: &T) {}
    };
    let items = seal_statements(cx, items);
    quote!({ #items #call; })
}

fn with_bound(cx: &mut Context, place: &Place, message: &str, bound: &TokenStream) -> TokenStream {
    let impls = quote! {
        #[diagnostic::do_not_recommend]
        impl<T: ::core::marker::#bound + ?::core::marker::Sized> Allowed for T {}
    };
    require(cx, place, message, &impls, &quote_spanned!(at(place)=> &#place))
}

/// Whether the declaration shows nothing but numbers, arrays and references, which spares the build a check.
pub(super) fn is_plain_data(cx: &Context, place: &Place) -> bool {
    let is_plain = |word: &str| NUMBERS.contains(&word) || ["mut", "Vec", "vec", "len"].contains(&word);
    let Some(binding) = place.name().and_then(|name| cx.local(name)) else { return true };
    let text = match (&binding.ty, &binding.definition) {
        (Some(ty), _) => ty.to_token_stream().to_string(),
        (None, Definition::Let(value)) => match &**value {
            Expr::Lit(_) => return true,
            Expr::MethodCall(call) => call.method.to_string(),
            Expr::Macro(it) => it.mac.tokens.to_string().split(';').next().unwrap_or("_").to_owned(),
            _ => return false,
        },
        (None, Definition::For { iterable, .. }) => return matches!(**iterable, Expr::Range(_)),
        _ => return false,
    };
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    !text.contains('*') && words.all(|word| word.starts_with(char::is_numeric) || is_plain(word))
}

/// Checks that what `uses` read is `Sync`.
pub fn shared_by_threads(cx: &mut Context, uses: &[&Usage]) -> TokenStream {
    let mut places = rights::outermost_places(uses.iter().copied().filter(|it| it.is_real() && !it.is_unsafe));
    places.retain(|place| !is_plain_data(cx, place));
    places.iter().map(|place| shared(cx, place)).collect()
}

/// Checks that `place` is `Sync`.
pub fn shared(cx: &mut Context, place: &Place) -> TokenStream {
    let place = place.prefix(place.steps.iter().take_while(|step| **step != Step::Deref).count());
    let name = cx.describe(&place);
    let message = format!(
        "`{name}` is shared between threads, but `{{Self}}` is not `Sync`; use a thread-safe type such as `Arc`, \
             `Mutex` or an atomic, bound a generic one by `Sync`, or declare `{name}` inside the construct"
    );
    with_bound(cx, &place, &message, &quote!(Sync))
}

/// Checks that `place`, which other threads write, is `Send`.
pub fn sent_to_threads(cx: &mut Context, place: &Place) -> TokenStream {
    // The subscripts of a place are evaluated once, by its borrow.
    if is_plain_data(cx, place) || place.before_subscripts() != *place {
        return TokenStream::new();
    }
    let name = cx.describe(place);
    let message = format!(
        "`{name}` is written by other threads, but `{{Self}}` is not `Send`; use a thread-safe type, such as `Arc` in \
         place of `Rc`, or bound a generic one by `Send`"
    );
    with_bound(cx, place, &message, &quote!(Send))
}

/// Checks that the fields of a handle that have `grants` or are `read` are distinct, however each is spelt.
pub fn apart(handle: &Ident, grants: &[&Grant<'_>], read: &[Place]) -> TokenStream {
    // Parts that lie in one array are told apart at run time.
    let mut arrays: Vec<(Place, bool)> = Vec::new();
    for (place, is_written) in grants.iter().map(|it| (&it.place, true)).chain(read.iter().map(|it| (it, false))) {
        let mut array = place.before_subscripts();
        array.steps.insert(0, Step::Deref);
        if arrays.iter().all(|(known, _)| *known != array) {
            arrays.push((array, is_written));
        }
    }
    if arrays.len() < 2 {
        return TokenStream::new();
    }
    let borrows = arrays.iter().map(|(array, is_written)| {
        let mutability = is_written.then(|| quote!(mut));
        quote_spanned!(at(array)=> &#mutability #array)
    });
    let name = &grants[0].uses[0].name;
    quote!(let _ = #handle.writer(|#name| { let _ = (#(#borrows),*); });)
}

/// A new mode, and the statements that declare it and refuse it with `message` if it turns out to write.
pub fn reading_mode(cx: &mut Context, place: &Place, message: &str) -> (Ident, TokenStream) {
    let (runtime, mode) = (cx.runtime(), cx.fresh("mode"));
    // With only one impl, rustc would take it before it has seen the write.
    let impls = quote! {
        #[diagnostic::do_not_recommend]
        impl Allowed for #runtime::sharing::Mode<i32> {}
        #[diagnostic::do_not_recommend]
        impl Allowed for #runtime::sharing::Mode<i16> {}
    };
    let mut shown = mode.clone();
    shown.set_span(at(place));
    let check = require(cx, place, message, &impls, &quote_spanned!(at(place)=> &#shown));
    (mode.clone(), quote!(let #mode = #runtime::sharing::Mode::of(0); #check))
}

/// [`reading_mode`] for a use of a place that has no right, if it is a call that may well write it.
pub fn only_read(cx: &mut Context, usage: &Usage, in_loop: bool) -> Option<(Ident, TokenStream)> {
    // An inner construct must still recognise the getters in its subscripts.
    let is_call = usage.role == Role::Statement
        || (matches!(usage.access, Access::Method(_)) || usage.passes_reference())
            && usage.constructs().next().is_none()
            && may_probe(cx, &usage.prefix(usage.place.steps.len()));
    if usage.effect() != Level::Maybe || !is_call && !macro_writes::is_suspect(cx, usage) {
        return None;
    }
    let place = usage.place.before_subscripts();
    let name = cx.describe(&place);
    let advice = if place == usage.place {
        refusals::advice(&name, &usage.access, in_loop)
    } else {
        format!("add `disjoint({name})` to have each element checked, or put the call in `#[omp::critical]`")
    };
    let message = format!("`{name}` is shared, and several threads would write it by this call; {advice}");
    Some(reading_mode(cx, &usage.place, &message))
}

/// Whether a probe of `place` is harmless. That of a whole variable borrows it, and so what a call returns could no
/// longer leave the function, even if the variable is a reference.
pub fn may_probe(cx: &Context, place: &Place) -> bool {
    let (all, result) = (cx.function.to_token_stream().to_string(), cx.function.output.to_token_stream().to_string());
    !place.steps.is_empty() || !all.contains('\'') && !result.contains('&')
}

/// Sends a use through a probe, which settles `mode` if the use writes.
pub fn probe(runtime: &syn::Path, found: &mut crate::walk::Use<'_>, mode: &Ident) {
    let place = found.expr.clone();
    *found.expr = syn::parse_quote!(**#runtime::sharing::Probe::of(&#place, #mode));
}
