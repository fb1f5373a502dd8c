//! The `declare_target` statics that a region's threads write side by side.
//!
//! Each use of such a static is a checked borrow of all of it, so those threads would collide. The region borrows it
//! once instead, as a variable, and the sharing rights divide it among them.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, parse_quote};

use super::at;
use super::uses::is_concurrent;
use crate::analysis::methods;
use crate::context::Context;
use crate::syntax::{Association, ClauseKind, Place};
use crate::walk::{self, Access, FrameKind};

/// Rewrites the region for which `marker` stands. Gives each new variable with the statements that declare it.
pub fn borrow_written(cx: &mut Context, marker: &mut Expr) -> Vec<(Ident, TokenStream)> {
    let mut written: Vec<Ident> = Vec::new();
    walk::outer_uses(cx, marker, |cx, found, scope| {
        let is_write = match &found.access {
            Access::Method(method) => methods::borrows_mutably(method),
            access => access.is_write() || *access == Access::Listed(ClauseKind::Reduction),
        };
        if may_be_static(cx, &found.name) && is_write && is_concurrent(scope) && !written.contains(&found.name) {
            written.push(found.name);
        }
    });
    let borrow = |name: Ident| {
        let place = Place::from(name.clone());
        let (runtime, variable) = (cx.runtime(), cx.alias(&place));
        walk::outer_uses(cx, marker, |_, mut found, _| {
            if found.name == name {
                found.replace_prefix(0, parse_quote!(*#variable));
            }
        });
        let statements = quote_spanned! {at(&place)=>
            let _: &#runtime::mapping::statics::DeclareTarget<_> = &#name;
            let #variable = &mut *#name;
        };
        (variable, statements)
    };
    written.into_iter().map(borrow).collect()
}

/// Makes the borrow in a loop directive's `TABLE.iter()` last until the end of `body`, the region around it.
pub fn borrow_iterated(cx: &mut Context, body: &mut Expr) {
    let mut guards = TokenStream::new();
    walk::outer_uses(cx, body, |cx, mut found, scope| {
        let is_in_header = scope.clause.is_none()
            && matches!(scope.frames.last().map(|frame| &frame.kind), Some(FrameKind::Construct(_, directive))
                if directive.association() == Association::Loop);
        let borrows = matches!(&found.access, Access::Method(method) if methods::borrows(method));
        if is_in_header && borrows && may_be_static(cx, &found.name) {
            let (runtime, name, guard) = (cx.runtime(), &found.name, cx.fresh("guard"));
            let variable = cx.alias(&name.clone().into());
            guards.extend(quote!(let #guard = &#name; let #variable = #runtime::global::Mention(#guard).place();));
            found.replace_prefix(0, parse_quote!(*#variable));
        }
    });
    if !guards.is_empty() {
        let runtime = cx.runtime();
        *body = parse_quote!({
            #[allow(unused_imports)]
            use #runtime::global::Plain as _;
            #guards
            #body
        });
    }
}

fn may_be_static(cx: &Context, name: &Ident) -> bool {
    cx.local(name).is_none() && !name.to_string().contains(char::is_lowercase)
}
