//! The declarations: `#[omp::declare_target]` and `omp::requires!`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Ident, Item, ItemFn, ItemStatic, Result, StaticMutability, parse_quote};

use super::route;
use crate::context::runtime;
use crate::expand::{atomic, globals};
use crate::syntax::{Clause, ClauseKind, DeviceType, Directive};

/// Expands `#[omp::declare_target]`.
pub fn declare_target(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let directive = Directive::parse(&Ident::new("declare_target", Span::call_site()), arguments)?;
    let (item, clauses) = (syn::parse2::<Item>(item)?, directive.clauses());
    let name = match &item {
        Item::Static(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        _ => return Err(Error::new(directive.span, "`declare_target` goes on a `static` or a `fn`")),
    };
    let mut listed = clauses.items(ClauseKind::Enter).chain(clauses.items(ClauseKind::Link));
    if let Some(other) = listed.find(|place| place.as_variable() != Some(name)) {
        return Err(Error::new(
            other.span(),
            format!("`declare_target` applies to `{name}` alone; put it on `{other}` too"),
        ));
    }
    let (link, indirect) = (clauses.get(ClauseKind::Link), clauses.get(ClauseKind::Indirect));
    let device_type = clauses.word(ClauseKind::DeviceType).unwrap_or(DeviceType::Any);
    match (item, link, indirect) {
        (_, _, Some(indirect)) => {
            let message =
                "a host's function pointer cannot be called on a device; take the function's address in the region";
            Err(Error::new(indirect.span, message))
        }
        (_, Some(link), _) if clauses.has(ClauseKind::Enter) => Err(Error::new(link.span, "choose `enter` or `link`")),
        (Item::Static(item), ..) => variable(item, link.is_some(), device_type),
        (Item::Fn(item), None, _) => Ok(function(item, device_type)),
        _ => Err(Error::new(directive.span, "`link` is for a `static`")),
    }
}

fn device_type_tokens(device_type: DeviceType) -> TokenStream {
    let (runtime, variant) = match device_type {
        DeviceType::Any => (runtime(), quote!(Any)),
        DeviceType::Host => (runtime(), quote!(Host)),
        DeviceType::Nohost => (runtime(), quote!(NoHost)),
    };
    quote!(#runtime::mapping::statics::DeviceType::#variant)
}

fn site(directive: &str) -> TokenStream {
    let runtime = runtime();
    quote!(#runtime::site::Site { directive: #directive, file: ::core::file!(), line: ::core::line!() })
}

/// An item that makes `call` when the program is loaded. Only Linux builds kernels, so nothing else needs to.
fn before_main(call: &TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            extern "C" fn start() {
                #call;
            }
            #[used]
            #[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
            static __OMP_START: extern "C" fn() = start;
        };
    }
}

/// A device gets every function that a region can reach, so only `device_type` has anything to do.
fn function(mut item: ItemFn, device_type: DeviceType) -> TokenStream {
    if device_type != DeviceType::Any {
        let (device_type, site, name) =
            (device_type_tokens(device_type), site("declare_target"), item.sig.ident.to_string());
        item.block.stmts.insert(0, parse_quote!(#device_type.check(&#site, #name);));
    }
    quote!(#item)
}

/// The static becomes a constant whose value is a guard, and a type of the same name that describes it.
fn variable(item: ItemStatic, is_linked: bool, device_type: DeviceType) -> Result<TokenStream> {
    let ItemStatic { attrs, vis, mutability, ident: name, ty, expr, .. } = item;
    if let StaticMutability::Mut(token) = mutability {
        return Err(Error::new(token.span, format!("drop `mut`: enabled code can write `{name}` without it")));
    }
    globals::expect_upper_case(&name)?;
    let (runtime, route, text) = (runtime(), route(), name.to_string());
    let (statics, device_type, site) =
        (quote!(#runtime::mapping::statics), device_type_tokens(device_type), site("declare_target"));
    let shape = quote_spanned!(ty.span()=> #runtime::mapping::shape::<#ty, _>(#route));
    let version = std::env::var("CARGO_PKG_VERSION").unwrap_or_default();
    let key = quote!(::core::module_path!(), "::", #text, " ", #version, ":", ::core::line!());
    let register = before_main(&quote!(#statics::register::<#name>()));
    let conditions: Vec<_> = attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    Ok(quote_spanned! {Span::mixed_site()=>
        #(#attrs)*
        #[allow(clippy::declare_interior_mutable_const)]
        #vis const #name: #statics::DeclareTarget<#name> = #statics::Borrow::mention();

        #(#conditions)*
        #[doc(hidden)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #vis enum #name {}

        #(#conditions)*
        const _: () = {
            #[allow(clippy::large_const_arrays)]
            const __OMP_INITIAL: #ty = #expr;
            static __OMP_HOST: #statics::Storage<#ty> = #statics::Storage::new(__OMP_INITIAL);
            const __OMP_SHAPE: &#runtime::mapping::Shape = #shape;

            // SAFETY: the shape is that of the type, the storage is a static, and the type is registered below.
            unsafe impl #statics::Declaration for #name {
                type Value = #ty;
                const SHAPE: &'static #runtime::mapping::Shape = __OMP_SHAPE;
                const INITIAL: &'static #ty = &__OMP_INITIAL;
                const NAME: &'static str = #text;
                const SITE: &'static #runtime::site::Site = &#site;
                const KEY: &'static str = ::core::concat!(#key);
                const WRITE_KEY: &'static str = ::core::concat!(#key, " mut");
                const IS_LINKED: bool = #is_linked;
                const DEVICE_TYPE: #statics::DeviceType = #device_type;

                fn host() -> &'static #statics::Storage<#ty> {
                    &__OMP_HOST
                }
            }

            #register
        };
    })
}

/// Expands `omp::requires!`.
pub fn requires(arguments: TokenStream) -> Result<TokenStream> {
    let directive = Directive::parse(&Ident::new("requires", Span::call_site()), arguments)?;
    if directive.written.is_empty() {
        return Err(Error::new(directive.span, "`requires!` needs a clause, such as `unified_shared_memory`"));
    }
    let expand = |clause: &Clause| {
        let default_order: TokenStream = match clause.kind {
            ClauseKind::UnifiedSharedMemory | ClauseKind::UnifiedAddress | ClauseKind::DynamicAllocators => quote!(),
            ClauseKind::AtomicDefaultMemOrder => clause.word().into_iter().map(atomic::declare_default).collect(),
            kind => {
                let message = format!("no device meets `{kind}`; end the region to work on the host");
                return Err(Error::new(clause.span, message));
            }
        };
        // omp-codegen looks for this symbol, and records the clause in the image.
        let marker = format_ident!("__omp_requires_{}", clause.kind.to_string());
        Ok(quote! {
            #default_order
            const _: () = {
                #[used]
                #[allow(non_upper_case_globals)]
                static #marker: u8 = 0;
            };
        })
    };
    directive.written.iter().map(expand).collect()
}
