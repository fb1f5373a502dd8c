//! The two walks over a construct's code.

use syn::{Expr, Stmt};

use super::{Surroundings, Usage};
use crate::analysis::atomic;
use crate::context::Context;
use crate::syntax::Construct;
use crate::walk::{Flow, Scope, Use, Visitor, Walker};

#[derive(Default)]
struct Collector {
    found: Vec<Usage>,
    surroundings: Surroundings,
}

impl Visitor for Collector {
    fn outer_use(&mut self, cx: &mut Context, found: Use<'_>, scope: &Scope) {
        if let Some(binding) = cx.local(&found.name) {
            let usage = self.surroundings.usage(cx, &found, binding, scope);
            self.found.push(Usage { number: self.found.len(), ..usage });
        }
    }

    fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
        self.surroundings.atomic_target = atomic::target(construct);
        Flow::Descend
    }

    fn leave_construct(&mut self, _: &mut Context, _: &mut Construct, _: &Scope) {
        self.surroundings.atomic_target = None;
    }

    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        self.surroundings.enter_expr(expr);
        Flow::Descend
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) {
        self.surroundings.leave_expr(expr);
    }

    fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        self.surroundings.enter_statement(statement);
        Flow::Descend
    }

    fn leave_statement(&mut self, _: &mut Context, _: &mut Stmt, _: &Scope) {
        self.surroundings.leave();
    }
}

/// The uses in `parts` of the variables that `cx` has in scope.
pub fn collect(cx: &mut Context, parts: &mut [&mut Expr]) -> Vec<Usage> {
    let mut collector = Collector::default();
    for part in parts {
        Walker::new(cx, &mut collector).expr(part);
    }
    collector.found
}

/// Walks `parts`, which have not changed since [`collect`], and shows `each` every use with its number.
pub fn rewrite(cx: &mut Context, parts: &mut [&mut Expr], mut each: impl FnMut(usize, &mut Use<'_>)) {
    let mut number = 0;
    for part in parts {
        crate::walk::outer_uses(cx, part, |cx, mut found, _| {
            if cx.local(&found.name).is_some() {
                each(number, &mut found);
                number += 1;
            }
        });
    }
}
