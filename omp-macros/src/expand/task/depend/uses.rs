//! The uses that a task's body makes of a variable that has a ledger.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Ident};

use super::path;
use crate::analysis::methods;
use crate::context::Context;
use crate::expand::task::Notes;
use crate::expand::task::variable::{self, Variable};
use crate::syntax::{ClauseKind, Construct, Kind, Place};
use crate::walk::{self, Access, Binding, Definition, Flow, Scope, Use, Visitor, Walker};

/// Whether the syntax leaves it open that the use writes the variable.
pub fn may_write(variable: &Variable, found: &Use<'_>) -> bool {
    match &found.access {
        Access::Listed(ClauseKind::Firstprivate | ClauseKind::Private | ClauseKind::Shared) => false,
        Access::Listed(ClauseKind::To) => false,
        Access::Read | Access::Iterate => variable.is_passed_on(found),
        Access::Borrow | Access::FormatCapture => false,
        _ => !variable::measures(found),
    }
}

/// One use of the variable in the body.
pub struct Sighting {
    pub span: Span,
    pub subscripts: Vec<Expr>,
    /// How many of them have the value that they had when the task was created.
    pub stable: usize,
    pub access: Access,
    pub may_write: bool,
    /// Whether it gives a borrow that may be live beside another.
    pub borrows: bool,
    /// The outermost call that it is an argument of.
    pub call: Option<usize>,
    /// Whether it is in a construct that shares it with other threads, and so needs a reference.
    pub is_shared_on: bool,
    pub is_critical: bool,
}

/// Whether a subscript has a call that is unlikely to be a function of its arguments alone, such as `next()`.
fn may_vary(subscript: &Expr) -> bool {
    struct Calls(bool);

    impl Visit<'_> for Calls {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::Call(call) => call.args.is_empty(),
                Expr::MethodCall(call) => call.method == "load" || !methods::gives_value(&call.method),
                Expr::Reference(reference) => reference.mutability.is_some(),
                _ => false,
            };
            visit::visit_expr(self, expr);
        }
    }

    let mut calls = Calls(false);
    calls.visit_expr(subscript);
    calls.0
}

/// Finds the uses of a variable in a task's body.
pub struct Search<'a> {
    variable: &'a Variable,
    copies: Vec<Ident>,
    /// The names that the body assigns to.
    written: Vec<Ident>,
    /// How many assignments to the variable the walk is in, and how many calls.
    assignments: usize,
    /// How many of those assignments are `+=` or its like, which may keep a borrow from their right side.
    updates: usize,
    calls: usize,
    outermost_calls: usize,
    uses: Vec<Sighting>,
}

impl<'a> Search<'a> {
    pub fn run(cx: &mut Context, task: &mut Construct, variable: &'a Variable) -> Vec<Sighting> {
        let (copies, written, uses) = (Notes::of(task).copies, Vec::new(), Vec::new());
        let mut search =
            Search { variable, copies, written, assignments: 0, updates: 0, calls: 0, outermost_calls: 0, uses };
        // The first walk finds what is written.
        for _ in 0..2 {
            search.uses.clear();
            Walker::new(cx, &mut search).expr(&mut task.body);
        }
        search.uses
    }

    fn is_stable(&self, tokens: TokenStream, scope: &Scope) -> bool {
        let is_copy = |binding: &Binding| match &binding.definition {
            Definition::Let(value) => {
                Place::from_any_expr(value).as_variable().is_some_and(|it| self.copies.contains(it))
            }
            _ => false,
        };
        tokens.into_iter().all(|token| match token {
            TokenTree::Group(group) => self.is_stable(group.stream(), scope),
            TokenTree::Ident(name) => {
                !self.written.contains(&name) && scope.resolve(&name, None).is_none_or(|it| is_copy(it))
            }
            _ => true,
        })
    }

    fn assigns(&self, expr: &Expr) -> bool {
        let target = match expr {
            Expr::Assign(it) => &it.left,
            Expr::Binary(it) if walk::assigns(it.op) => &it.left,
            _ => return false,
        };
        self.variable.steps_in(&Place::from_any_expr(target)).is_some()
    }
}

impl Visitor for Search<'_> {
    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        self.assignments += usize::from(self.assigns(expr));
        self.updates += usize::from(self.assigns(expr) && matches!(expr, Expr::Binary(_)));
        if matches!(expr, Expr::Call(_) | Expr::MethodCall(_)) {
            self.outermost_calls += usize::from(self.calls == 0);
            self.calls += 1;
        }
        Flow::Descend
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) {
        self.assignments -= usize::from(self.assigns(expr));
        self.updates -= usize::from(self.assigns(expr) && matches!(expr, Expr::Binary(_)));
        self.calls -= usize::from(matches!(expr, Expr::Call(_) | Expr::MethodCall(_)));
    }

    fn inner_use(&mut self, _: &mut Context, found: Use<'_>, _: &std::rc::Rc<Binding>, _: &Scope) {
        self.written.extend(found.access.is_write().then_some(found.name));
    }

    fn outer_use(&mut self, _: &mut Context, found: Use<'_>, scope: &Scope) {
        self.written.extend(found.access.is_write().then(|| found.name.clone()));
        let Some(start) = self.variable.steps_in(&found.place) else { return };
        let subscripts = path::subscripts(&found.place, start).0;
        let is_value = matches!(found.access, Access::Read | Access::Assign | Access::CompoundAssign);
        let runs_here =
            |kind| matches!(kind, Kind::Critical | Kind::Atomic | Kind::Taskgroup | Kind::Task | Kind::Taskwait);
        self.uses.push(Sighting {
            span: found.name.span(),
            stable: subscripts
                .iter()
                .take_while(|it| !may_vary(it) && self.is_stable(it.to_token_stream(), scope))
                .count(),
            subscripts,
            may_write: may_write(self.variable, &found),
            borrows: match found.access {
                Access::BorrowMut => true,
                Access::Borrow if self.updates > 0 => true,
                _ => !is_value && self.assignments == 0,
            },
            call: (self.calls > 0).then_some(self.outermost_calls),
            is_shared_on: scope.constructs().any(|(_, directive)| !runs_here(directive.kind())),
            is_critical: scope.constructs().any(|(_, directive)| directive.kind() == Kind::Critical),
            access: found.access,
        });
    }
}
