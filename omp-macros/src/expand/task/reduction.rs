//! Task reductions. The tasks of a block fold into the variable that is in scope where they are created, when that
//! block waits. So `task_reduction` and `reduction(task, ..)` only announce them, and an orphaned task needs neither.

use quote::quote;
use syn::{Expr, Ident, Stmt, parse_quote};

use super::code::Code;
use super::survey::Entry;
use super::variable::{self, Variable};
use super::{Notes, prepend};
use crate::context::Context;
use crate::expand::data;
use crate::syntax::{Clause, ClauseKind, Construct, ConstructId, Kind, Operator, Place, Reducer};
use crate::walk::{self, Access, Flow, Scope, Visitor};

/// Makes the body use a private copy of each variable of `in_reduction`.
pub fn privatise(cx: &mut Context, task: &mut Construct, scope: &Scope) {
    inherit(cx, task);
    let (mut declarations, mut leases) = (Vec::new(), Vec::new());
    for clause in task.directive.written.iter_mut().filter(|clause| clause.kind == ClauseKind::InReduction) {
        if clause.consume().word() == Some(Operator::Append) {
            cx.error(clause.span, "tasks have no order to `append` in; use `taskloop(reduction(append: ..))`");
        }
        clause.items.retain_mut(|item| {
            let Some(variable) = Variable::of(item, scope) else {
                cx.error(item.span(), format!("`in_reduction` needs a local variable, and `{item}` is none"));
                return false;
            };
            *item = variable.referent();
            let (lease, name) = (cx.fresh("lease"), variable.as_name().cloned().unwrap_or_else(|| cx.alias(item)));
            walk::outer_uses(cx, &mut task.body, |_, mut found, _| {
                variable.redirect(&mut found, parse_quote!(*#name), true)
            });
            let copy = cx.fresh("copy");
            declarations.push(parse_quote!(let mut #copy = #lease.lease();));
            declarations.push(parse_quote!(#[allow(unused_variables)] let #name = #copy.get();));
            leases.push(lease);
            true
        });
    }
    Notes::update(task, |notes| notes.leases = leases);
    prepend(task, declarations);
}

/// Makes a task take part in the reductions of an enclosing construct that its descendants take part in.
fn inherit(cx: &mut Context, task: &mut Construct) {
    let announces =
        |it: &Clause| matches!(it.kind, ClauseKind::TaskReduction | ClauseKind::InReduction) || it.has_word("task");
    let announced: Vec<Place> = (task.enclosing.iter().flat_map(|directive| &directive.written))
        .filter(|clause| announces(clause))
        .flat_map(|clause| clause.items.iter().map(|item| item.prefix(0)))
        .collect();
    let mut settled: Vec<Place> =
        task.clauses().peek().filter(|it| it.kind != ClauseKind::Shared).flat_map(|it| it.items.clone()).collect();
    let mut clauses = Vec::new();
    walk::outer_uses(cx, &mut task.body, |_, found, scope| {
        let (Access::Listed(kind), Some(clause)) = (&found.access, &scope.clause) else { return };
        let place = found.place.before_subscripts();
        let is_new = !settled.iter().any(|item| item.nests_with(&place));
        if *kind == ClauseKind::InReduction && is_new && announced.contains(&place.prefix(0)) {
            let mut clause = Clause::clone(clause);
            (clause.leaves, clause.items) = (vec![Kind::Task], vec![place.clone()]);
            clauses.push(clause);
        }
        if matches!(kind, ClauseKind::InReduction | ClauseKind::TaskReduction | ClauseKind::Reduction) {
            settled.push(place);
        }
    });
    task.directive.written.extend(clauses);
}

fn same_operator(a: &Clause, b: &Clause) -> bool {
    a.word::<Operator>() == b.word() && a.path == b.path
}

fn refuse_other_operator(cx: &mut Context, place: &Place) {
    let name = cx.describe(place);
    cx.error(place.span(), format!("`{name}` is already being reduced with another operator; use the same one"));
}

/// Checks the tasks in a `taskgroup` against its `task_reduction`.
pub fn check_group(cx: &mut Context, group: &mut Construct) {
    let announced: Vec<Clause> = group.clauses().all(ClauseKind::TaskReduction).cloned().collect();
    walk::outer_uses(cx, &mut group.body, |cx, found, scope| {
        let Some(inner) = scope.clause.as_ref().filter(|_| found.access == Access::Listed(ClauseKind::InReduction))
        else {
            return;
        };
        let lists = |clause: &&Clause| clause.items.iter().any(|item| item.nests_with(&found.place));
        if announced.iter().find(lists).is_some_and(|clause| !same_operator(clause, inner)) {
            refuse_other_operator(cx, &found.place);
        }
    });
}

/// Declares an accumulator for each variable that the tasks of `entry` reduce, and enrols the tasks of `rest` in it.
pub fn declare_accumulators(cx: &mut Context, entry: &Entry, rest: &mut [Stmt], code: &mut Code) {
    while let Some((clause, item)) = entry.tasks.iter().find_map(|task| unenrolled(cx.construct(task.id)?)) {
        let Some(variable) =
            Variable::of(&item, &entry.scope).filter(|it| it.steps_in(&item) == Some(item.steps.len()))
        else {
            let name = cx.describe(&item);
            return cx
                .error(item.span(), format!("`{name}` cannot be reduced here, where tasks share it in another way"));
        };
        let (runtime, place) = (cx.runtime(), variable.referent());
        let reducer = clause.word().map(Reducer::Builtin).or(clause.path.as_ref().map(Reducer::User));
        let reducer = data::reducer(cx, reducer.expect("a reduction has an operator"), &quote!(&#place), &place);
        let (accumulator, folding, alias) = (cx.fresh("accumulator"), cx.fresh("folding"), cx.alias(&place));
        code.extend(parse_quote! {
            let #accumulator = #runtime::task::Accumulator::new(#reducer);
            let mut #folding = #accumulator.fold_into(&mut #place);
            #[allow(unused_variables)]
            let #alias = #folding.original();
        });
        code.end_with(&parse_quote!(#folding.finish()));
        variable::walk(cx, rest, &mut Enrolment { variable: &variable, clause: &clause, accumulator: &accumulator });
        variable::outer_uses(cx, rest, |_, mut found, _| variable.redirect(&mut found, parse_quote!(*#alias), true));
    }
}

fn unenrolled(task: &Construct) -> Option<(Clause, Place)> {
    task.clauses().all(ClauseKind::InReduction).find_map(|clause| Some((clause.clone(), clause.items.first()?.clone())))
}

struct Enrolment<'a> {
    variable: &'a Variable,
    clause: &'a Clause,
    accumulator: &'a Ident,
}

impl Visitor for Enrolment<'_> {
    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        let Some(id) = ConstructId::of(expr) else { return Flow::Descend };
        let Some(mut task) = cx.take(id) else { return Flow::Skip };
        let (mut notes, mut number, accumulator) = (Notes::of(&task), 0, self.accumulator);
        let is_ours = |item: &Place| {
            *item == self.variable.referent() && item.name().is_some_and(|it| scope.lookup(it).is_none())
        };
        for clause in task.directive.written.iter_mut().filter(|clause| clause.kind == ClauseKind::InReduction) {
            let agrees = same_operator(clause, self.clause);
            clause.items.retain(|item| {
                if !is_ours(item) {
                    number += 1;
                    return true;
                }
                if !agrees {
                    refuse_other_operator(cx, item);
                }
                let lease = notes.leases.remove(number);
                notes.setup.extend(quote!(let #lease = &#accumulator;));
                notes.carried.push(lease);
                false
            });
        }
        task.set_mark(notes);
        cx.put_back(id, task);
        Flow::Skip
    }
}
