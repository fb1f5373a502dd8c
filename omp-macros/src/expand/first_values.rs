//! Variables that get their first value from another thread, as in `let n; #[omp::parallel] #[omp::single] n = ..`.
//!
//! Only a value can be lent to a thread, so such a variable starts from `Default`.

use std::collections::HashMap;
use std::rc::Rc;

use syn::visit_mut::VisitMut;
use syn::{Ident, PatIdent, Stmt, parse_quote_spanned};

use crate::analysis::uses::forks;
use crate::context::{Context, shown_at};
use crate::syntax::{ClauseKind, Directive};
use crate::walk::{Access, Binding, Definition, FrameKind, Scope, Use, Visitor, Walker};

/// Gives each such variable a value just after its `let`.
pub fn prepare(cx: &mut Context, body: &mut Vec<Stmt>) {
    let mut assignments = FirstAssignments::default();
    Walker::new(cx, &mut assignments).statements(body);
    if assignments.0.values().any(|&is_lent| is_lent) {
        Walker::new(cx, &mut Declarations { is_lent: assignments.0, blocks: Vec::new() }).statements(body);
    }
}

/// For the id of each binding without a value, whether a construct must borrow it for its first assignment.
#[derive(Default)]
struct FirstAssignments(HashMap<usize, bool>);

impl Visitor for FirstAssignments {
    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, binding: &Rc<Binding>, scope: &Scope) {
        let assigns = matches!(found.access, Access::Assign | Access::Listed(ClauseKind::Lastprivate));
        if !assigns || !found.place.steps.is_empty() || !matches!(binding.definition, Definition::Uninitialised) {
            return;
        }
        let around = scope.frames[binding.depth..].iter().filter_map(|frame| match &frame.kind {
            FrameKind::Construct(_, directive) => Some(&**directive),
            _ => None,
        });
        if !around.clone().any(|directive| makes_private(directive, &binding.name)) {
            let is_lent = found.access != Access::Assign || around.flat_map(|it| &it.leaves).any(|&leaf| forks(leaf));
            self.0.entry(binding.id).or_insert(is_lent);
        }
    }
}

fn makes_private(directive: &Directive, name: &Ident) -> bool {
    directive.clauses().peek().any(|clause| match clause.kind {
        ClauseKind::Default => clause.has_word("private"),
        kind => kind == ClauseKind::Private && clause.items.iter().any(|item| item.as_variable() == Some(name)),
    })
}

struct Declarations {
    is_lent: HashMap<usize, bool>,
    /// For each block that the walk is in, the variables that each statement so far declares and that need a value.
    blocks: Vec<Vec<Vec<Ident>>>,
}

impl Visitor for Declarations {
    fn enter_block(&mut self, _: &mut Context, _: &mut Vec<Stmt>, _: &Scope) {
        self.blocks.push(Vec::new());
    }

    fn leave_statement(&mut self, _: &mut Context, statement: &mut Stmt, scope: &Scope) {
        let mut patterns = Patterns { is_lent: &self.is_lent, scope, names: Vec::new() };
        if let Stmt::Local(local) = statement {
            patterns.visit_pat_mut(&mut local.pat);
        }
        self.blocks.last_mut().expect("a statement is in a block").push(patterns.names);
    }

    fn leave_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        for (statement, names) in std::mem::take(statements).into_iter().zip(self.blocks.pop().unwrap_or_default()) {
            statements.push(statement);
            statements.extend(names.iter().map(|name| -> Stmt {
                let runtime = cx.runtime_at(name.span());
                parse_quote_spanned!(shown_at(name.span())=> #name = #runtime::data::FirstValue::first_value();)
            }));
        }
    }
}

/// Makes the variables of a pattern that need a value `mut`, and collects them.
struct Patterns<'a> {
    is_lent: &'a HashMap<usize, bool>,
    scope: &'a Scope,
    names: Vec<Ident>,
}

impl VisitMut for Patterns<'_> {
    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        if self.scope.lookup(&pattern.ident).is_some_and(|binding| self.is_lent.get(&binding.id) == Some(&true)) {
            pattern.mutability.get_or_insert_default();
            self.names.push(pattern.ident.clone());
        }
    }
}
