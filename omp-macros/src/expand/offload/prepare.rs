//! Rewrites a function before any construct expands, so that device constructs deal with neither closures nor tasks.

use quote::quote;
use syn::{Error, Expr, Pat, Result, Stmt, parse_quote};

use super::borrow::Need;
use super::listed::{Section, is_contiguous_section};
use super::{allocators, is_in_team, macros, parts, uses};
use crate::analysis::bindings::mutable_in;
use crate::context::Context;
use crate::syntax::{
    Association, Clause, ClauseKind, Construct, ConstructId, DependKind, Directive, Keyword, Kind, Map, MapType, Place,
    Position,
};
use crate::walk::{Flow, Scope, Visitor, Walker};

const DEVICE_KINDS: [Kind; 5] =
    [Kind::Target, Kind::TargetData, Kind::TargetEnterData, Kind::TargetExitData, Kind::TargetUpdate];

/// The arrays of which a data directive in this function maps a section, as messages name them.
#[derive(Default)]
pub(super) struct Sectioned(pub Vec<String>);

/// Moves a device directive on a closure into it, and turns `nowait`, `depend` and `in_reduction` into tasks.
pub fn prepare(cx: &mut Context, body: &mut Vec<Stmt>) {
    if cx.constructs().any(|construct| DEVICE_KINDS.contains(&construct.kind())) {
        let parameters = Scope::of_parameters(&cx.function);
        Walker::new(cx, &mut Preparation::default()).within(parameters).statements(body);
    }
}

#[derive(Default)]
struct Preparation {
    macros: macros::Defined,
    /// For each statement around the walk, whether it gives a closure to a variable that is not `mut`.
    fixes_closure: Vec<bool>,
}

impl Visitor for Preparation {
    fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        let is_closure = |value: &Expr| {
            let construct = ConstructId::of(value).and_then(|id| cx.construct(id));
            matches!(construct.map_or(value, |construct| &construct.body), Expr::Closure(_))
        };
        self.fixes_closure.push(matches!(statement, Stmt::Local(syn::Local { pat, init: Some(init), .. })
            if is_closure(&init.expr) && mutable_in(pat).is_none()));
        Flow::Descend
    }

    fn leave_statement(&mut self, _: &mut Context, statement: &mut Stmt, scope: &Scope) {
        self.fixes_closure.pop();
        self.macros.note(statement, scope);
    }

    fn leave_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) {
        let is_for_device = |id: &ConstructId| cx.construct(*id).is_some_and(|it| DEVICE_KINDS.contains(&it.kind()));
        let Some(id) = ConstructId::of(expr).filter(is_for_device) else { return };
        let Some(mut construct) = cx.take(id) else { return };
        cx.outside = scope.clone();
        note_sections(cx, &construct);
        if construct.kind() == Kind::Target {
            allocators::gather(cx, &mut construct);
            construct.set_mark(self.macros.valid_in(scope));
            if self.fixes_closure.contains(&true) {
                construct.set_mark(uses::InFixedClosure);
            }
        }
        if construct.as_closure().is_none() {
            let construct = join_tasks(cx, construct);
            let waits = construct.clauses().peek().any(|clause| clause.kind == ClauseKind::Depend);
            let has_windows = construct.kind() == Kind::Target && is_in_team(&construct) && !waits;
            cx.put_back(id, construct);
            if let Some(borrows) = has_windows.then(|| parts::borrow_all(cx, expr)).filter(|it| !it.is_empty()) {
                *expr = parse_quote!({ #borrows #expr });
            }
            return;
        }
        match into_closure(cx, construct.clone()) {
            Ok(closure) => *expr = closure,
            Err(error) => {
                cx.report(error);
                *expr = construct.body;
            }
        }
    }

    /// A wait gives its places back only to the block that it is in, so it becomes a statement of that block.
    fn leave_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        for statement in std::mem::take(statements) {
            let id = match &statement {
                Stmt::Local(syn::Local { init: Some(init), .. }) => ConstructId::of(&init.expr),
                statement => ConstructId::of_statement(statement),
            };
            statements.extend(id.and_then(|id| take_wait(cx, id)));
            statements.push(statement);
        }
    }
}

fn note_sections(cx: &mut Context, construct: &Construct) {
    if matches!(construct.kind(), Kind::TargetData | Kind::TargetEnterData) {
        let items = construct.clauses().peek().filter(|it| it.kind == ClauseKind::Map).flat_map(|it| &it.items);
        let is_section =
            |item: &&Place| item.steps.get(item.before_subscripts().steps.len()).and_then(Section::of).is_some();
        let arrays: Vec<_> = items.filter(is_section).map(|item| cx.describe(&item.before_subscripts())).collect();
        cx.state::<Sectioned>().0.extend(arrays);
    }
}

/// The closure, with the construct as its body. Under a loop directive it takes a range for each parameter.
fn into_closure(cx: &mut Context, mut construct: Construct) -> Result<Expr> {
    let mut closure = construct.as_closure().expect("the caller has checked").clone();
    let (mut body, mut bounds) = (*closure.body, quote!());
    if construct.directive.association() == Association::Loop {
        let loops = construct.clauses().collapse();
        if closure.inputs.len() != loops {
            let message = format!("this closure is the body of {loops} loop(s), so it needs {loops} parameter(s)");
            return Err(Error::new_spanned(&closure.inputs, message));
        }
        for parameter in closure.inputs.iter_mut().rev() {
            let (pattern, ty) = match parameter.clone() {
                Pat::Type(typed) => (*typed.pat, *typed.ty),
                pattern => (pattern, parse_quote!(_)),
            };
            let [start, end] = [parse_quote!(start), parse_quote!(end)].map(|it: syn::Ident| cx.alias(&it.into()));
            let range = cx.fresh("range");
            bounds.extend(quote!(let (#start, #end) = (#range.start, #range.end);));
            let (pat, ty) = (Box::new(parse_quote!(#range)), Box::new(parse_quote!(::core::ops::Range<#ty>)));
            *parameter = Pat::Type(syn::PatType { attrs: Vec::new(), pat, colon_token: Default::default(), ty });
            body = parse_quote!(for #pattern in #start..#end { #body });
        }
    }
    (construct.body, construct.position) = (body, Position::Value);
    let construct = join_tasks(cx, construct);
    let marker = cx.defer(construct);
    let wait = ConstructId::of(&marker).and_then(|id| take_wait(cx, id));
    closure.body = parse_quote!({ #bounds #wait #marker });
    Ok(closure.into())
}

/// Wraps the construct in a target task, if it needs one.
fn join_tasks(cx: &mut Context, mut construct: Construct) -> Construct {
    let leaf = construct.kind();
    let has = |kind| construct.leaf(leaf).peek().any(|clause| clause.kind == kind);
    let is_deferred = has(ClauseKind::Nowait);
    if !is_deferred && !has(ClauseKind::InReduction) {
        return construct;
    }
    take_clauses(&mut construct, ClauseKind::Nowait).iter().for_each(|clause| _ = clause.consume());
    let mut clauses = take_clauses(&mut construct, ClauseKind::Depend);
    clauses.extend(is_deferred.then(|| implied_dependence(cx, &mut construct, &clauses)).flatten());
    clauses.extend(take_clauses(&mut construct, ClauseKind::InReduction));
    // The copy is made when the task is created, and not when it runs.
    clauses.extend(construct.leaf(leaf).peek().filter(|clause| clause.kind == ClauseKind::Firstprivate).cloned());
    if !is_deferred {
        let mut undeferred = Clause::new(ClauseKind::If, construct.span());
        undeferred.values.push(parse_quote!(false));
        clauses.push(undeferred);
    }
    let task = directive(&construct, Kind::Task, clauses);
    let (position, enclosing) = (construct.position, construct.enclosing.clone());
    construct.enclosing.push(task.clone());
    let marker = cx.defer(construct);
    Construct::new(task, parse_quote!({ #marker; }), position, enclosing)
}

/// A dependence on each section that the construct writes, so that its task does not borrow the whole array.
fn implied_dependence(cx: &mut Context, construct: &mut Construct, stated: &[Clause]) -> Option<Clause> {
    let usages = uses::collect(cx, &mut construct.body);
    let is_written = |map: &Map<'_>| match construct.kind() {
        Kind::Target => {
            usages.iter().any(|it| it.need > Some(Need::Pass) && it.place.starts_with(&map.place.before_subscripts()))
        }
        _ => map.map_type == Some(MapType::From),
    };
    let is_unstated = |map: &Map<'_>| {
        let array = map.place.before_subscripts();
        is_contiguous_section(map.place)
            && map.iterators.is_empty()
            && !stated.iter().flat_map(|it| &it.items).any(|it| it.nests_with(&array))
    };
    let mut clause = Clause::new(ClauseKind::Depend, construct.span());
    clause.words.push(DependKind::Inout.name().to_owned());
    clause.items = construct
        .leaf(construct.kind())
        .maps()
        .filter(is_unstated)
        .filter(is_written)
        .map(|map| map.place.clone())
        .collect();
    (!clause.items.is_empty()).then_some(clause)
}

/// The `taskwait!` that stands for the `depend` clauses of a device construct that is not deferred.
fn take_wait(cx: &mut Context, id: ConstructId) -> Option<Stmt> {
    let construct = cx.construct_mut(id).filter(|construct| DEVICE_KINDS.contains(&construct.kind()))?;
    let mut clauses = take_clauses(construct, ClauseKind::Depend);
    for word in clauses.iter_mut().flat_map(|clause| &mut clause.words) {
        if word == DependKind::Mutexinoutset.name() {
            DependKind::Inout.name().clone_into(word);
        }
    }
    let wait = Some(clauses).filter(|it| !it.is_empty()).map(|it| directive(construct, Kind::Taskwait, it))?;
    let wait = Construct::new(wait, parse_quote!({}), Position::Statement, construct.enclosing.clone());
    Some(Stmt::Expr(cx.defer(wait), Some(Default::default())))
}

/// Removes the clauses of one kind from the construct's first leaf.
fn take_clauses(construct: &mut Construct, kind: ClauseKind) -> Vec<Clause> {
    let leaf = construct.kind();
    construct.directive.written.extract_if(.., |clause| clause.kind == kind && clause.leaves.contains(&leaf)).collect()
}

/// A directive of one leaf, which messages call by the construct's name.
fn directive(construct: &Construct, leaf: Kind, mut written: Vec<Clause>) -> Directive {
    written.iter_mut().for_each(|clause| clause.leaves = vec![leaf]);
    Directive { name: construct.directive.name.clone(), span: construct.span(), leaves: vec![leaf], written }
}
