//! The `declare_target` statics that a region's threads write side by side.
//!
//! Each use of such a static is a checked borrow of all of it, so those threads would collide. The region borrows it
//! once instead, as a variable, and the sharing rights divide it among them.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Expr, Ident, parse_quote};

use super::at;
use super::uses::is_concurrent;
use crate::context::Context;
use crate::syntax::{ClauseKind, Place};
use crate::walk::{self, Access};

/// Rewrites the region for which `marker` stands. Gives each new variable with the statements that declare it.
pub fn borrow_written(cx: &mut Context, marker: &mut Expr) -> Vec<(Ident, TokenStream)> {
    let mut written: Vec<Ident> = Vec::new();
    walk::outer_uses(cx, marker, |cx, found, scope| {
        let is_static = cx.local(&found.name).is_none() && !found.name.to_string().contains(char::is_lowercase);
        let is_write = found.access.is_write() || found.access == Access::Listed(ClauseKind::Reduction);
        if is_static && is_write && is_concurrent(scope) && !written.contains(&found.name) {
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
