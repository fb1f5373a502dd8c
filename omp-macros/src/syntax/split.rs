//! Which leaves of a combined directive each clause applies to (OpenMP 5.2, section 17.2).

use syn::{Error, Result};

use super::{Clause, ClauseKind, Directive, Kind};

/// Whether the directive made of `leaves` takes the clause.
pub fn accepts(leaves: &[Kind], clause: ClauseKind) -> bool {
    !takers(leaves, clause).is_empty()
}

fn takers(leaves: &[Kind], clause: ClauseKind) -> Vec<Kind> {
    let excluded = |leaf| match clause {
        ClauseKind::Nowait | ClauseKind::InReduction => leaf != Kind::Target && leaves.contains(&Kind::Parallel),
        ClauseKind::Copyin => leaves.contains(&Kind::Target) || leaves.contains(&Kind::Distribute),
        ClauseKind::Ordered => leaves.contains(&Kind::Distribute),
        _ => false,
    };
    leaves.iter().copied().filter(|&leaf| leaf.clauses().contains(&clause) && !excluded(leaf)).collect()
}

/// Fills in [`Clause::leaves`], and refuses a clause that a leaf would get twice.
pub fn assign_clauses(directive: &mut Directive) -> Result<()> {
    for index in 0..directive.written.len() {
        let clause = &directive.written[index];
        let leaves = leaves_for(directive, clause)?;
        let clashes =
            |earlier: &Clause| earlier.kind == clause.kind && earlier.leaves.iter().any(|it| leaves.contains(it));
        if !clause.kind.repeats() && directive.written[..index].iter().any(clashes) {
            return Err(Error::new(clause.span, format!("`{}` takes only one `{}`", directive.name, clause.kind)));
        }
        directive.written[index].leaves = leaves;
    }
    Ok(())
}

fn leaves_for(directive: &Directive, clause: &Clause) -> Result<Vec<Kind>> {
    let mut leaves = takers(&directive.leaves, clause.kind);
    let mut yield_to = |outer: Kind, inner: &[Kind]| {
        if inner.iter().any(|&kind| directive.has(kind)) {
            leaves.retain(|&leaf| leaf != outer);
        }
    };
    match clause.kind {
        ClauseKind::Argument => leaves.push(directive.kind()),
        ClauseKind::Private | ClauseKind::Linear | ClauseKind::Disjoint => _ = leaves.drain(..leaves.len() - 1),
        ClauseKind::Firstprivate => {
            yield_to(Kind::Teams, &[Kind::Distribute]);
            yield_to(Kind::Parallel, &[Kind::For, Kind::Sections, Kind::Taskloop]);
        }
        ClauseKind::Reduction => {
            yield_to(Kind::Teams, &[Kind::Loop]);
            yield_to(Kind::Parallel, &[Kind::For, Kind::Sections, Kind::Loop, Kind::Taskloop]);
        }
        ClauseKind::If => {
            if let Some(named) = clause.words.first() {
                leaves.retain(|&leaf| Kind::leaves_of(named) == Some(vec![leaf]));
                if leaves.is_empty() {
                    let message = format!("`{named}` is not a part of `{}` that takes `if`", directive.name);
                    return Err(Error::new(clause.span, message));
                }
            }
        }
        _ => {}
    }
    Ok(leaves)
}
