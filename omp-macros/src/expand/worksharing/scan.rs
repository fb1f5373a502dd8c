//! `scan!`. The loop is split in two at it: the first gathers the totals, and the second uses them.

use quote::quote;
use syn::{Error, Expr, Local, Result, Stmt, parse_quote};

use super::Runner;
use crate::analysis::scan::Sides;
use crate::analysis::search;
use crate::analysis::uses::{normalised, writable};
use crate::context::Context;
use crate::expand::data::{self, ScanPhase};
use crate::expand::sharing::handles;
use crate::syntax::{ClauseKind, Construct, ConstructId, Kind};
use crate::walk;

/// The two loops, if the construct has a scan that threads share. That of a `simd` loop is simply left out.
pub fn split(cx: &mut Context, construct: &mut Construct, runner: &Runner) -> Result<Option<Expr>> {
    let scanned: Vec<_> = construct.clauses().reductions(ClauseKind::Reduction).filter(|it| it.inscan).collect();
    let (Some(first), Some(nest), None) = (scanned.first(), construct.as_loop(), construct.mark::<ScanPhase>()) else {
        return Ok(None);
    };
    let is_scan = |statement: &Stmt| {
        ConstructId::of_statement(statement).filter(|&id| cx.construct(id).is_some_and(|it| it.kind() == Kind::Scan))
    };
    let Some((position, id)) =
        nest.body.stmts.iter().enumerate().find_map(|(position, it)| Some((position, is_scan(it)?)))
    else {
        let name = cx.describe(first.place);
        return Err(Error::new(
            first.place.span(),
            format!("`inscan` needs `omp::scan!(inclusive({name}))` or `exclusive` as a statement of the loop"),
        ));
    };
    let scan = cx.take(id).expect("the construct was just seen");
    let is_inclusive = scan.clauses().has(ClauseKind::Inclusive);
    let listed: Vec<_> =
        scan.clauses().items(if is_inclusive { ClauseKind::Inclusive } else { ClauseKind::Exclusive }).collect();
    let mut unmatched = listed
        .iter()
        .copied()
        .filter(|place| scanned.iter().all(|it| it.place != *place))
        .chain(scanned.iter().map(|it| it.place).filter(|place| !listed.contains(place)));
    if let Some(place) = unmatched.next() {
        let name = cx.describe(place);
        return Err(Error::new(
            place.span(),
            format!("`{name}` must be both in `reduction(inscan, ..)` and in `scan!`"),
        ));
    }
    let (before, after) = (&nest.body.stmts[..position], &nest.body.stmts[position + 1..]);
    let with_body = |statements: Vec<Stmt>| {
        let (mut half, mut nest) = (construct.clone(), nest.clone());
        nest.body.stmts = statements;
        half.body = nest.into();
        half
    };
    if matches!(runner, Runner::Simd) {
        construct.clauses().peek().for_each(|clause| _ = clause.consume());
        return Ok(Some(with_body([before, after].concat()).body));
    }
    let (whole_after, repeated) = with_declarations(cx, before, after);
    let places: Vec<_> = scanned.iter().map(|it| normalised(cx, it.place)).collect();
    Sides { before, after, repeated: &repeated, scanned: &places, is_inclusive }.check(cx)?;
    let after = whole_after;
    let (input, output) = if is_inclusive { (before.to_vec(), after) } else { (after, before.to_vec()) };
    let (mut input, mut output) = (with_body(input), with_body(output));
    let (runtime, site) = (cx.runtime(), super::site_of(cx, construct));
    let variables: Vec<_> =
        scanned.iter().map(|it| (it.place.clone(), cx.fresh("pieces"), cx.fresh("prefixes"))).collect();
    let mut joins = Vec::new();
    for (item, (place, kept, prefixes)) in scanned.iter().zip(&variables) {
        let original = writable(cx, place);
        let reducer = data::reducer(cx, item.reducer, &quote!(&#original), place);
        let join = handles::evaluate(
            cx,
            &parse_quote!(#runtime::data::reduction::Prefixes::new(&#reducer, #kept.0, #is_inclusive)),
            &site.name,
        )?;
        joins.push(quote!(let #prefixes = #join;));
    }
    input.set_mark(ScanPhase(variables.iter().map(|(place, kept, _)| (place.clone(), kept.clone(), None)).collect()));
    output.set_mark(ScanPhase(
        variables.iter().map(|(place, kept, prefixes)| (place.clone(), kept.clone(), Some(prefixes.clone()))).collect(),
    ));
    keep_clauses_in_use(cx, &mut input);
    keep_clauses_in_use(cx, &mut output);
    let (kept, declaration) = (variables.iter().map(|it| &it.1), &site.declaration);
    let (input, output) = (cx.defer(input), cx.defer(output));
    Ok(Some(parse_quote!({
        #declaration
        #(let mut #kept = #runtime::data::reduction::Kept::default();)*
        #[allow(unused_variables)]
        { #input; }
        #(#joins)*
        #[allow(unused_variables)]
        { #output; }
    })))
}

/// `after`, following those `let`s of `before` that it may need, which it evaluates again, and their positions.
fn with_declarations(cx: &mut Context, before: &[Stmt], after: &[Stmt]) -> (Vec<Stmt>, Vec<usize>) {
    let (mut statements, mut positions) = (after.to_vec(), Vec::new());
    let lets = before.iter().enumerate().filter(|it| matches!(it.1, Stmt::Local(Local { init: Some(_), .. })));
    for (position, statement) in lets.rev() {
        if search::depends_on(cx, &statements, std::slice::from_ref(statement)) {
            statements.insert(0, statement.clone());
            positions.push(position);
        }
    }
    (statements, positions)
}

/// Leaves out the results that this half of the loop has no part in.
fn keep_clauses_in_use(cx: &mut Context, half: &mut Construct) {
    let mut used = Vec::new();
    walk::outer_uses(cx, &mut half.body, |_, found, _| used.push(found.name));
    for clause in
        half.directive.written.iter_mut().filter(|it| matches!(it.kind, ClauseKind::Lastprivate | ClauseKind::Linear))
    {
        clause.items.retain(|item| item.name().is_some_and(|name| used.contains(name)));
    }
}
