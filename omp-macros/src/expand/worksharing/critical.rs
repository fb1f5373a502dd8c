//! `critical`, `ordered` and `barrier!`.

use quote::quote;
use syn::{Expr, Ident, Result, parse_quote};

use super::{current_member, exits, site_of};
use crate::context::Context;
use crate::expand::sharing::handles;
use crate::syntax::{ClauseKind, Construct};
use crate::walk::Exit;

pub fn critical(cx: &mut Context, construct: Construct) -> Result<Expr> {
    let (runtime, name) = (cx.runtime(), construct.clauses().critical_name().map(Ident::to_string).unwrap_or_default());
    guarded(cx, construct, |member, site| {
        quote!({
            static __OMP_NAME: #runtime::team::CriticalName = #runtime::team::CriticalName::new(#name);
            __OMP_NAME.enter(#member, #site)
        })
    })
}

pub fn ordered(cx: &mut Context, construct: Construct) -> Result<Expr> {
    // The iterations of a `simd` loop are never seen out of order.
    let is_only_simd = construct.clauses().has(ClauseKind::Simd) && !construct.clauses().has(ClauseKind::Threads);
    if is_only_simd {
        return Ok(construct.body);
    }
    let runtime = cx.runtime();
    guarded(cx, construct, |member, site| quote!(unsafe { #runtime::worksharing::Turn::take(#member, #site) }))
}

/// The body, while the guard that `enter` makes from the member and the site lives.
fn guarded(
    cx: &mut Context,
    mut construct: Construct,
    enter: impl Fn(&Ident, &Ident) -> proc_macro2::TokenStream,
) -> Result<Expr> {
    exits::refuse(cx, &mut construct.body, &construct.directive.name, |exit| *exit == Exit::Await)?;
    let (site, member, guard) = (site_of(cx, &construct), cx.fresh("member"), cx.fresh("guard"));
    let (declaration, current, enter) = (&site.declaration, current_member(cx, &member), enter(&member, &site.name));
    Ok(handles::scoped(&quote!(#declaration #current let #guard = #enter;), &construct.body, &cx.fresh("value")))
}

pub fn barrier(cx: &mut Context, construct: &Construct) -> Expr {
    let (super::SiteConstant { name, declaration }, member) = (site_of(cx, construct), cx.fresh("member"));
    let current = current_member(cx, &member);
    parse_quote!({ #declaration #current #member.barrier(#name); })
}
