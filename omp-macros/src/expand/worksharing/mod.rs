//! The host constructs: regions, loops and the other ways to share work in a team.

mod cancel;
mod closure;
mod critical;
mod doacross;
mod exits;
mod header;
pub mod loops;
mod region;
mod runner;
mod scan;
mod sections;
mod single;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Expr, Ident, Result};

use crate::analysis::rights::{Disjoint, Setting};
use crate::analysis::subscripts::Owners;
use crate::analysis::uses::forks;
use crate::context::Context;
use crate::syntax::{Bind, ClauseKind, Construct, Directive, Kind, Place};
pub use runner::Runner;
pub use scan::ScanPhase;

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

/// What a `loop` shares its iterations among: what `bind` says, or else the construct around it.
fn binding(construct: &Construct) -> Bind {
    construct.clauses().word(ClauseKind::Bind).unwrap_or(match construct.enclosing_kinds().next_back() {
        Some(Kind::Teams) => Bind::Teams,
        Some(Kind::Parallel) => Bind::Parallel,
        _ => Bind::Thread,
    })
}

pub fn binds_to_thread(construct: &Construct) -> bool {
    binding(construct) == Bind::Thread
}

/// A constant of type `&'static Site`.
pub struct SiteConstant {
    pub name: Ident,
    pub declaration: TokenStream,
}

pub fn site_at(cx: &mut Context, directive: &str, span: Span) -> SiteConstant {
    let (runtime, name) = (cx.runtime(), cx.fresh("site"));
    let site = cx.site_at(directive, span);
    let declaration = quote! {
        #[allow(non_upper_case_globals, dead_code)]
        const #name: &#runtime::site::Site = #site;
    };
    SiteConstant { name, declaration }
}

fn site_of(cx: &mut Context, construct: &Construct) -> SiteConstant {
    site_at(cx, &construct.directive.name, construct.span())
}

/// Binds `member` to the calling thread's.
fn current_member(cx: &Context, member: &Ident) -> TokenStream {
    let runtime = cx.runtime();
    quote!(let #member = unsafe { #runtime::team::context::current() };)
}

/// The innermost directive among `enclosing` that starts threads, and that leaf of it.
fn innermost_fork(enclosing: &[Directive]) -> Option<(&Directive, Kind)> {
    enclosing
        .iter()
        .rev()
        .find_map(|directive| Some((directive, directive.leaves.iter().copied().rfind(|&it| forks(it))?)))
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

/// The rights that a team offers all the code in it: its threads' slots, and what its region lists in `disjoint`.
pub fn setting_of_team(cx: &Context, enclosing: &[Directive]) -> Setting {
    let region = innermost_fork(enclosing);
    let routine = if matches!(region, Some((_, Kind::Teams))) { "team_num" } else { "thread_num" };
    let listed = region
        .into_iter()
        .filter(|(it, leaf)| it.leaves.last() == Some(leaf))
        .flat_map(|it| it.0.clauses().disjoints());
    let disjoints = listed.filter_map(|(place, unsafety)| {
        let is_it = |name: &&Ident| cx.describe(&Place::from((*name).clone())) == cx.describe(place);
        let handle = cx.outside.bindings.iter().rev().map(|binding| &binding.name).find(is_it)?;
        Some(Disjoint { place: handle.clone().into(), unsafety, window: None, is_inherited: true })
    });
    Setting { owners: vec![Owners::Numbered(routine, true)], disjoints: disjoints.collect(), ..Setting::default() }
}

/// Marks the last construct of a region, whose barrier the join makes needless.
struct Trailing;

/// Whether a worksharing construct ends with a barrier.
fn waits(construct: &Construct) -> bool {
    !construct.clauses().has(ClauseKind::Nowait) && construct.mark::<Trailing>().is_none()
}
