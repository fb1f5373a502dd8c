//! Variables that are declared without a value, as C declares them at the top of a function.

use std::rc::Rc;

use syn::{Ident, Local, Pat, Stmt, parse_quote};

use crate::analysis::uses::forks;
use crate::context::Context;
use crate::syntax::{Clause, ClauseKind, ConstructId, Directive, Kind, Place};
use crate::walk::{Access, Binding, Definition, FrameKind, Scope, Use, Visitor, Walker};

/// Prepares the `let x;` statements of a function for the closures that its constructs become.
pub fn prepare(cx: &mut Context, body: &mut Vec<Stmt>) {
    let mut first = FirstAssignments::default();
    Walker::new(cx, &mut first).statements(body);
    for (id, name) in first.in_loops {
        make_private(cx, id, name);
    }
    let clauses = cx.constructs().flat_map(|construct| construct.clauses().peek());
    let items = clauses.filter(|clause| clause.kind == ClauseKind::Private).flat_map(|clause| &clause.items);
    let mut names: Vec<_> = items.filter_map(Place::as_variable).cloned().collect();
    names.sort();
    names.dedup();
    if !names.is_empty() {
        Walker::new(cx, &mut PrivateDeclarations(names)).statements(body);
    }
}

/// Finds the loops in which a thread first assigns a variable of its own, which a closure could not capture. Rust lets
/// no code outside the iteration read that value, so the variable may as well be private.
#[derive(Default)]
struct FirstAssignments {
    /// The variables that have been assigned, each with the construct whose private copy it was.
    assigned: Vec<(usize, Option<ConstructId>)>,
    in_loops: Vec<(ConstructId, Ident)>,
}

impl Visitor for FirstAssignments {
    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, binding: &Rc<Binding>, scope: &Scope) {
        let is_assignment = found.access == Access::Assign && found.place.steps.is_empty();
        if !is_assignment || !matches!(binding.definition, Definition::Uninitialised) {
            return;
        }
        let mut owner = None;
        for frame in &scope.frames[binding.depth..] {
            let FrameKind::Construct(id, directive) = &frame.kind else { continue };
            let copy = (*id, binding.name.clone());
            if lists(directive, &binding.name) || self.in_loops.contains(&copy) {
                owner = Some(*id);
            } else if directive.leaves.iter().copied().any(forks) || self.assigned.contains(&(binding.id, owner)) {
                return;
            } else if becomes_closure(directive.kind()) {
                self.in_loops.push(copy);
                owner = Some(*id);
            }
        }
        self.assigned.push((binding.id, owner));
    }
}

fn becomes_closure(kind: Kind) -> bool {
    matches!(kind, Kind::Distribute | Kind::For | Kind::Loop | Kind::Sections | Kind::Simd)
}

/// Whether a clause other than `shared` has the variable `name`.
fn lists(directive: &Directive, name: &Ident) -> bool {
    let clauses = directive.clauses().peek().filter(|clause| clause.kind != ClauseKind::Shared);
    clauses.flat_map(|clause| &clause.items).any(|item| item.as_variable() == Some(name))
}

fn make_private(cx: &mut Context, id: ConstructId, name: Ident) {
    let Some(construct) = cx.construct_mut(id) else { return };
    let mut clause = Clause::new(ClauseKind::Private, name.span());
    (clause.leaves, clause.items) = (vec![construct.kind()], vec![name.into()]);
    construct.directive.written.push(clause);
}

/// Gives a type to each declaration of these names, since only its private copies may ever be assigned.
struct PrivateDeclarations(Vec<Ident>);

impl Visitor for PrivateDeclarations {
    fn leave_block(&mut self, _: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        for mut statement in std::mem::take(statements) {
            let mut listed = Vec::new();
            if let Stmt::Local(Local { pat, init: None, attrs, .. }) = &mut statement {
                listed = self.0.iter().filter(|name| declares(pat, name)).collect();
                attrs.extend(listed.first().map(|_| parse_quote!(#[allow(unused)])));
            }
            statements.push(statement);
            statements.extend(listed.into_iter().map(unreached_assignment));
        }
    }
}

fn unreached_assignment(name: &Ident) -> Stmt {
    parse_quote! {
        #[allow(unreachable_code, unused, clippy::all, clippy::pedantic)]
        if false { #name = loop {}; }
    }
}

fn declares(pattern: &Pat, name: &Ident) -> bool {
    match pattern {
        Pat::Ident(it) => it.ident == *name,
        Pat::Type(it) => declares(&it.pat, name),
        Pat::Tuple(it) => it.elems.iter().any(|part| declares(part, name)),
        _ => false,
    }
}
