//! Closures and functions that a region takes from outside.
//!
//! One that captures nothing has no bytes, and crosses as it is. A closure that captures variables holds the host's
//! addresses, so the region gets a definition of its own, whose variables are then mapped like any others.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Expr, ExprClosure, GenericParam, Pat, Result, Type, TypeParamBound, WherePredicate, parse_quote};

use super::uses;
use crate::context::Context;
use crate::walk::{Binding, Definition};

/// Defines again, at the start of `body`, the capturing closures that it uses. Gives statements for the host.
pub fn redefine(cx: &mut Context, body: &mut Expr) -> Result<TokenStream> {
    let mut pending = outer_bindings(cx, body);
    let mut closures: Vec<(Rc<Binding>, ExprClosure)> = Vec::new();
    while let Some(binding) = pending.pop() {
        let Definition::Let(value) = &binding.definition else { continue };
        let Expr::Closure(closure) = &**value else { continue };
        let usages = uses::collect(cx, &mut closure.clone().into());
        let mut names = usages.iter().filter_map(|usage| usage.place.name());
        let captures = names.clone().any(|name| cx.outside.lookup_from(&binding, name).is_some());
        if !captures || closures.iter().any(|(known, _)| known.id == binding.id) {
            continue;
        }
        names.try_for_each(|name| {
            let (then, now) = (cx.outside.lookup_from(&binding, name), cx.local(name));
            let problem = match then.zip(now) {
                Some((then, now)) if then.id == now.id && !(then.mutable && closure.capture.is_some()) => {
                    pending.push(Rc::clone(now));
                    return Ok(());
                }
                Some((then, now)) if then.id == now.id => "may have changed since the closure moved it; drop `move`",
                _ => "is another variable by the time of the region; rename one of the two",
            };
            Err(Error::new(
                name.span(),
                format!("a target region uses the closure `{}`, but `{name}` {problem}", binding.name),
            ))
        })?;
        closures.push((Rc::clone(&binding), closure.clone()));
    }
    closures.sort_by_key(|(binding, _)| binding.id);
    let (host, device): (TokenStream, TokenStream) =
        closures.iter().map(|(name, closure)| define(cx, name, closure)).unzip();
    if !closures.is_empty() {
        *body = parse_quote!({ #device #body });
    }
    Ok(host)
}

fn outer_bindings(cx: &mut Context, body: &mut Expr) -> Vec<Rc<Binding>> {
    uses::collect(cx, body).iter().filter_map(|usage| cx.local(usage.place.name()?).cloned()).collect()
}

/// The statements for the host and for the region.
fn define(cx: &mut Context, binding: &Binding, closure: &ExprClosure) -> (TokenStream, TokenStream) {
    let (runtime, name, mutability) = (cx.runtime(), &binding.name, binding.mutable.then(|| quote!(mut)));
    let (mut host, mut device) = (quote!(let _ = &#mutability #name;), quote!(let #mutability #name = #closure;));
    if closure.inputs.iter().any(|parameter| !matches!(parameter, Pat::Type(_))) {
        // The original may never be called, so it learns the types of its parameters from the copy.
        let original = cx.fresh("closure");
        let types: Vec<_> = closure.inputs.iter().map(|_| cx.fresh("parameter")).collect();
        host.extend(quote!(let #original = #runtime::data::TypeOf::of(&#name);));
        device.extend(quote! {
            if false {
                #(let #types = #runtime::data::TypeOf::UNKNOWN;)*
                let _ = (#original.value()(#(#types.value()),*), #name(#(#types.value()),*));
            }
        });
    }
    (host, device)
}

/// Whether the variable is a closure or a function, by its definition or by the bounds of its type.
pub fn is_function(cx: &Context, binding: &Binding) -> bool {
    match (&binding.ty, &binding.definition) {
        (Some(ty), _) => is_function_type(cx, ty),
        (None, Definition::Let(value)) => match &**value {
            Expr::Closure(_) => true,
            Expr::Path(value) => match value.path.get_ident().and_then(|name| cx.outside.lookup_from(binding, name)) {
                Some(other) => is_function(cx, other),
                None => {
                    value.path.segments.last().is_some_and(|it| it.ident.to_string().starts_with(char::is_lowercase))
                }
            },
            _ => false,
        },
        (None, _) => false,
    }
}

fn is_function_type(cx: &Context, ty: &Type) -> bool {
    let is_fn = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last().is_some_and(|last| last.ident == "Fn"),
        _ => false,
    };
    let generics = &cx.function.generics;
    let in_parameters = generics.params.iter().any(|parameter| match parameter {
        GenericParam::Type(it) => it.ident == ty.to_token_stream().to_string() && it.bounds.iter().any(is_fn),
        _ => false,
    });
    let in_where_clause = generics.where_clause.iter().flat_map(|it| &it.predicates).any(|predicate| match predicate {
        WherePredicate::Type(it) => it.bounded_ty == *ty && it.bounds.iter().any(is_fn),
        _ => false,
    });
    match ty {
        Type::Reference(it) => is_function_type(cx, &it.elem),
        Type::Paren(it) => is_function_type(cx, &it.elem),
        Type::Group(it) => is_function_type(cx, &it.elem),
        Type::ImplTrait(it) => it.bounds.iter().any(is_fn),
        Type::BareFn(_) => true,
        _ => in_parameters || in_where_clause,
    }
}
