//! Whether the teams of a region may have to wait for each other.
//!
//! The host adds a barrier where a place changes hands between two `distribute` loops. The teams of a device need not
//! run at the same time, so they cannot wait, and such a region gets only one.

use crate::analysis::uses::{self, Level, Usage};
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, ConstructId, Kind, Place};
use crate::walk::{Access, FrameKind};

/// Whether `teams`, which is not a loop of all the threads, may need a barrier.
pub fn may_wait(cx: &mut Context, teams: &mut Construct) -> bool {
    use ClauseKind::{Firstprivate, Lastprivate, Linear, Private, Reduction};
    if teams.directive.has(Kind::Distribute) {
        return teams.clauses().peek().any(|clause| matches!(clause.kind, Lastprivate | Linear));
    }
    let clauses = teams.clauses().peek().filter(|clause| matches!(clause.kind, Private | Firstprivate | Reduction));
    let own: Vec<_> = clauses.flat_map(|clause| &clause.items).map(Place::before_subscripts).collect();
    let mut all = uses::collect(cx, &mut [&mut teams.body]);
    all.retain(|usage| usage.is_real() && !usage.measures() && !own.iter().any(|it| it.nests_with(&usage.place)));
    let may_write = |usage: &&Usage| {
        usage.level == Level::Write || usage.level == Level::Maybe && (usage.is_element() || usage.passes_reference())
    };
    all.iter().filter(may_write).any(|write| {
        let turn = Turn::of(write);
        let is_repeated = turn.is_some_and(|turn| turn.is_repeated) && !write.is_atomic;
        let has_result = matches!(write.access, Access::Listed(_)) && turn.is_some() && write.constructs().count() == 1;
        let changes_hands = |other: &Usage| {
            let is_call = turn.is_some_and(|turn| turn.construct.is_none());
            let is_elsewhere = Turn::of(other) != turn || is_call && other.number != write.number;
            is_elsewhere && other.array().nests_with(&write.array()) && !(write.is_atomic && other.is_atomic)
        };
        is_repeated || has_result || all.iter().any(changes_hands)
    })
}

/// A stretch of the body during which the teams divide a place among them.
#[derive(Clone, Copy, PartialEq)]
struct Turn {
    /// The loop, or none for a call, which may hold an orphaned one.
    construct: Option<ConstructId>,
    is_repeated: bool,
}

impl Turn {
    fn of(usage: &Usage) -> Option<Self> {
        let frames = &usage.scope.frames;
        let shared = frames.iter().enumerate().find_map(|(index, frame)| match &frame.kind {
            FrameKind::Construct(id, directive) if matches!(directive.leaves[0], Kind::Distribute | Kind::Loop) => {
                Some((index, *id))
            }
            _ => None,
        });
        let is_call = usage.role == uses::Role::Argument && !usage.is_element() && usage.constructs().next().is_none();
        let around = &frames[..shared.map_or(frames.len(), |(index, _)| index)];
        let is_repeated = around.iter().any(|it| matches!(it.kind, FrameKind::Loop { .. } | FrameKind::Closure));
        (shared.is_some() || is_call).then(|| Self { construct: shared.map(|(_, id)| id), is_repeated })
    }
}
