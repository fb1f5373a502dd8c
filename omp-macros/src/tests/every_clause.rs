//! Every clause expands on every directive that takes it, or is refused for a stated reason.

use proc_macro2::TokenStream;

use crate::syntax::{Association, COMBINED, ClauseKind, Keyword, Kind};

/// A use of the clause on the variables of [`program`], with whatever else it needs.
fn spelling(clause: ClauseKind, leaves: &[Kind]) -> String {
    use ClauseKind::*;
    let text = match (clause, leaves[0]) {
        (Allocate, _) => "private(x) allocate(DEFAULT_MEM: x)",
        (Allocator | UsesAllocators, _) => return format!("{clause}(DEFAULT_MEM)"),
        (Default, _) => "default(shared)",
        (Map, Kind::TargetExitData) => "map(from: a)",
        (Map, _) => "map(to: a)",
        (Copyin, _) => "copyin(STATIC)",
        (Disjoint, _) => "disjoint(a)",
        (Linear | Aligned, _) => return format!("{clause}(x)"),
        (Reduction | InReduction | TaskReduction, _) => return format!("{clause}(+: x)"),
        (Bind, _) if leaves.contains(&Kind::Teams) => "bind(teams)",
        _ if clause.example().is_empty() => return clause.to_string(),
        _ => return format!("{clause}({})", clause.example()),
    };
    text.to_owned()
}

fn program(name: &str, leaves: &[Kind], clause: ClauseKind) -> String {
    let mut clauses = spelling(clause, leaves);
    clauses += match (leaves[0], clause) {
        (_, ClauseKind::Map | ClauseKind::To | ClauseKind::From) => "",
        (Kind::TargetData | Kind::TargetEnterData, _) => " map(to: a)",
        (Kind::TargetExitData, _) => " map(from: a)",
        (Kind::TargetUpdate, _) => " to(a)",
        (Kind::Taskwait, ClauseKind::Nowait) => " depend(in: x)",
        _ => "",
    };
    let directive = format!("#[omp::r#{name}({clauses})]");
    let statement = match (leaves[leaves.len() - 1], leaves[leaves.len() - 1].association()) {
        (Kind::Allocate, _) => format!("{directive} let y = 0;"),
        (Kind::Sections, _) => format!("{directive} {{ #[omp::section] f(x, &a); }}"),
        (_, Association::Standalone) => format!("omp::{name}!({clauses});"),
        (_, Association::Loop) => format!("{directive} for i in 0..n {{ for j in 0..n {{ f(x, a[j]); }} }}"),
        _ => format!("{directive} {{ f(x, &a); }}"),
    };
    format!("fn test(mut a: Vec<u32>, mut x: usize, n: usize, i: usize) {{ {statement} }}")
}

#[test]
fn no_clause_is_left_unread() {
    // These need particular code around or under them, and have tests of their own.
    let is_special = |kind: Kind| {
        kind.association() == Association::Declaration
            || matches!(kind, Kind::Atomic | Kind::Cancel | Kind::Depobj | Kind::Doacross | Kind::Scan)
    };
    let mut failures = Vec::new();
    for name in [Kind::NAMES, COMBINED].concat() {
        let leaves = Kind::leaves_of(name).unwrap();
        for &clause in ClauseKind::ALL.iter().filter(|it| leaves.iter().any(|leaf| leaf.clauses().contains(it))) {
            if is_special(leaves[0]) {
                continue;
            }
            let source = program(name, &leaves, clause);
            let expansion = crate::enable::item(TokenStream::new(), source.parse().unwrap()).to_string();
            let error = expansion.split_once("compile_error ! { \"").and_then(|(_, rest)| rest.split('"').next());
            failures.extend(
                error.filter(|it| !it.contains("is not a clause of")).map(|it| format!("{name}({clause}): {it}")),
            );
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
