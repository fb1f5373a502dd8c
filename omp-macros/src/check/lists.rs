//! Looks up the variables that clauses list, where no expansion would.

use syn::visit::Visit;
use syn::{Block, Ident, PatIdent};

use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Kind, is_capitalised};
use crate::walk::{Access, Flow, Scope, Use, Visitor, Walker};

/// Refuses an unknown name in a clause that has no effect. Drops from `private` what the body declares itself, as a
/// loop ported from C does its counters.
pub fn check(cx: &mut Context, body: &mut Block) {
    let parameters = Scope::of_parameters(&cx.function);
    Walker::new(cx, &mut Lists).within(parameters).statements(&mut body.stmts);
}

struct Lists;

impl Visitor for Lists {
    fn enter_construct(&mut self, cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Flow {
        let is_declared_inside = |name: &Ident| {
            let mut search = Declaration { name, is_found: false };
            cx.constructs().map(|other| &other.body).chain([&construct.body]).for_each(|it| search.visit_expr(it));
            scope.lookup(name).is_none() && search.is_found
        };
        for clause in construct.directive.written.iter_mut().filter(|clause| clause.kind == ClauseKind::Private) {
            clause.items.retain(|item| !item.as_variable().is_some_and(is_declared_inside));
            if clause.items.is_empty() {
                clause.consume();
            }
        }
        Flow::Descend
    }

    fn outer_use(&mut self, cx: &mut Context, found: Use<'_>, scope: &Scope) {
        let in_flush = scope.constructs().next_back().is_some_and(|(_, directive)| directive.kind() == Kind::Flush);
        if let Access::Listed(clause) = found.access
            && (clause.may_be_ignored() || in_flush)
            && !is_capitalised(&found.name)
        {
            cx.error(found.name.span(), format!("there is no variable `{}` here", found.name));
        }
    }
}

struct Declaration<'a> {
    name: &'a Ident,
    is_found: bool,
}

impl Visit<'_> for Declaration<'_> {
    fn visit_pat_ident(&mut self, pattern: &PatIdent) {
        self.is_found |= pattern.ident == *self.name;
    }
}
