//! The memory orders of an atomic operation.

use quote::format_ident;
use syn::{Error, Expr, Result, parse_quote};

use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Keyword, MemoryOrder};

/// The order that the directive states.
pub fn written(construct: &Construct) -> Result<Option<MemoryOrder>> {
    let mut orders = construct.clauses().peek().filter(|clause| MemoryOrder::from_name(clause.kind.name()).is_some());
    match orders.nth(1) {
        Some(second) => Err(Error::new(second.span, format!("`{}` takes one memory order", construct.kind()))),
        None => Ok(construct.clauses().memory_order()),
    }
}

/// The order of an operation that reads and writes.
pub fn of_update(construct: &Construct) -> Result<MemoryOrder> {
    Ok(written(construct)?.unwrap_or(MemoryOrder::Relaxed))
}

/// The order of an operation that only reads.
pub fn of_read(construct: &Construct) -> Result<MemoryOrder> {
    match of_update(construct)? {
        MemoryOrder::Release => Err(refuse(construct, ClauseKind::Release, "an atomic read", "acquire")),
        order => Ok(reading_half(order)),
    }
}

/// The order of an operation that only writes.
pub fn of_write(construct: &Construct) -> Result<MemoryOrder> {
    match of_update(construct)? {
        MemoryOrder::Acquire => Err(refuse(construct, ClauseKind::Acquire, "an atomic write", "release")),
        MemoryOrder::AcqRel => Ok(MemoryOrder::Release),
        order => Ok(order),
    }
}

/// The order of a comparison that fails.
pub fn of_failure(construct: &Construct) -> Result<MemoryOrder> {
    match construct.clauses().word(ClauseKind::Fail) {
        Some(MemoryOrder::Release | MemoryOrder::AcqRel) => {
            Err(refuse(construct, ClauseKind::Fail, "a comparison that fails", "acquire"))
        }
        Some(order) => Ok(order),
        None => of_update(construct).map(reading_half),
    }
}

fn reading_half(order: MemoryOrder) -> MemoryOrder {
    match order {
        MemoryOrder::AcqRel => MemoryOrder::Acquire,
        MemoryOrder::Release => MemoryOrder::Relaxed,
        order => order,
    }
}

fn refuse(construct: &Construct, clause: ClauseKind, operation: &str, instead: &str) -> Error {
    let span = construct.clauses().get(clause).map_or(construct.span(), |clause| clause.span);
    Error::new(span, format!("{operation} cannot have this order; use `{instead}`, `seq_cst` or `relaxed`"))
}

/// The order as an `Ordering`.
pub fn path(cx: &Context, order: MemoryOrder) -> Expr {
    let (runtime, variant) = (cx.runtime(), format_ident!("{}", format!("{order:?}")));
    parse_quote!(#runtime::atomic::Ordering::#variant)
}
