//! The memory orders of an atomic operation.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Expr, Result, parse_quote};

use crate::context::{Context, runtime};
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
pub fn of_update(cx: &Context, construct: &Construct) -> Result<Expr> {
    Ok(written(construct)?.map_or_else(|| default(cx, "update"), |order| path(cx, order)))
}

/// The order of an operation that only reads.
pub fn of_read(cx: &Context, construct: &Construct) -> Result<Expr> {
    match written(construct)? {
        Some(MemoryOrder::Release) => Err(refuse(construct, ClauseKind::Release, "an atomic read", "acquire")),
        Some(order) => Ok(path(cx, reading_half(order))),
        None => Ok(default(cx, "read")),
    }
}

/// The order of an operation that only writes.
pub fn of_write(cx: &Context, construct: &Construct) -> Result<Expr> {
    match written(construct)? {
        Some(MemoryOrder::Acquire) => Err(refuse(construct, ClauseKind::Acquire, "an atomic write", "release")),
        Some(order) => Ok(path(cx, writing_half(order))),
        None => Ok(default(cx, "write")),
    }
}

/// The order of a comparison that fails.
pub fn of_failure(cx: &Context, construct: &Construct) -> Result<Expr> {
    match construct.clauses().word(ClauseKind::Fail) {
        Some(MemoryOrder::Release | MemoryOrder::AcqRel) => {
            Err(refuse(construct, ClauseKind::Fail, "a comparison that fails", "acquire"))
        }
        Some(order) => Ok(path(cx, order)),
        None => Ok(written(construct)?.map_or_else(|| default(cx, "read"), |order| path(cx, reading_half(order)))),
    }
}

/// One of the three orders that [`declare_default`] gives, or else `Relaxed`.
fn default(cx: &Context, access: &str) -> Expr {
    let (runtime, access) = (cx.runtime(), format_ident!("{access}"));
    parse_quote!(#runtime::atomic::DefaultOrder.__omp_orders().#access)
}

/// The items that make `order` the default in their module.
pub fn declare_default(order: MemoryOrder) -> TokenStream {
    let runtime = runtime();
    let [read, write, update] =
        [reading_half(order), writing_half(order), order].map(|order| format_ident!("{}", format!("{order:?}")));
    let ordering = quote!(#runtime::atomic::Ordering);
    quote! {
        #[allow(dead_code)]
        trait __OmpAtomicDefaultMemOrder {
            #[inline(always)]
            fn __omp_orders(&self) -> #runtime::atomic::Orders {
                #runtime::atomic::Orders { read: #ordering::#read, write: #ordering::#write, update: #ordering::#update }
            }
        }
        impl __OmpAtomicDefaultMemOrder for #runtime::atomic::DefaultOrder {}
    }
}

fn writing_half(order: MemoryOrder) -> MemoryOrder {
    match order {
        MemoryOrder::AcqRel => MemoryOrder::Release,
        MemoryOrder::Acquire => MemoryOrder::Relaxed,
        order => order,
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
