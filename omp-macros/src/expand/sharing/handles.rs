//! Reading through the handles that a region, or an `omp::Shared` parameter, gives each thread.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, Ident, Result, parse_quote};

use super::at;
use crate::analysis::rights::refusals;
use crate::analysis::uses::{self, Level, Usage};
use crate::context::Context;
use crate::walk::Definition;

/// Makes `name` stand for the handle `value`. The hidden name marks it, and outlasts any shadowing.
pub fn bind(cx: &mut Context, name: &Ident, value: &TokenStream) -> TokenStream {
    let handle = cx.fresh("handle");
    quote!(let #handle = #value; #[allow(unused_variables)] let #name = #handle;)
}

/// Whether `handle` is that of an `omp::Shared` parameter, which serial code may have passed.
pub fn is_parameter(cx: &Context, handle: &Ident) -> bool {
    let value = cx.local(handle).map(|binding| &binding.definition);
    matches!(value, Some(Definition::Let(value)) if matches!(**value, Expr::MethodCall(_)))
}

/// The uses of handles, by the hidden name of each.
pub fn by_handle<'u>(uses: impl Iterator<Item = &'u Usage>) -> Vec<(&'u Ident, Vec<&'u Usage>)> {
    let mut groups: Vec<(&Ident, Vec<_>)> = Vec::new();
    for (handle, usage) in uses.filter_map(|usage| Some((usage.handle()?, usage))) {
        match groups.iter_mut().find(|group| group.0 == handle) {
            Some(group) => group.1.push(usage),
            None => groups.push((handle, vec![usage])),
        }
    }
    groups
}

/// A guard that derefs to what `uses` need of their handle: the place, or only its lengths.
pub fn guard(cx: &Context, handle: &Ident, uses: &[&Usage], site: &Ident, may_wait: bool) -> TokenStream {
    let (runtime, span) = (cx.runtime(), at(&uses[0].place));
    if uses.iter().all(|usage| !usage.is_real() || usage.measures() && usage.place.steps.is_empty()) {
        quote!(({ #[allow(unused_imports)] use #runtime::sharing::Unmeasured as _; #handle.measure(#site, #may_wait) }))
    } else {
        quote::quote_spanned!(span=> #handle.read(#site, #may_wait))
    }
}

/// Shadows the handles among `uses` by shared references, until the end of the block.
pub fn read(cx: &mut Context, uses: &[&Usage], site: &Ident, may_wait: bool) -> TokenStream {
    let groups = by_handle(uses.iter().copied().filter(|usage| usage.is_real()));
    let shadow = |(handle, uses): (&Ident, Vec<&Usage>)| {
        let (guard, variable, name) = (guard(cx, handle, &uses, site, may_wait), cx.fresh("reading"), &uses[0].name);
        quote!(let #variable = #guard; let #name: &_ = &*#variable;)
    };
    groups.into_iter().map(shadow).collect()
}

/// [`read`] for the handles in an expression that a worksharing construct evaluates before it begins.
pub fn read_in(cx: &mut Context, expr: &mut Expr, site: &Ident) -> Result<TokenStream> {
    let all = uses::collect(cx, &mut [expr]);
    if let Some(write) = all.iter().find(|usage| usage.handle().is_some() && usage.effect() == Level::Write) {
        return Err(unguarded_write(cx, write));
    }
    Ok(read(cx, &all.iter().collect::<Vec<_>>(), site, true))
}

/// The value of `expr`, which borrows no handle afterwards.
pub fn evaluate(cx: &mut Context, expr: &Expr, site: &Ident) -> Result<Expr> {
    let mut expr = expr.clone();
    let readings = read_in(cx, &mut expr, site)?;
    Ok(if readings.is_empty() { expr } else { scoped(&readings, &expr, &cx.fresh("value")) })
}

/// `body` after `bindings`, which end with it. Its temporaries are dropped first, in every edition.
pub fn scoped(bindings: &TokenStream, body: &Expr, value: &Ident) -> Expr {
    parse_quote!({
        #bindings
        #[allow(clippy::diverging_sub_expression)]
        let #value = #body;
        #[allow(unreachable_code)]
        #value
    })
}

pub fn unguarded_write(cx: &Context, usage: &Usage) -> Error {
    let name = cx.describe(&usage.place.before_subscripts());
    let advice = refusals::advice(&name, &usage.access, false);
    Error::new(usage.place.span(), format!("`{name}` is shared, and every thread would write it here; {advice}"))
}
