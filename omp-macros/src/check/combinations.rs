//! Which clauses may not go together on one directive.

use syn::{Error, Result};

use crate::syntax::{Clause, ClauseKind, Directive, Kind};

/// Checks each clause of `directive` against the others.
pub fn check(directive: &Directive) -> Result<()> {
    directive.clauses().peek().try_for_each(|clause| match conflict(directive, clause) {
        Some(message) => Err(Error::new(clause.span, message)),
        None => Ok(()),
    })
}

fn conflict(directive: &Directive, clause: &Clause) -> Option<String> {
    use ClauseKind::*;
    let other = |kind| directive.clauses().peek().find(|other| other.kind == kind);
    let message = match clause.kind {
        NumTasks if other(Grainsize).is_some() => "choose `grainsize` or `num_tasks`",
        Ordered if clause.depth.is_some() && clause.depth < other(Collapse).and_then(|it| it.depth) => {
            "`ordered(n)` must cover at least the loops of `collapse`"
        }
        Schedule if clause.has_word("nonmonotonic") && other(Ordered).is_some() => {
            "a loop with `ordered` takes its chunks in order, so it cannot be `nonmonotonic`"
        }
        Reduction if clause.has_word("inscan") && !directive.has(Kind::For) && !directive.has(Kind::Simd) => {
            "`inscan` is for a worksharing loop or a `simd` loop"
        }
        Update if directive.kind() == Kind::Atomic && !clause.words.is_empty() => "`update` takes no argument here",
        Shared => {
            let copies = |it: &&Clause| matches!(it.kind, Firstprivate | Lastprivate | Linear | Private | Reduction);
            let mut copied = directive.clauses().peek().filter(copies).flat_map(|it| &it.items);
            return copied
                .find(|it| clause.items.contains(it))
                .map(|it| format!("`{it}` is in two data clauses; keep one"));
        }
        _ => return None,
    };
    Some(message.to_owned())
}
