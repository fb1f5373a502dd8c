//! The constructs that let one thread at a time use a place.

use syn::Ident;

use super::Setting;
use crate::analysis::uses::Usage;
use crate::syntax::{ClauseKind, ConstructId, Kind};
use crate::walk::FrameKind;

/// What gives one thread at a time the whole of a place.
#[derive(Clone, PartialEq)]
pub enum Guard {
    Critical(String),
    Ordered,
    Section(ConstructId),
}

/// The guards around a use, each with its construct, outermost first.
pub fn guards(usage: &Usage, setting: &Setting) -> Vec<(Guard, ConstructId)> {
    let (mut found, mut is_direct) = (Vec::new(), true);
    let frames = &usage.scope.frames;
    let in_clause = usage.scope.clause.as_ref().and_then(|_| usage.constructs().next_back()).map(|(id, _)| id);
    for frame in frames {
        match &frame.kind {
            FrameKind::Construct(id, _) if Some(*id) == in_clause => {}
            FrameKind::Construct(id, directive) => match directive.kind() {
                Kind::Critical => {
                    let name = directive.clauses().critical_name().map(Ident::to_string);
                    found.push((Guard::Critical(name.unwrap_or_default()), *id));
                }
                Kind::Ordered if is_direct && setting.is_ordered => {
                    if !directive.clauses().peek().any(|clause| clause.kind == ClauseKind::Simd) {
                        found.push((Guard::Ordered, *id));
                    }
                }
                Kind::Section if is_direct && setting.is_sections => found.push((Guard::Section(*id), *id)),
                _ => is_direct = false,
            },
            FrameKind::Closure | FrameKind::Async => is_direct = false,
            _ => {}
        }
    }
    found
}

/// The outermost guard that is around all of `uses`.
pub(super) fn common_guard(uses: &[&Usage], setting: &Setting) -> Option<Guard> {
    let mut real = uses.iter().filter(|usage| usage.is_real()).map(|usage| guards(usage, setting));
    let mut common = real.next()?;
    real.for_each(|others| common.retain(|(guard, _)| others.iter().any(|(other, _)| other == guard)));
    common.into_iter().next().map(|(guard, _)| guard)
}
