//! What a construct gets from the directives around it.

use syn::Ident;

use super::rights::{Disjoint, Setting};
use super::subscripts::Owners;
use super::uses::forks;
use crate::context::Context;
use crate::syntax::{Bind, ClauseKind, Construct, Directive, Kind, Place};

/// What a `loop` shares its iterations among: what `bind` says, or else the construct around it.
pub fn binding(construct: &Construct) -> Bind {
    construct.clauses().word(ClauseKind::Bind).unwrap_or(match construct.enclosing_kinds().next_back() {
        Some(Kind::Teams) => Bind::Teams,
        Some(Kind::Parallel) => Bind::Parallel,
        _ => Bind::Thread,
    })
}

pub fn binds_to_thread(construct: &Construct) -> bool {
    binding(construct) == Bind::Thread
}

/// The innermost directive among `enclosing` that starts threads, and that leaf of it.
pub fn innermost_fork(enclosing: &[Directive]) -> Option<(&Directive, Kind)> {
    enclosing
        .iter()
        .rev()
        .find_map(|directive| Some((directive, directive.leaves.iter().copied().rfind(|&it| forks(it))?)))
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
