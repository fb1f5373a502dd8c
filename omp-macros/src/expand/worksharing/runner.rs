//! Who runs a loop or a region, and the clauses that say how.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, Result};

use crate::context::Context;
use crate::expand::sharing::handles;
use crate::syntax::{ClauseKind, Construct, Kind, ProcBind, ScheduleKind};

/// Marks a loop whose body does the same on any thread.
pub struct Anonymous;

/// Who runs a loop.
pub enum Runner {
    /// A new team.
    Parallel,
    /// A new league, and a new team in each of its teams.
    Teams,
    /// The team that meets it.
    Team,
    /// The league that meets it.
    League,
    /// The league that meets it, with a new team in each of its teams.
    LeagueOfTeams,
    /// The thread that meets it.
    Simd,
    /// Tasks, through this expression for the runtime's `Driver`.
    Tasks(Expr),
}

impl Runner {
    /// Whether several threads call one closure.
    pub fn forks(&self) -> bool {
        matches!(self, Self::Parallel | Self::Teams | Self::LeagueOfTeams | Self::Tasks(_))
    }

    /// Whether each member of a team or a league meets the loop.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Team | Self::League | Self::LeagueOfTeams)
    }
}

fn positive(cx: &mut Context, site: &Ident, clause: ClauseKind, value: &Expr) -> Result<TokenStream> {
    let (runtime, value, name) = (cx.runtime(), handles::evaluate(cx, value, site)?, clause.to_string());
    let span = proc_macro2::Span::mixed_site().located_at(syn::spanned::Spanned::span(&value));
    Ok(quote::quote_spanned!(span=> #runtime::worksharing::positive(#site, #name, #value)))
}

/// The runtime's `Request` for the `parallel` or `teams` leaf of the construct.
pub fn request(cx: &mut Context, construct: &Construct, leaf: Kind, site: &Ident) -> Result<TokenStream> {
    let (runtime, clauses) = (cx.runtime(), construct.leaf(leaf));
    let mut fields = TokenStream::new();
    let counts = [
        (ClauseKind::NumThreads, quote!(size)),
        (ClauseKind::NumTeams, quote!(size)),
        (ClauseKind::ThreadLimit, quote!(thread_limit)),
    ];
    for (kind, field) in counts {
        if let Some(value) = clauses.value(kind) {
            let value = positive(cx, site, kind, value)?;
            fields.extend(quote!(#field: ::core::option::Option::Some(#value as usize),));
        }
    }
    if let Some(condition) = clauses.value(ClauseKind::If) {
        let condition = handles::evaluate(cx, condition, site)?;
        fields.extend(quote!(serial: !::core::convert::identity::<bool>(#condition),));
    }
    if let Some(policy) = clauses.word(ClauseKind::ProcBind) {
        let policy = match policy {
            ProcBind::Primary | ProcBind::Master => quote!(Primary),
            ProcBind::Close => quote!(Close),
            ProcBind::Spread => quote!(Spread),
        };
        fields.extend(quote!(bind: ::core::option::Option::Some(#runtime::env::ProcBind::#policy),));
    }
    Ok(quote!(#runtime::team::Request { #fields ..::core::default::Default::default() }))
}

/// The runtime's `Policy` for `schedule` or `dist_schedule`.
pub fn policy(cx: &mut Context, construct: &Construct, clause: ClauseKind, site: &Ident) -> Result<TokenStream> {
    let runtime = cx.runtime();
    let policy = quote!(#runtime::worksharing::Policy);
    let (kind, chunk, monotonic) = match construct.clauses().schedule(clause) {
        Some(schedule) => {
            let chunk = schedule.chunk.map(|chunk| positive(cx, site, clause, chunk)).transpose()?;
            (schedule.kind, chunk.unwrap_or(quote!(0)), schedule.monotonic == Some(true))
        }
        None if construct.directive.has(Kind::Sections) => (ScheduleKind::Dynamic, quote!(1), true),
        // Under blocks, each thread of a loop whose iterations wait would wait for all of the block before.
        None if clause == ClauseKind::Schedule && construct.clauses().has(ClauseKind::Ordered) => {
            (ScheduleKind::Static, quote!(1), true)
        }
        None if construct.mark::<Anonymous>().is_some() => return Ok(quote!(#policy::AUTO)),
        None => return Ok(quote!(#policy::STATIC)),
    };
    let kind = match kind {
        ScheduleKind::Runtime => return Ok(quote!(#policy::runtime(#monotonic))),
        ScheduleKind::Static => quote!(Static),
        ScheduleKind::Auto => quote!(Auto),
        ScheduleKind::Dynamic => quote!(Dynamic),
        ScheduleKind::Guided => quote!(Guided),
    };
    Ok(quote!(#policy { kind: #runtime::env::ScheduleKind::#kind, chunk: #chunk, monotonic: #monotonic }))
}

/// The runtime's `Driver`. For a shared loop, `team` is the variable that holds its `TeamLoop`.
pub fn driver(
    cx: &mut Context,
    construct: &Construct,
    runner: &Runner,
    site: &Ident,
    team: &Ident,
) -> Result<TokenStream> {
    let runtime = cx.runtime();
    let drivers = quote!(#runtime::worksharing);
    let parallel = |cx: &mut Context| -> Result<TokenStream> {
        let (request, policy) =
            (request(cx, construct, Kind::Parallel, site)?, policy(cx, construct, ClauseKind::Schedule, site)?);
        Ok(quote!(#drivers::ParallelFor { request: #request, policy: #policy }))
    };
    Ok(match runner {
        Runner::Parallel => parallel(cx)?,
        Runner::Teams => {
            let league = request(cx, construct, Kind::Teams, site)?;
            let (distribution, team) = (policy(cx, construct, ClauseKind::DistSchedule, site)?, parallel(cx)?);
            quote!(#drivers::TeamsLoop { league: #league, distribution: #distribution, team: #team })
        }
        Runner::Team | Runner::League => quote!(#team),
        Runner::LeagueOfTeams => {
            let parallel = parallel(cx)?;
            quote!(#drivers::DistributeParallelFor(#team, #parallel))
        }
        Runner::Simd => {
            let is_loop = |kind: Kind| kind.association() == crate::syntax::Association::Loop;
            let is_nested = construct.enclosing_kinds().any(is_loop);
            quote!(#drivers::Simd::<#is_nested>)
        }
        Runner::Tasks(driver) => quote!(#driver),
    })
}
