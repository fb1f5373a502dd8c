//! Which expressions have one value for all the owners of an array's parts.

use std::rc::Rc;

use quote::ToTokens;
use syn::{Expr, Ident, UnOp};

use super::{Owners, Point, Reader};
use crate::analysis::expressions::unwrapped;
use crate::analysis::uses::{Level, Role, Usage, normalised};
use crate::analysis::{formulas, methods};
use crate::syntax::{Place, Step};
use crate::walk::{Binding, Definition, assigns};

impl<'a> Reader<'a> {
    pub(super) fn is_invariant_at(&self, expr: &Expr, point: Point<'a>) -> bool {
        let all = |parts: &[&Expr]| parts.iter().all(|part| self.is_invariant_at(part, point));
        let is_known = || self.is_eager || self.symbols.invariants.contains(expr);
        match unwrapped(expr) {
            Expr::Lit(_) => true,
            Expr::Binary(it) => !assigns(it.op) && all(&[&it.left, &it.right]),
            Expr::Cast(it) => all(&[&it.expr]),
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => all(&[&it.expr]),
            Expr::MethodCall(call) if methods::measures(&call.method) && call.args.is_empty() => {
                self.is_unchanged(&call.receiver, point, true)
            }
            Expr::MethodCall(call) => {
                let is_pure = (methods::gives_value(&call.method) && call.method != "load")
                    || (self.has_getters && call.args.is_empty() && is_known());
                is_pure && all(&[&call.receiver]) && all(&call.args.iter().collect::<Vec<_>>())
            }
            block @ Expr::Block(_) => formulas::substituted(block).is_some_and(|formula| all(&[&formula])),
            Expr::Index(_) if !is_known() => false,
            place => self.is_unchanged(place, point, false),
        }
    }

    /// Whether `expr` is an outer place that the construct does not write, or with `only_length`, does not resize.
    fn is_unchanged(&self, expr: &Expr, point: Point<'a>, only_length: bool) -> bool {
        let Some(place) = Place::from_expr(expr) else { return false };
        let has_invariant_subscripts = place.steps.iter().all(|step| match step {
            Step::Index(index) => self.is_invariant_at(index, point),
            _ => true,
        });
        let Some(name) = place.name() else { return has_invariant_subscripts };
        let id = |binding: Option<&Rc<Binding>>| binding.map(|binding| binding.id);
        let is_outer = self.inside(name, point).is_none() && id(self.outside(name, point)) == id(self.cx.local(name));
        let place = normalised(self.cx, &place).before_subscripts();
        let changes = |usage: &Usage| {
            let may_write =
                usage.effect() == Level::Write || usage.role == Role::Statement && usage.effect() == Level::Maybe;
            may_write && usage.place.nests_with(&place) && !(only_length && usage.is_element())
        };
        let is_numbered = self.outside(name, point).is_some_and(|binding| self.is_numbered(binding, 0));
        is_outer && !is_numbered && has_invariant_subscripts && !self.all_uses.iter().any(changes)
    }

    /// Whether a variable outside the construct derives from the thread's number.
    pub(super) fn is_numbered(&self, binding: &Binding, depth: usize) -> bool {
        let (Owners::Numbered(routine, true), Definition::Let(value)) = (self.owners, &binding.definition) else {
            return false;
        };
        let text = value.to_token_stream().to_string();
        let mut words =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter_map(|word| syn::parse_str(word).ok());
        let is_numbered =
            |name: Ident| self.cx.outside.lookup_from(binding, &name).is_some_and(|it| self.is_numbered(it, depth + 1));
        text.contains(routine) || (depth < 3 && words.any(is_numbered))
    }
}
