//! Passes the slices and numbers that a loop only reads to each iteration by value.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, parse_quote};

use super::relocated;
use crate::analysis::search;
use crate::analysis::uses::{self, Level, Usage};
use crate::context::Context;
use crate::syntax::{Kind, Place};
use crate::walk::Access;

/// What has been hoisted out of a loop.
#[derive(Default)]
pub struct Hoisted {
    pub setup: TokenStream,
    pub values: Vec<Ident>,
    pub arrays: Vec<Ident>,
}

/// Hoists what `body` reads. `kept` are variables that the loop's own expansion declares.
pub fn hoist(cx: &mut Context, body: &mut Expr, kept: &[Ident]) -> Hoisted {
    let (runtime, all) = (cx.runtime(), uses::collect(cx, &mut [body]));
    let (mut hoisted, mut known) = (Hoisted::default(), Vec::<(Place, bool, Ident)>::new());
    let (mut names, has_macros) = (Vec::new(), search::calls_unknown_macro(cx, body));
    for usage in &all {
        let place = usage.place.before_subscripts();
        let is_indexed = place != usage.place;
        // A macro may declare a variable that it is given, and may write one that it is not.
        let may_change = |other: &Usage| {
            other.level > Level::Read
                || other.place.steps.is_empty() && matches!(other.access, Access::MacroArgument(_) | Access::Opaque)
        };
        let is_changed = all.iter().any(|other| may_change(other) && other.place.nests_with(&place))
            || has_macros && !is_indexed && (usage.binding.mutable || usage.written_steps(place.steps.len()) > 0);
        let is_operand = usage.is_operand();
        let is_plain =
            usage.constructs().all(|(_, directive)| directive.leaves == [Kind::Simd]) && usage.scope.clause.is_none();
        if is_changed
            || kept.contains(&usage.name)
            || usage.is_unsafe
            || usage.is_privatised
            || !is_plain
            || !(is_indexed || is_operand)
        {
            names.push(None);
            continue;
        }
        let written = usage.prefix(place.steps.len());
        let name =
            known.iter().find(|it| it.0 == written && it.1 == is_indexed).map(|it| it.2.clone()).unwrap_or_else(|| {
                let (name, method) = (cx.alias(&place), if is_indexed { quote!(indexed) } else { quote!(value) });
                hoisted.setup.extend(quote!(let #name = #runtime::sharing::Hoist(&#written).#method();));
                if is_indexed { &mut hoisted.arrays } else { &mut hoisted.values }.push(name.clone());
                known.push((written, is_indexed, name.clone()));
                name
            });
        names.push(Some((relocated(&name, usage), place.steps.len())));
    }
    uses::rewrite(cx, &mut [body], |number, found| {
        if let Some((name, steps)) = &names[number] {
            found.replace_prefix(all[number].written_steps(*steps), parse_quote!(*#name));
        }
    });
    hoisted
}
