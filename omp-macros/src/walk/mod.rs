//! The one walk over user code that every analysis and rewrite shares.
//!
//! A [`Visitor`] is shown each use of a variable and each way out of the code, in source order, with the [`Scope`] at
//! that point. The walk goes into subscripts, macro arguments and pending constructs, but not into nested items. It
//! sees syntax only, so what it reports may choose a wrapper but never justify `unsafe`.

mod constructs;
mod expressions;
mod format_string;
mod items;
pub mod macro_arguments;
mod macros;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use syn::{Expr, ExprParen, ExprUnary, Ident, Lifetime, Pat, Stmt, UnOp, token};

use crate::context::{Context, shown_at};
pub use crate::scope::{Binding, Definition, Frame, FrameKind, Scope};
use crate::syntax::{ClauseKind, Construct, Place, Step};
pub use expressions::assigns;
pub use items::Qualifiers;

/// What a walk calls. Every method may rewrite what it is shown.
#[allow(unused_variables)]
pub trait Visitor {
    /// A use of a place whose root is bound outside the walked code, or is an item. Its subscripts come first.
    fn outer_use(&mut self, cx: &mut Context, found: Use<'_>, scope: &Scope) {}

    /// A use of a place whose root is bound inside the walked code.
    fn inner_use(&mut self, cx: &mut Context, found: Use<'_>, binding: &Rc<Binding>, scope: &Scope) {}

    /// Control flow that leaves the walked code. Its operand comes first.
    fn exit(&mut self, cx: &mut Context, exit: Exit, expr: &mut Expr, scope: &Scope) {}

    /// A pending construct, before its clauses and its body. `scope` is the one outside it.
    fn enter_construct(&mut self, cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Flow {
        Flow::Descend
    }

    /// A pending construct that was not skipped, after its body.
    fn leave_construct(&mut self, cx: &mut Context, construct: &mut Construct, scope: &Scope) {}

    /// An expression, before its parts. A place counts as one expression, whose parts are its subscripts.
    fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
        Flow::Descend
    }

    /// An expression that was not skipped, after its parts. This is where to wrap a construct's marker.
    fn leave_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) {}

    /// A pattern, before its variables come into scope.
    fn pattern(&mut self, pattern: &mut Pat) {}

    /// A statement, before its parts.
    fn enter_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) -> Flow {
        Flow::Descend
    }

    /// A statement that was not skipped, after its parts.
    fn leave_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) {}

    /// The statements of a block, before any of them.
    fn enter_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, scope: &Scope) {}

    /// The statements of a block, after all of them.
    fn leave_block(&mut self, cx: &mut Context, statements: &mut Vec<Stmt>, scope: &Scope) {}
}

/// Whether the walk goes into what it has just shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Descend,
    Skip,
}

/// One use of a place.
pub struct Use<'a> {
    /// The identifier from which the place starts.
    pub name: Ident,
    /// The place as it was before this walk rewrote any of its subscripts.
    pub place: Place,
    pub access: Access,
    /// The whole place expression.
    pub expr: &'a mut Expr,
}

impl Use<'_> {
    /// Replaces the root and the first `steps` steps. Parentheses are added where they are needed.
    pub fn replace_prefix(&mut self, steps: usize, mut replacement: Expr) {
        if let Expr::Unary(ExprUnary { op: UnOp::Deref(star), .. }) = &mut replacement {
            // rustc shows a wrong type where the expression starts.
            star.span = shown_at(self.name.span());
        }
        // The printer would add them too, but with a span that moves a panic to the line of `#[omp::enable]`.
        let is_followed = steps < self.place.steps.len() && self.place.steps[steps] != Step::Deref;
        let is_receiver = steps == self.place.steps.len() && matches!(self.access, Access::Method(_) | Access::Call);
        if matches!(replacement, Expr::Unary(_)) && (is_followed || is_receiver) {
            let paren_token = token::Paren(self.name.span());
            replacement = Expr::Paren(ExprParen { attrs: Vec::new(), paren_token, expr: Box::new(replacement) });
        }
        let prefix = (steps..self.place.steps.len()).try_fold(&mut *self.expr, |expr, _| Place::base_of(expr));
        *prefix.expect("the expression has a base for each step of its place") = replacement;
    }
}

/// How a place is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    /// By value, or as an operand.
    Read,
    /// `&x`, a scrutinee bound by `ref`, or an argument of a standard formatting macro.
    Borrow,
    /// `&mut x`, or a scrutinee bound by `ref mut`.
    BorrowMut,
    /// `x = ..`, also within a tuple.
    Assign,
    /// `x += ..` and its like.
    CompoundAssign,
    /// The receiver of this method.
    Method(Ident),
    /// `x(..)`
    Call,
    /// `for .. in x`
    Iterate,
    /// A whole argument of this macro, which may do anything with it.
    MacroArgument(Ident),
    /// `{x}` in a format string. A rewrite becomes a named argument.
    FormatCapture,
    /// An identifier in a macro whose arguments are not expressions. It may be no variable at all.
    Opaque,
    /// An item in the list of a pending construct's clause, which is [`Scope::clause`].
    Listed(ClauseKind),
}

impl Access {
    /// Whether the syntax alone shows that the place is written.
    pub fn is_write(&self) -> bool {
        matches!(self, Access::BorrowMut | Access::Assign | Access::CompoundAssign)
    }
}

/// A way out of the walked code. Those inside closures and `async` blocks do not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Return,
    /// `?`
    Try,
    Break(Option<Lifetime>),
    Continue(Option<Lifetime>),
    Await,
}

/// A walk in progress.
pub struct Walker<'a> {
    cx: &'a mut Context,
    visitor: &'a mut dyn Visitor,
    scope: Scope,
}

impl<'a> Walker<'a> {
    /// A walk that starts with nothing in scope.
    pub fn new(cx: &'a mut Context, visitor: &'a mut dyn Visitor) -> Self {
        Walker { cx, visitor, scope: Scope::default() }
    }

    /// Starts from `scope`, whose bindings then count as inside.
    pub fn within(self, scope: Scope) -> Self {
        Walker { scope, ..self }
    }

    /// Walks an expression whose value is read.
    pub fn expr(&mut self, expr: &mut Expr) {
        self.operand(expr, Access::Read);
    }

    /// Walks the statements of a block.
    pub fn statements(&mut self, statements: &mut Vec<Stmt>) {
        self.visitor.enter_block(self.cx, statements, &self.scope);
        self.scoped(|walker| {
            walker.scope.bind_items(items::declared_by(statements, walker.cx.state()));
            statements.iter_mut().for_each(|statement| walker.statement(statement));
        });
        self.visitor.leave_block(self.cx, statements, &self.scope);
    }

    /// Ends the bindings that `walk` makes.
    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let bindings = self.scope.bindings.len();
        walk(self);
        self.scope.bindings.truncate(bindings);
    }

    fn framed(&mut self, kind: FrameKind, walk: impl FnOnce(&mut Self)) {
        self.scope.enter(kind);
        self.scoped(walk);
        self.scope.frames.pop();
    }
}

/// Calls `each` for every use in `expr` of a place whose root is not bound there.
pub fn outer_uses(cx: &mut Context, expr: &mut Expr, each: impl FnMut(&mut Context, Use<'_>, &Scope)) {
    struct OuterUses<F>(F);

    impl<F: FnMut(&mut Context, Use<'_>, &Scope)> Visitor for OuterUses<F> {
        fn outer_use(&mut self, cx: &mut Context, found: Use<'_>, scope: &Scope) {
            (self.0)(cx, found, scope);
        }
    }

    Walker::new(cx, &mut OuterUses(each)).expr(expr);
}

/// Calls `each` for every way out of `expr`.
pub fn exits(cx: &mut Context, expr: &mut Expr, each: impl FnMut(&mut Context, Exit, &mut Expr, &Scope)) {
    struct Exits<F>(F);

    impl<F: FnMut(&mut Context, Exit, &mut Expr, &Scope)> Visitor for Exits<F> {
        fn exit(&mut self, cx: &mut Context, exit: Exit, expr: &mut Expr, scope: &Scope) {
            (self.0)(cx, exit, expr, scope);
        }
    }

    Walker::new(cx, &mut Exits(each)).expr(expr);
}
