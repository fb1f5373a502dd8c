//! The constant by which the runtime names a directive in messages and traces.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use crate::context::Context;
use crate::syntax::Construct;

/// A constant of type `&'static Site`.
pub struct SiteConstant {
    pub name: Ident,
    pub declaration: TokenStream,
}

pub fn site_at(cx: &mut Context, directive: &str, span: Span) -> SiteConstant {
    let (runtime, name) = (cx.runtime(), cx.fresh("site"));
    let site = cx.site_at(directive, span);
    let declaration = quote! {
        #[allow(non_upper_case_globals, dead_code)]
        const #name: &#runtime::site::Site = #site;
    };
    SiteConstant { name, declaration }
}

pub fn site_of(cx: &mut Context, construct: &Construct) -> SiteConstant {
    site_at(cx, &construct.directive.name, construct.span())
}
