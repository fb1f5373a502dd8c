//! The host constructs: regions, loops and the other ways to share work in a team.

mod cancel;
mod closure;
mod critical;
mod doacross;
pub mod exits;
mod header;
pub mod loops;
mod region;
mod replace;
mod runner;
mod scan;
mod sections;
mod single;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Expr, Ident, Result};

use super::site::{SiteConstant, site_of};
use crate::analysis::enclosing::{binding, binds_to_thread, innermost_fork, setting_of_team};
use crate::analysis::uses::forks;
use crate::context::Context;
use crate::syntax::{Bind, ClauseKind, Construct, Kind};
pub use runner::Runner;

/// Expands a host construct, by its leaves.
pub fn expand(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    use Kind::*;
    if construct.as_closure().is_some() {
        return closure::expand(cx, construct);
    }
    let runner = match &construct.directive.leaves[..] {
        [Parallel, For, ..] | [Parallel, Loop] | [Parallel, Sections] => Runner::Parallel,
        [Teams, Distribute, Parallel, ..] | [Teams, Loop] => Runner::Teams,
        [Loop] if binds_to_thread(&construct) => Runner::Simd,
        [Loop] if binding(&construct) == Bind::Teams => Runner::LeagueOfTeams,
        [Distribute, Parallel, ..] => Runner::LeagueOfTeams,
        [Distribute, ..] => Runner::League,
        [For | Loop | Sections, ..] => Runner::Team,
        [Simd] => Runner::Simd,
        [first, ..] => {
            let first = *first;
            cx.peel(&mut construct, 1);
            if !forks(first) {
                refuse_hidden_await(cx, &mut construct)?;
            }
            return match first {
                Parallel | Teams => region::expand(cx, construct),
                Single => single::single(cx, construct),
                Masked | Master => single::masked(cx, construct),
                Scope => single::scope(cx, construct),
                Critical => critical::critical(cx, construct),
                Ordered => critical::ordered(cx, construct),
                Barrier => Ok(critical::barrier(cx, &construct)),
                Cancel | CancellationPoint => cancel::region(cx, &construct),
                Section if construct.mark::<sections::InSections>().is_some() => Ok(construct.body),
                _ => Err(misplaced(&construct)),
            };
        }
        [] => unreachable!("a directive has a leaf"),
    };
    if construct.directive.has(Sections) {
        sections::into_loop(cx, &mut construct)?;
    } else if let Some(expansion) = scan::split(cx, &mut construct, &runner)? {
        return Ok(expansion);
    }
    loops::expand(cx, construct, &runner)
}

/// A block that runs in place borrows its thread's place in the team, which a suspended future would outlive.
fn refuse_hidden_await(cx: &mut Context, construct: &mut Construct) -> Result<()> {
    if cx.is_async() && crate::analysis::search::calls_unknown_macro(cx, &mut construct.body) {
        let name = &construct.directive.name;
        let message = format!("a macro in this `{name}` could hide an `.await`; move the block to a plain function");
        return Err(Error::new(construct.span(), message));
    }
    Ok(())
}

/// The error for a construct that the one it belongs to would have replaced.
fn misplaced(construct: &Construct) -> Error {
    let message = match construct.kind() {
        Kind::Section => "`section` must be directly inside `sections`",
        Kind::Scan => "`scan!` must be a statement of the body of a loop that has `reduction(inscan, ..)`",
        _ => "`doacross!` must be in the body of a loop that has `ordered(n)`, and not in a closure",
    };
    Error::new(construct.span(), message)
}

/// The closure around a body. It has the user's span, since rustc names no variable that a macro's closure captures.
fn users_closure(construct: &Construct, parameters: &TokenStream, body: &TokenStream) -> TokenStream {
    quote::quote_spanned!(construct.span()=> |#parameters| { #body })
}

/// Binds `member` to the calling thread's.
fn current_member(cx: &Context, member: &Ident) -> TokenStream {
    let runtime = cx.runtime();
    quote!(let #member = unsafe { #runtime::team::context::current() };)
}

/// The variable in which a region shows what outlives it.
fn outlived_variable() -> Ident {
    Ident::new("__omp_outlived", Span::mixed_site())
}

/// The runtime's `Outlived` for the region around `construct`.
fn outlived(cx: &Context, construct: &Construct) -> TokenStream {
    let (runtime, variable) = (cx.runtime(), outlived_variable());
    let is_in_region = matches!(innermost_fork(&construct.enclosing), Some((_, Kind::Parallel | Kind::Teams)));
    if is_in_region && cx.local(&variable).is_some() {
        quote!(#variable)
    } else {
        quote!(#runtime::worksharing::Outlived::ANY)
    }
}

/// Marks the last construct of a region, whose barrier the join makes needless.
struct Trailing;

/// Whether a worksharing construct ends with a barrier.
fn waits(construct: &Construct) -> bool {
    !construct.clauses().has(ClauseKind::Nowait) && construct.mark::<Trailing>().is_none()
}
