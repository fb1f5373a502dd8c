//! The walk through constructs that have yet to be expanded.

use std::rc::Rc;

use syn::{Expr, Stmt, parse_quote};

use super::{Access, Definition, Flow, FrameKind, Walker};
use crate::scope::Refutable;
use crate::syntax::{Clause, ClauseKind, Construct, ConstructId, Place};

impl Walker<'_> {
    pub(super) fn pending_construct(&mut self, id: ConstructId) {
        let Some(mut construct) = self.cx.take(id) else { return };
        if self.visitor.enter_construct(self.cx, &mut construct, &self.scope) == Flow::Descend {
            self.framed(FrameKind::Construct(id, Rc::new(construct.directive.clone())), |walker| {
                walker.clauses(&mut construct);
                walker.expr(&mut construct.body);
            });
            self.visitor.leave_construct(self.cx, &mut construct, &self.scope);
        }
        self.cx.put_back(id, construct);
    }

    /// Walks the expressions and list items in a construct's clauses.
    pub fn clauses(&mut self, construct: &mut Construct) {
        for clause in &mut construct.directive.written {
            let outer = self.scope.clause.replace(Rc::new(clause.clone()));
            self.scoped(|walker| {
                if clause.kind == ClauseKind::Disjoint {
                    walker.bind_loop_variables(&mut construct.body);
                }
                walker.clause(clause);
            });
            self.scope.clause = outer;
        }
    }

    fn clause(&mut self, clause: &mut Clause) {
        for iterator in &mut clause.iterators {
            self.operand(&mut iterator.range, Access::Iterate);
            let name = &iterator.name;
            let definition = Definition::For { iterable: Rc::new(iterator.range.clone()), position: Vec::new() };
            self.scope.bind(&parse_quote!(#name), definition, Refutable::No);
        }
        clause.secondary.iter_mut().chain(&mut clause.values).for_each(|value| self.expr(value));
        for item in &mut clause.items {
            let mut expr = item.to_expr();
            self.operand(&mut expr, Access::Listed(clause.kind));
            *item = Place::from_any_expr(&expr);
        }
    }

    /// A stated window, as in `disjoint(a[perm[i]])`, is written in terms of the loop's variables.
    fn bind_loop_variables(&mut self, body: &mut Expr) {
        match body {
            Expr::ForLoop(it) => {
                let definition = Definition::For { iterable: Rc::new((*it.expr).clone()), position: Vec::new() };
                self.visitor.pattern(&mut it.pat);
                self.scope.bind(&it.pat, definition, Refutable::No);
                if let [Stmt::Expr(inner, _)] = it.body.stmts.as_mut_slice() {
                    self.bind_loop_variables(inner);
                }
            }
            Expr::Closure(it) => {
                for parameter in &mut it.inputs {
                    self.visitor.pattern(parameter);
                    self.scope.bind(parameter, Definition::ClosureParameter, Refutable::No);
                }
            }
            _ => {}
        }
    }
}
