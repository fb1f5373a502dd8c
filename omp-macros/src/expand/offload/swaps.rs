//! `mem::swap` of outer variables, in a region that has one team.

use quote::quote;
use syn::{Expr, parse_quote};

use crate::context::Context;
use crate::syntax::{Kind, Place, Step};
use crate::walk::{Flow, Scope, Visitor, Walker};

/// Has `body` end by undoing its swaps of buffers and swapping their elements instead, since only those come back.
pub fn settle(cx: &mut Context, body: &mut Expr) {
    let mut swaps = Swaps::default();
    Walker::new(cx, &mut swaps).expr(body);
    for places in swaps.groups {
        let (runtime, origins, value) = (cx.runtime(), cx.fresh("origins"), cx.fresh("value"));
        let swapped = quote!(#runtime::mapping::Swapped([#(&mut #places),*]));
        *body = parse_quote!({
            #[allow(unused_imports)]
            use #runtime::mapping::SwappedValues as _;
            let #origins = #swapped.origins();
            let #value = #body;
            #swapped.settle(#origins);
            #value
        });
    }
}

#[derive(Default)]
struct Swaps {
    /// The places in a group can trade values, and so have one type.
    groups: Vec<Vec<Place>>,
}

impl Visitor for Swaps {
    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let is_outer = |place: &Place| {
            let is_local = place.name().is_some_and(|name| scope.lookup(name).is_none() && cx.local(name).is_some());
            is_local && *place == place.before_subscripts()
        };
        let has_teams = scope.constructs().any(|(_, directive)| directive.has(Kind::Teams));
        if let Some(mut places) = swapped(expr).filter(|places| !has_teams && places.iter().all(is_outer)) {
            let related: Vec<_> =
                self.groups.extract_if(.., |group| group.iter().any(|it| places.contains(it))).collect();
            let others: Vec<_> = related.into_iter().flatten().filter(|it| !places.contains(it)).collect();
            places.extend(others);
            self.groups.push(places);
        }
        Flow::Descend
    }
}

/// The two places, if `expr` calls `mem::swap`.
fn swapped(expr: &Expr) -> Option<Vec<Place>> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(function) = &*call.func else { return None };
    let mut names = function.path.segments.iter().rev().map(|segment| &segment.ident);
    let is_swap = names.next()? == "swap" && names.next().is_some_and(|module| module == "mem");
    let place = |argument: &Expr| match argument {
        Expr::Reference(reference) => Place::from_expr(&reference.expr),
        reference => Some(Place::from_expr(reference)?.then(Step::Deref)),
    };
    call.args.iter().map(place).collect::<Option<_>>().filter(|_| is_swap)
}
