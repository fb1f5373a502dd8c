use proc_macro2::Span;
use quote::ToTokens;
use syn::{Ident, parse_quote};

use super::*;

fn pragma(text: &str) -> Directive {
    let name = Ident::new("directive", Span::call_site());
    Directive::parse(&name, text.parse().unwrap()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// The leaves to which the first clause applies.
fn takers(text: &str) -> Vec<Kind> {
    pragma(text).written[0].leaves.clone()
}

fn items(text: &str) -> Vec<String> {
    pragma(text).written.iter().flat_map(|clause| &clause.items).map(Place::to_string).collect()
}

#[test]
fn every_combined_name_splits_into_its_words() {
    for name in COMBINED {
        assert_eq!(pragma(&name.replace('_', " ")).leaves.len(), name.split('_').count(), "{name}");
    }
    assert_eq!(Kind::leaves_of("for_loop_simd"), Kind::leaves_of("for_simd"));
}

#[test]
fn every_clause_parses_its_own_example() {
    for &clause in ClauseKind::ALL.iter().filter(|&&clause| clause != ClauseKind::Argument) {
        let directive = Kind::ALL.iter().find(|kind| kind.clauses().contains(&clause)).expect("a directive takes it");
        let text = match clause.grammar().example {
            "" => format!("{directive} {clause}"),
            example => format!("{directive} {clause}({example})"),
        };
        let text = text.replace("cancel if", "cancel for if").replace("depobj destroy", "depobj(d) destroy");
        assert_eq!(pragma(&text).written.last().map(|it| it.kind), Some(clause), "{text}");
    }
}

#[test]
fn pragma_text_takes_the_longest_name() {
    assert_eq!(pragma("#pragma omp target enter data map(to: a)").leaves, [Kind::TargetEnterData]);
    assert_eq!(pragma("for ordered").leaves, [Kind::For]);
    assert_eq!(pragma("ordered simd").leaves, [Kind::Ordered]);
    assert_eq!(pragma("atomic update").leaves, [Kind::Atomic]);
    assert_eq!(pragma("critical(hint) hint(1)").clauses().critical_name().unwrap(), "hint");
    assert_eq!(pragma("cancellation point for").clauses().cancelled(), Some(Kind::For));
}

#[test]
fn clauses_go_to_the_leaves_that_openmp_names() {
    use Kind::*;
    const ALL: &str = "target teams distribute parallel for simd";
    assert_eq!(takers(&format!("{ALL} private(x)")), [Simd]);
    assert_eq!(takers(&format!("{ALL} firstprivate(x)")), [Target, Distribute, For]);
    assert_eq!(takers(&format!("{ALL} lastprivate(x)")), [Distribute, For, Simd]);
    assert_eq!(takers(&format!("{ALL} reduction(+: x)")), [Teams, For, Simd]);
    assert_eq!(takers(&format!("{ALL} if(x)")), [Target, Teams, Parallel, Simd]);
    assert_eq!(takers(&format!("{ALL} if(parallel: x) if(target: y)")), [Parallel]);
    assert_eq!(takers(&format!("{ALL} nowait")), [Target]);
    assert_eq!(takers("teams loop reduction(+: x)"), [Loop]);
    assert_eq!(takers("parallel masked reduction(+: x)"), [Parallel]);
}

#[test]
fn sections_become_ranges() {
    assert_eq!(
        items("target map(a[0:n], a[:n], a[lo:n], a[lo:], a[:])"),
        ["a[0..n]", "a[0..n]", "a[lo..lo + n]", "a[lo..]", "a[0..]"]
    );
    assert_eq!(
        items("target map(to: self.u[i << 1:2][m::N..], m::X)"),
        ["self.u[i << 1..(i << 1) + 2][m::N..]", "m::X"]
    );
}

#[test]
fn modifiers_are_typed() {
    let directive = pragma("parallel for schedule(nonmonotonic, simd:dynamic,f::<A, B>()) reduction(inscan,&&:a,b)");
    let schedule = directive.clauses().schedule(ClauseKind::Schedule).unwrap();
    assert_eq!((schedule.kind, schedule.monotonic), (ScheduleKind::Dynamic, Some(false)));
    let reductions: Vec<_> = directive.clauses().reductions(ClauseKind::Reduction).collect();
    assert!(matches!(reductions[..], [_, Reduction { reducer: Reducer::Builtin(Operator::And), inscan: true, .. }]));

    let directive = pragma("task depend(iterator(k = 0:n:2), out: a[k], omp_all_memory)");
    let depends: Vec<_> = directive.clauses().depends().collect();
    assert!(matches!(depends[..], [Depend { place: Some(_), kind: DependKind::Out, .. }, Depend { place: None, .. }]));
    assert_eq!(depends[0].iterators[0].range.to_token_stream().to_string(), "(0 .. n) . step_by (2)");
}

#[test]
fn places_compare_by_prefix() {
    let place = |expr| Place::from_expr(&expr).unwrap();
    let element = place(parse_quote!((*self).u[i + 1].x));
    assert_eq!(element.before_subscripts(), place(parse_quote!((*self).u)));
    assert!(element.starts_with(&element.prefix(3)) && !element.starts_with(&place(parse_quote!((*self).u[i]))));
    assert_eq!(Place::from_expr(&element.to_expr()), Some(element));
    assert_eq!(Place::from_expr(&parse_quote!(f().x)), None);
}
