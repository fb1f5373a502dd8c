//! What the expressions around a use say about it.

use std::rc::Rc;

use syn::{Expr, Stmt};

use super::level::{is_privatised, level_of};
use super::{Level, Role, Usage, normalised};
use crate::analysis::bindings;
use crate::context::Context;
use crate::syntax::Place;
use crate::walk::{Access, Binding, Scope, Use, assigns};

/// Follows the expressions around the walk, to give each use its [`Role`].
#[derive(Default)]
pub struct Surroundings {
    /// The parts of the expressions that have been entered, by address.
    roles: Vec<(*const Expr, Role)>,
    marks: Vec<usize>,
    unsafe_blocks: usize,
    /// The place of the `atomic` construct that the walk is in.
    pub(super) atomic_target: Option<Place>,
}

impl Surroundings {
    pub fn enter_statement(&mut self, statement: &Stmt) {
        self.marks.push(self.roles.len());
        if let Stmt::Expr(Expr::MethodCall(call), Some(_)) = statement {
            self.roles.push((&raw const *call.receiver, Role::Statement));
        }
    }

    pub fn enter_expr(&mut self, expr: &Expr) {
        self.marks.push(self.roles.len());
        let own = self.role_of(expr);
        let mut give = |parts: &mut dyn Iterator<Item = &Expr>, role| {
            self.roles.extend(parts.map(|part| (std::ptr::from_ref(part), role)));
        };
        match expr {
            Expr::Binary(it) if assigns(it.op) => give(&mut [&*it.right].into_iter(), Role::Operand),
            Expr::Binary(it) => give(&mut [&*it.left, &*it.right].into_iter(), Role::Operand),
            Expr::Cast(it) => give(&mut [&*it.expr].into_iter(), Role::Operand),
            Expr::Unary(it) => give(&mut [&*it.expr].into_iter(), Role::Operand),
            Expr::Range(it) => give(&mut it.start.iter().chain(&it.end).map(|end| &**end), Role::Bound),
            Expr::Call(it) => give(&mut it.args.iter(), Role::Argument),
            Expr::MethodCall(it) => give(&mut it.args.iter(), Role::Argument),
            Expr::Reference(it) if it.mutability.is_some() && own == Role::Argument => {
                give(&mut [&*it.expr].into_iter(), own);
            }
            Expr::Unsafe(_) => self.unsafe_blocks += 1,
            _ => {}
        }
        let mut place = expr;
        while let Expr::Index(syn::ExprIndex { expr: base, .. }) | Expr::Field(syn::ExprField { base, .. }) = place {
            if let Expr::Index(it) = place {
                self.roles.push((&raw const *it.index, Role::Operand));
            }
            place = base;
        }
    }

    pub fn leave_expr(&mut self, expr: &Expr) {
        self.unsafe_blocks = self.unsafe_blocks.saturating_sub(usize::from(matches!(expr, Expr::Unsafe(_))));
        self.leave();
    }

    pub fn leave(&mut self) {
        self.roles.truncate(self.marks.pop().unwrap_or(0));
    }

    fn role_of(&self, expr: &Expr) -> Role {
        self.roles.iter().rev().find(|(part, _)| std::ptr::eq(*part, expr)).map_or(Role::Other, |known| known.1)
    }

    /// Describes a use of `binding`.
    pub fn usage(&self, cx: &Context, found: &Use<'_>, binding: &Rc<Binding>, scope: &Scope) -> Usage {
        let place = normalised(cx, &found.place);
        let is_privatised = is_privatised(cx, &place, scope);
        let mut usage = Usage {
            number: 0,
            name: found.name.clone(),
            binding: binding.clone(),
            array_steps: place.before_subscripts().steps.len(),
            place,
            written: found.place.clone(),
            access: found.access.clone(),
            level: level_of(&found.access, scope),
            role: self.role_of(found.expr),
            is_atomic: self.atomic_target.as_ref() == Some(&found.place)
                && matches!(found.access, Access::Borrow | Access::BorrowMut),
            is_unsafe: self.unsafe_blocks > 0,
            is_privatised,
            scope: scope.clone(),
        };
        // A method whose value is dropped is the user's own, such as a `clamp` in place.
        if usage.role == Role::Statement && matches!(usage.access, Access::Method(_)) {
            usage.level = usage.level.max(Level::Maybe);
        }
        if usage.passes_reference() {
            usage.level = Level::Maybe;
        } else if usage.level == Level::Maybe && !bindings::is_writable(binding) {
            usage.level = Level::Read;
        }
        usage
    }
}
