//! `taskloop`, which is any other loop directive with a driver of its own.

use quote::quote;
use syn::{Expr, Result, parse_quote};

use super::prepare::{DirectlyIn, Ungrouped};
use crate::analysis::search;
use crate::context::Context;
use crate::expand::sharing::handles;
use crate::expand::site::{SiteConstant, site_of};
use crate::expand::worksharing::{self, Runner, loops};
use crate::syntax::{ClauseKind, Construct, Kind};

pub fn expand(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    if construct.as_closure().is_some() {
        return worksharing::expand(cx, construct);
    }
    let SiteConstant { name: site, declaration } = site_of(cx, &construct);
    let (runtime, clauses) = (cx.runtime(), construct.leaf(Kind::Taskloop));
    let mut value =
        |kind, default: Expr| clauses.value(kind).map_or(Ok(default), |it| handles::evaluate(cx, it, &site));
    let deferred = value(ClauseKind::If, parse_quote!(true))?;
    let (is_final, priority) =
        (value(ClauseKind::Final, parse_quote!(false))?, value(ClauseKind::Priority, parse_quote!(0))?);
    let division = match clauses.get(ClauseKind::Grainsize).or(clauses.get(ClauseKind::NumTasks)) {
        Some(clause) => {
            let variant = match clause.kind {
                ClauseKind::NumTasks => quote!(Tasks),
                _ if clause.has_word("strict") => quote!(StrictGrain),
                _ => quote!(Grain),
            };
            let (name, count) = (clause.kind.to_string(), value(clause.kind, Expr::PLACEHOLDER)?);
            quote!(#variant(#runtime::worksharing::positive(#site, #name, #count)))
        }
        None => quote!(Default),
    };
    let grouped = construct.mark::<Ungrouped>().is_none();
    let driver = parse_quote!({
        #declaration
        #runtime::task::Taskloop {
            clauses: #runtime::task::Clauses::new(#deferred, #is_final, #priority),
            division: #runtime::task::Division::#division,
            grouped: #grouped,
        }
    });
    if holds_cancellation(cx, &mut construct.body) {
        construct.set_mark(loops::Stops);
    }
    loops::expand(cx, construct, &Runner::Tasks(driver))
}

fn holds_cancellation(cx: &mut Context, body: &mut Expr) -> bool {
    search::has_construct(cx, body, |it| matches!(it.mark(), Some(DirectlyIn(Kind::Taskloop))), |_| true)
}
