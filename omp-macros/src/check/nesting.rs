//! Which directives may stand inside which (OpenMP 5.2, section 17.1), as far as one function shows it.
//!
//! The runtime catches the rest, in directives that are orphaned.

use syn::{Error, Result};

use crate::syntax::{ClauseKind, Directive, Kind};

/// How deep directives may nest in one function.
const MAX_NESTING: usize = 32;

/// Checks `directive` against the directives around it, outermost first.
pub fn check(directive: &Directive, enclosing: &[Directive]) -> Result<()> {
    if enclosing.len() >= MAX_NESTING {
        return Err(Error::new(directive.span, format!("directives nest at most {MAX_NESTING} deep in one function")));
    }
    let leaves = enclosing.iter().flat_map(|outer| outer.leaves.iter().map(move |&kind| (kind, outer)));
    // These leave their block to the thread that meets them, and bind nothing.
    let is_transparent = |kind| matches!(kind, Kind::Allocate | Kind::Atomic | Kind::TargetData | Kind::Taskgroup);
    let around: Vec<_> = leaves.rev().filter(|(kind, _)| !is_transparent(*kind)).collect();
    match misplacement(directive, &around)
        .or_else(|| missing_parent(directive, around.first().copied()).map(String::from))
    {
        Some(problem) => Err(Error::new(directive.span, format!("`{}` {problem}", directive.name))),
        None => Ok(()),
    }
}

/// Why the directive cannot be inside one of the leaves `around` it, which are innermost first.
fn misplacement(directive: &Directive, around: &[(Kind, &Directive)]) -> Option<String> {
    use Kind::*;
    let kind = directive.kind();
    let starts_team = |outer: Kind| matches!(outer, Parallel | Target | Teams);
    let team = around.iter().position(|(outer, _)| starts_team(*outer)).map_or(around.len(), |start| start + 1);
    around.iter().enumerate().find_map(|(distance, &(outer, outer_directive))| {
        let is_close = distance < team;
        let is_one_thread = matches!(outer, For | Loop | Distribute | Sections | Section | Single | Task | Taskloop);
        let reason = match (kind, outer) {
            (Target | TargetData | TargetEnterData | TargetExitData | TargetUpdate, Target) => {
                "a device cannot offload in its turn"
            }
            (Teams, _) if distance == 0 && outer != Target => "a league starts only in `target` or in serial code",
            (Atomic | Simd | Loop | Scan | Ordered | Allocate, Simd) => return None,
            (_, Simd) if is_close => "the iterations of a vector loop run together on one thread",
            (Barrier | For | Sections | Single | Scope, Teams) if is_close => "it needs a `parallel` between the two",
            (Barrier | For | Sections | Single | Scope, _)
                if is_close && (is_one_thread || matches!(outer, Critical | Ordered | Masked | Master)) =>
            {
                "every thread of the team must reach it"
            }
            (Masked | Master, _) if is_close && is_one_thread => "the chosen thread might not be the one that runs it",
            (Critical, Critical) if name(directive) == name(outer_directive) => {
                let is_deferred =
                    around[..distance].iter().any(|(between, _)| matches!(between, Task | Taskloop | Target));
                (!is_deferred).then_some("with the same name it would wait for itself")?
            }
            _ => return None,
        };
        Some(format!("cannot be inside `{}`: {reason}", outer_directive.name))
    })
}

/// What the directive must be directly inside, if it is not.
fn missing_parent(directive: &Directive, parent: Option<(Kind, &Directive)>) -> Option<&'static str> {
    use Kind::*;
    let kind = parent.map(|(kind, _)| kind);
    let parent_clause = |wanted| parent.and_then(|(_, it)| it.clauses().peek().find(|clause| clause.kind == wanted));
    let ordered = parent_clause(ClauseKind::Ordered).map(|clause| clause.depth);
    let (is_met, problem) = match directive.kind() {
        Section => (kind == Some(Sections), "must be directly inside `sections`"),
        Distribute => (matches!(kind, None | Some(Teams)), "must be directly inside `teams`"),
        Ordered if directive.clauses().peek().any(|clause| clause.kind == ClauseKind::Simd) => {
            (matches!(kind, None | Some(Simd)), "with `simd` must be directly inside a `simd` loop")
        }
        Ordered => (kind.is_none() || ordered == Some(None), "must be directly inside a loop that has `ordered`"),
        Doacross => (ordered.flatten().is_some(), "must be directly inside a loop that has `ordered(n)`"),
        Scan => {
            let is_scan = parent.is_some_and(|(_, it)| it.clauses().peek().any(|clause| clause.has_word("inscan")));
            (is_scan, "must be directly inside a loop that has `reduction(inscan, ..)`")
        }
        Cancel | CancellationPoint => {
            let is_met = match directive.clauses().peek().find_map(|clause| clause.word())? {
                Sections => matches!(kind, Some(Sections | Section)),
                Taskgroup => matches!(kind, Some(Task | Taskloop)),
                cancelled => kind == Some(cancelled),
            };
            (is_met, "must be directly inside the construct that it names, or for `taskgroup` inside a task")
        }
        _ => return None,
    };
    (!is_met).then_some(problem)
}

fn name(critical: &Directive) -> Option<&syn::Path> {
    critical.clauses().peek().find_map(|clause| clause.path.as_ref())
}
