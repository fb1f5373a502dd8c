//! The `atomic` construct and `flush!`.
//!
//! An `atomic` expands in two steps. Before anything else in the function, [`prepare`] turns its statement into a
//! call in which the target and each operand appear once. An outer construct that shares the [`target`] then rewrites
//! that one use to go [`through`] its spot, and [`expand`] makes the way from there to the target.

mod form;
mod operation;
mod order;
mod spot;
mod statics;
mod template;

use syn::{Expr, Result, parse_quote};

pub use crate::analysis::atomic::target;
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, ConstructId, Kind, MemoryOrder};
pub use order::declare_default;
pub use spot::{narrow, through};

/// Takes the first step for every `atomic` and `flush!` in the function.
pub fn prepare(cx: &mut Context) {
    let pending: Vec<ConstructId> = cx.pending().collect();
    for id in pending {
        let Some(mut construct) = cx.take(id) else { continue };
        cx.blamed = construct.span();
        match construct.kind() {
            Kind::Atomic => match operation::call(cx, &construct) {
                Ok(call) => {
                    construct.body = call;
                    let array = target(&construct).map(|place| place.before_subscripts().to_string());
                    construct.set_mark(spot::Name(array.unwrap_or_default()));
                }
                Err(error) => {
                    cx.report(error);
                    construct.body = parse_quote!({});
                }
            },
            // A fence covers every place, so the list is no use of those that it names.
            Kind::Flush => construct.directive.written.retain(|clause| clause.consume().kind != ClauseKind::Argument),
            _ => {}
        }
        cx.put_back(id, construct);
    }
}

/// Takes the second step for an `atomic`.
pub fn expand(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    if !statics::lock(cx, &mut construct) {
        spot::resolve(cx, &mut construct);
    }
    Ok(construct.body)
}

/// Expands `flush!`.
pub fn flush(cx: &mut Context, construct: Construct) -> Result<Expr> {
    let runtime = cx.runtime();
    let order = order::path(cx, order::written(&construct)?.unwrap_or(MemoryOrder::SeqCst));
    Ok(parse_quote!(#runtime::atomic::fence(#order)))
}
