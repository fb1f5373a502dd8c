//! The walk through Rust's own statements and expressions.

use std::rc::Rc;

use syn::visit::Visit;
use syn::{BinOp, Expr, ExprMacro, ExprUnary, Ident, Label, Local, Pat, PatIdent, PointerMutability, Stmt, UnOp};

use super::{Access, Definition, Exit, Flow, FrameKind, Use, Walker};
use crate::context::INTERNAL_PREFIX;
use crate::scope::Refutable;
use crate::syntax::{ConstructId, Place};

impl Walker<'_> {
    /// Walks one statement. What it declares stays in scope.
    pub fn statement(&mut self, statement: &mut Stmt) {
        if self.visitor.enter_statement(self.cx, statement, &self.scope) == Flow::Skip {
            return;
        }
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(it) => self.macro_call(&mut it.mac),
            Stmt::Item(_) => {}
        }
        self.visitor.leave_statement(self.cx, statement, &self.scope);
    }

    fn local(&mut self, local: &mut Local) {
        self.visitor.pattern(&mut local.pat);
        let Some(init) = &mut local.init else {
            return self.scope.bind(&local.pat, Definition::Uninitialised, Refutable::No);
        };
        self.operand(&mut init.expr, scrutinee_access([&local.pat]));
        let mut refutable = Refutable::No;
        if let Some((_, otherwise)) = &mut init.diverge {
            refutable = Refutable::Yes;
            self.framed(FrameKind::Branch, |walker| walker.expr(otherwise));
        }
        // The body of a construct is the value of a `let _`, and is too large to copy for nothing.
        if matches!(&local.pat, Pat::Type(it) if matches!(*it.pat, Pat::Wild(_))) {
            return;
        }
        self.scope.bind(&local.pat, Definition::Let(Rc::new((*init.expr).clone())), refutable);
    }

    /// Walks an expression that is used as `access` says.
    pub(super) fn operand(&mut self, expr: &mut Expr, access: Access) {
        if self.visitor.enter_expr(self.cx, expr, &self.scope) == Flow::Skip {
            return;
        }
        if let Some(id) = ConstructId::of(expr) {
            self.pending_construct(id);
        } else if starts_from_variable(expr) {
            let place = Place::from_any_expr(expr);
            self.subscripts(expr);
            self.report(place, expr, access);
        } else {
            self.parts(expr, access);
        }
        self.visitor.leave_expr(self.cx, expr, &self.scope);
    }

    pub(super) fn report(&mut self, place: Place, expr: &mut Expr, access: Access) {
        let Some(name) = place.name().filter(|name| !name.to_string().starts_with(INTERNAL_PREFIX)) else { return };
        let found = Use { name: name.clone(), place, access, expr };
        match self.scope.resolve(&found.name, None) {
            Some(binding) if !binding.is_item => self.visitor.inner_use(self.cx, found, binding, &self.scope),
            // It would be taken for the variable that the item hides.
            Some(_) if self.cx.local(&found.name).is_some() => {}
            _ => self.visitor.outer_use(self.cx, found, &self.scope),
        }
    }

    fn subscripts(&mut self, place: &mut Expr) {
        match place {
            Expr::Paren(it) => self.subscripts(&mut it.expr),
            Expr::Group(it) => self.subscripts(&mut it.expr),
            Expr::Index(it) => {
                self.subscripts(&mut it.expr);
                self.expr(&mut it.index);
            }
            _ => Place::base_of(place).into_iter().for_each(|base| self.subscripts(base)),
        }
    }

    fn each<'e>(&mut self, exprs: impl IntoIterator<Item = &'e mut Expr>, access: &Access) {
        exprs.into_iter().for_each(|expr| self.operand(expr, access.clone()));
    }

    fn parts(&mut self, expr: &mut Expr, access: Access) {
        // Only an assignment reaches through a tuple, an array or a struct to the places in it.
        let element = if access == Access::Assign { Access::Assign } else { Access::Read };
        match expr {
            Expr::Paren(it) => self.operand(&mut it.expr, access),
            Expr::Group(it) => self.operand(&mut it.expr, access),
            Expr::Array(it) => self.each(&mut it.elems, &element),
            Expr::Tuple(it) => self.each(&mut it.elems, &element),
            Expr::Struct(it) => {
                for field in &mut it.fields {
                    self.operand(&mut field.expr, element.clone());
                    if !matches!((&field.member, variable(&field.expr)), (syn::Member::Named(a), Some(b)) if a == b) {
                        field.colon_token.get_or_insert_default();
                    }
                }
                self.each(it.rest.as_deref_mut(), &Access::Read);
            }
            Expr::Assign(it) => {
                self.operand(&mut it.left, Access::Assign);
                self.expr(&mut it.right);
            }
            // A `let` in a chain of conditions binds for what follows, so it cannot have a frame of its own.
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) && !matches!(*it.right, Expr::Let(_)) => {
                self.expr(&mut it.left);
                self.framed(FrameKind::Branch, |walker| walker.expr(&mut it.right));
            }
            Expr::Binary(it) => {
                self.operand(&mut it.left, if assigns(it.op) { Access::CompoundAssign } else { Access::Read });
                self.expr(&mut it.right);
            }
            Expr::Reference(it) => self.operand(&mut it.expr, borrow(it.mutability.is_some())),
            Expr::RawAddr(it) => self.operand(&mut it.expr, borrow(matches!(it.mutability, PointerMutability::Mut(_)))),
            Expr::Call(it) => {
                self.operand(&mut it.func, Access::Call);
                self.each(&mut it.args, &element);
            }
            Expr::MethodCall(it) => {
                self.operand(&mut it.receiver, Access::Method(it.method.clone()));
                self.each(&mut it.args, &Access::Read);
            }
            Expr::Index(it) => self.each([&mut *it.expr, &mut *it.index], &Access::Read),
            Expr::Range(it) => self.each(it.start.iter_mut().chain(&mut it.end).map(|it| &mut **it), &Access::Read),
            Expr::Field(it) => self.expr(&mut it.base),
            Expr::Cast(it) => self.expr(&mut it.expr),
            Expr::Unary(it) => self.expr(&mut it.expr),
            Expr::Repeat(it) => self.expr(&mut it.expr),
            Expr::Macro(ExprMacro { mac, .. }) => self.macro_call(mac),
            Expr::Return(_) | Expr::Try(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Await(_) => self.jump(expr),
            _ => self.control_flow(expr),
        }
    }

    fn control_flow(&mut self, expr: &mut Expr) {
        let name = |label: &Option<Label>| label.as_ref().map(|label| label.name.clone());
        match expr {
            Expr::Block(it) => match name(&it.label) {
                Some(label) => self.framed(FrameKind::LabelledBlock(label), |w| w.statements(&mut it.block.stmts)),
                None => self.statements(&mut it.block.stmts),
            },
            Expr::Unsafe(it) => {
                let outer = std::mem::replace(&mut self.scope.is_unsafe, true);
                self.statements(&mut it.block.stmts);
                self.scope.is_unsafe = outer;
            }
            Expr::Async(it) => self.framed(FrameKind::Async, |walker| walker.statements(&mut it.block.stmts)),
            Expr::Closure(it) => {
                self.framed(if it.asyncness.is_some() { FrameKind::Async } else { FrameKind::Closure }, |walker| {
                    for parameter in &mut it.inputs {
                        walker.visitor.pattern(parameter);
                        walker.scope.bind(parameter, Definition::ClosureParameter, Refutable::No);
                    }
                    walker.expr(&mut it.body);
                });
            }
            Expr::ForLoop(it) => {
                self.operand(&mut it.expr, Access::Iterate);
                let iterable = Rc::new((*it.expr).clone());
                self.framed(FrameKind::Loop { label: name(&it.label) }, |walker| {
                    walker.visitor.pattern(&mut it.pat);
                    walker.scope.bind(&it.pat, Definition::For { iterable, position: Vec::new() }, Refutable::No);
                    walker.statements(&mut it.body.stmts);
                });
            }
            Expr::While(it) => self.framed(FrameKind::Loop { label: name(&it.label) }, |walker| {
                walker.expr(&mut it.cond);
                walker.statements(&mut it.body.stmts);
            }),
            Expr::Loop(it) => self.framed(FrameKind::Loop { label: name(&it.label) }, |walker| {
                walker.statements(&mut it.body.stmts);
            }),
            Expr::If(it) => {
                self.scoped(|walker| {
                    walker.expr(&mut it.cond);
                    walker.framed(FrameKind::Branch, |walker| walker.statements(&mut it.then_branch.stmts));
                });
                if let Some((_, otherwise)) = &mut it.else_branch {
                    self.framed(FrameKind::Branch, |walker| walker.expr(otherwise));
                }
            }
            Expr::Let(it) => {
                self.operand(&mut it.expr, scrutinee_access([&*it.pat]));
                self.visitor.pattern(&mut it.pat);
                self.scope.bind_match(&it.pat, &it.expr);
            }
            Expr::Match(it) => {
                self.operand(&mut it.expr, scrutinee_access(it.arms.iter().map(|arm| &arm.pat)));
                let is_certain = it.arms.len() == 1;
                for arm in &mut it.arms {
                    let walk = |walker: &mut Self| {
                        walker.visitor.pattern(&mut arm.pat);
                        walker.scope.bind_match(&arm.pat, &it.expr);
                        walker.each(arm.guard.iter_mut().map(|(_, guard)| &mut **guard), &Access::Read);
                        walker.expr(&mut arm.body);
                    };
                    if is_certain { self.scoped(walk) } else { self.framed(FrameKind::Branch, walk) }
                }
            }
            _ => {}
        }
    }

    fn jump(&mut self, expr: &mut Expr) {
        let (exit, operand) = match expr {
            Expr::Return(it) => (Exit::Return, it.expr.as_mut()),
            Expr::Try(it) => (Exit::Try, Some(&mut it.expr)),
            Expr::Break(it) => (Exit::Break(it.label.clone()), it.expr.as_mut()),
            Expr::Continue(it) => (Exit::Continue(it.label.clone()), None),
            Expr::Await(it) => (Exit::Await, Some(&mut it.base)),
            _ => return,
        };
        self.each(operand.map(|operand| &mut **operand), &Access::Read);
        let caught = matches!(&exit, Exit::Break(label) | Exit::Continue(label) if self.scope.catches(label.as_ref()));
        if !caught && !self.scope.in_closure() {
            self.visitor.exit(self.cx, exit, expr, &self.scope);
        }
    }
}

fn variable(expr: &Expr) -> Option<&Ident> {
    if let Expr::Path(it) = expr { it.path.get_ident().filter(|_| it.qself.is_none()) } else { None }
}

fn starts_from_variable(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(it) => starts_from_variable(&it.expr),
        Expr::Group(it) => starts_from_variable(&it.expr),
        Expr::Field(it) => starts_from_variable(&it.base),
        Expr::Index(it) => starts_from_variable(&it.expr),
        Expr::Unary(ExprUnary { op: UnOp::Deref(_), expr, .. }) => starts_from_variable(expr),
        _ => variable(expr).is_some(),
    }
}

fn borrow(mutable: bool) -> Access {
    if mutable { Access::BorrowMut } else { Access::Borrow }
}

/// Whether the operator is `+=` or one of its like.
pub fn assigns(op: BinOp) -> bool {
    use BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_))
}

/// How matching against the patterns uses the scrutinee.
fn scrutinee_access<'p>(patterns: impl IntoIterator<Item = &'p Pat>) -> Access {
    struct Strongest(Access);

    impl Visit<'_> for Strongest {
        fn visit_pat_ident(&mut self, it: &PatIdent) {
            if it.by_ref.is_some() && self.0 != Access::BorrowMut {
                self.0 = borrow(it.mutability.is_some());
            }
            syn::visit::visit_pat_ident(self, it);
        }
    }

    let mut strongest = Strongest(Access::Read);
    patterns.into_iter().for_each(|pattern| strongest.visit_pat(pattern));
    strongest.0
}
