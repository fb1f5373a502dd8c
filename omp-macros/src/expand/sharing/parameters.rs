//! Parameters of type `&mut omp::Shared<T>`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Error, FnArg, GenericArgument, Pat, PathArguments, Signature, Type, parse_quote};

use super::{handles, plain};
use crate::context::Context;
use crate::walk::Scope;

/// `T`, if `ty` is `&mut omp::Shared<T>`. A bare `Shared` may be the user's own, unless it holds a slice.
fn shared_type<'a>(cx: &Context, ty: &'a Type) -> Option<&'a Type> {
    let Type::Reference(reference) = ty else { return None };
    let Type::Path(shared) = &*reference.elem else { return None };
    let last = shared.path.segments.last().filter(|last| last.ident == "Shared" && reference.mutability.is_some())?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let Some(GenericArgument::Type(inner)) = arguments.args.first() else { return None };
    let is_bare =
        shared.path.segments.len() == 1 && (matches!(inner, Type::Slice(_)) || cx.constructs().next().is_some());
    (is_bare || cx.omp_item(&shared.path).is_some()).then_some(inner)
}

/// Makes each such parameter generic over what can be passed, and binds its name to a handle.
pub fn bind(cx: &mut Context, signature: &mut Signature, body: &mut Block) -> bool {
    let (runtime, mut prologue) = (cx.runtime(), TokenStream::new());
    for parameter in &mut signature.inputs {
        let FnArg::Typed(parameter) = parameter else { continue };
        let Some(inner) = shared_type(cx, &parameter.ty).cloned() else { continue };
        let Type::Reference(reference) = &mut *parameter.ty else { continue };
        let written = std::mem::replace(
            &mut reference.elem,
            parse_quote!((impl #runtime::sharing::Lend<#inner> + ?::core::marker::Sized)),
        );
        // The type is still named, so that its import is used.
        prologue.extend(quote!(let _ = ::core::marker::PhantomData::<#written>;));
        if let Some(token) = signature.asyncness {
            cx.report(Error::new(
                token.span,
                "an `async` function cannot take `omp::Shared`; make it a plain function",
            ));
        }
        if let Pat::Ident(pattern) = &*parameter.pat {
            let (name, lent) = (&pattern.ident, cx.fresh("lent"));
            let text = name.to_string();
            prologue.extend(quote!(let #lent = #runtime::sharing::Lend::<#inner>::lend(#name, #text);));
            prologue.extend(handles::bind(cx, name, &quote!(#lent.handle())));
        }
    }
    if !prologue.is_empty() {
        let statements = std::mem::take(&mut body.stmts);
        let bound: Block = parse_quote!({ #prologue });
        body.stmts = bound.stmts.into_iter().chain(statements).collect();
    }
    !prologue.is_empty()
}

/// Grants the rights for the code of such a function that lies outside its worksharing constructs.
pub fn grant(cx: &mut Context, signature: &Signature, body: &mut Block) {
    let site = crate::expand::site::site_at(cx, "enable", signature.ident.span());
    cx.outside = Scope::of_parameters(signature);
    plain::grant(cx, &mut body.stmts, &site.name, &[]);
    let declaration = &site.declaration;
    body.stmts.insert(0, parse_quote!(#declaration));
}

/// For a function with errors, makes the parameters plain references, so that its callers and its body add no more.
pub fn bind_serially(cx: &mut Context, signature: &mut Signature, body: &mut Block) {
    let written = signature.inputs.clone();
    bind(cx, signature, &mut parse_quote!({}));
    for parameter in &written {
        if let FnArg::Typed(parameter) = parameter
            && let (Pat::Ident(pattern), Some(inner)) = (&*parameter.pat, shared_type(cx, &parameter.ty))
        {
            let (name, ty) = (&pattern.ident, &parameter.ty);
            let reference = quote!((|_: ::core::option::Option<#ty>, _| -> &mut #inner { loop {} }));
            body.stmts.insert(0, parse_quote!(let #name = #reference(::core::option::Option::None, #name);));
        }
    }
}
