//! Variables that are written only from within, such as atomics, or not at all. A dependence other than `in` still
//! borrows them mutably, so their `let` is given the `mut` that serial code has no use for.

use std::rc::Rc;

use syn::visit_mut::VisitMut;
use syn::{Expr, PatIdent, Stmt};

use crate::analysis::bindings;
use crate::context::Context;
use crate::syntax::{ClauseKind, DependKind};
use crate::walk::{Access, Binding, Definition, Scope, Use, Visitor, Walker};

pub fn make_mutable(cx: &mut Context, body: &mut Vec<Stmt>) {
    let mut tokens = Tokens(Vec::new());
    // The first walk finds the uses, which come after the declarations that the second changes.
    for _ in 0..2 {
        Walker::new(cx, &mut tokens).statements(body);
    }
}

/// The ids of the bindings.
struct Tokens(Vec<usize>);

fn is_owned(value: &Expr) -> bool {
    let is_constructor =
        |path: &syn::Path| path.segments.last().is_some_and(|it| it.ident == "new" || it.ident == "default");
    match value {
        Expr::Call(it) => matches!(&*it.func, Expr::Path(function) if is_constructor(&function.path)),
        Expr::MethodCall(it) => it.method == "collect",
        _ => bindings::is_literal(value),
    }
}

impl Visitor for Tokens {
    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, binding: &Rc<Binding>, scope: &Scope) {
        let writes = |kind| !matches!(kind, Some(DependKind::In | DependKind::Depobj));
        if found.access == Access::Listed(ClauseKind::Depend)
            && scope.clause.as_ref().is_some_and(|clause| writes(clause.word()))
            && matches!(&binding.definition, Definition::Let(value) if is_owned(value))
        {
            self.0.push(binding.id);
        }
    }

    fn leave_statement(&mut self, _: &mut Context, statement: &mut Stmt, scope: &Scope) {
        struct Patterns<'a>(&'a [usize], &'a Scope);

        impl VisitMut for Patterns<'_> {
            fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
                if self.1.lookup(&pattern.ident).is_some_and(|binding| self.0.contains(&binding.id)) {
                    pattern.mutability.get_or_insert_default();
                }
            }
        }

        if let Stmt::Local(local) = statement {
            Patterns(&self.0, scope).visit_pat_mut(&mut local.pat);
        }
    }
}
