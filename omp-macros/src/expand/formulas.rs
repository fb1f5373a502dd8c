//! Writes out the calls of a closure that is a formula, such as `let at = |i, j| i * n + j`.
//!
//! A subscript is then inferred and checked as if the formula stood there. And LLVM need not reach `n` through the
//! closure after each store, which would keep the loop from vectorising.

use std::rc::Rc;

use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprClosure, Ident, Local, Pat, ReturnType, Stmt, Type, parse_quote_spanned};

use crate::analysis::bindings::{any_ident, have_same_hygiene, mentions};
use crate::analysis::expressions::unwrapped;
use crate::analysis::formulas::{LONGEST, is_all_literals, is_arithmetic, plain_name};
use crate::analysis::search;
use crate::context::{Context, shown_at};
use crate::syntax::{Clause, ClauseKind, ConstructId, Kind, Place};
use crate::walk::{self, Binding, Flow, FrameKind, Scope, Use, Visitor, Walker};

/// Rewrites the calls in the `body` of a function.
pub fn prepare(cx: &mut Context, body: &mut Vec<Stmt>) {
    if cx.constructs().next().is_some() {
        let parameters = Scope::of_parameters(&cx.function);
        Walker::new(cx, &mut Formulas::default()).within(parameters).statements(body);
    }
}

struct Formula {
    binding: Rc<Binding>,
    closure: ExprClosure,
    /// Where the closure lies in the function, which tells its `let`.
    address: *const Expr,
    /// The variables and items that it reads.
    names: Vec<Ident>,
    /// The [`Formulas::barriers`] around it.
    barriers: usize,
    /// Whether a macro or an item may have declared one of its names anew.
    is_obscured: bool,
    uses: usize,
    written_out: usize,
}

impl Formula {
    fn of(cx: &mut Context, local: &Local, scope: &Scope, barriers: usize) -> Option<Self> {
        let (Pat::Ident(_), Some(init), []) = (&local.pat, &local.init, &local.attrs[..]) else { return None };
        let Expr::Closure(closure) = &*init.expr else { return None };
        let binding = scope.lookup(plain_name(&local.pat)?)?.clone();
        let is_own_name = |parameter| {
            plain_name(parameter).is_some_and(|name| {
                !any_ident(closure.body.to_token_stream(), &mut |it| it == name && !have_same_hygiene(it, name))
            })
        };
        let is_plain =
            closure.asyncness.is_none() && closure.attrs.is_empty() && closure.inputs.iter().all(is_own_name);
        if !is_plain || !is_arithmetic(&closure.body, true) || closure.to_token_stream().to_string().len() > LONGEST {
            return None;
        }
        let mut places = Vec::new();
        walk::outer_uses(cx, &mut closure.clone().into(), |_, found, _| places.push(found.place));
        let variable = |place: &Place| place.name().and_then(|name| scope.lookup_from(&binding, name));
        // What `move` has taken may be gone, or have changed.
        let is_steady = |place: &Place| variable(place).is_none_or(|it| !it.mutable && place.steps.is_empty());
        let is_copied = closure.capture.is_some();
        if !keeps_types(closure, !places.is_empty()) || is_copied && !places.iter().all(is_steady) {
            return None;
        }
        Some(Self {
            names: places.iter().filter_map(Place::name).cloned().collect(),
            address: &raw const *init.expr,
            closure: closure.clone(),
            binding,
            barriers,
            is_obscured: false,
            uses: 0,
            written_out: 0,
        })
    }

    /// Whether its names mean in `scope` what they meant in the closure.
    fn holds_in(&self, scope: &Scope) -> bool {
        let id = |binding: Option<&Rc<Binding>>| binding.map(|it| it.id);
        let is_same = |name| id(scope.lookup(name)) == id(scope.lookup_from(&self.binding, name));
        let is_listed =
            |item: &Place| item.name().is_some_and(|it| self.names.contains(it)) || mentions(item, &self.binding.name);
        let copies = |it: &Clause| it.kind == ClauseKind::Default || it.items.iter().any(is_listed);
        let may_copy = scope.frames[self.binding.depth..].iter().any(|frame| {
            matches!(&frame.kind, FrameKind::Construct(_, it) if it.has(Kind::Task) || it.written.iter().any(copies))
        });
        !self.is_obscured && !may_copy && self.names.iter().all(is_same)
    }

    fn write_out(&mut self, call: &ExprCall, callee: &Ident) -> Expr {
        self.written_out += 1;
        let names = self.closure.inputs.iter().map(plain_name);
        let types = self.closure.inputs.iter().map(|it| match it {
            Pat::Type(it) => it.ty.to_token_stream(),
            _ => quote!(_),
        });
        let (arguments, value) = (call.args.iter(), unwrapped(&self.closure.body));
        parse_quote_spanned!(shown_at(callee.span())=> ({
            let (#(#names,)*): (#(#types,)*) = (#(#arguments,)*);
            #value
        }))
    }
}

/// Whether each call gets the types that the closure had, also without the other calls.
fn keeps_types(closure: &ExprClosure, captures: bool) -> bool {
    /// Whether `name` is a term or a factor, and so has the type of the whole.
    fn decides_type(expr: &Expr, name: &Ident) -> bool {
        match unwrapped(expr) {
            Expr::Binary(it) => decides_type(&it.left, name) || decides_type(&it.right, name),
            other => matches!(other, Expr::Path(it) if it.path.is_ident(name)),
        }
    }
    let is_usize = |ty: &Type| matches!(ty, Type::Path(it) if it.path.is_ident("usize"));
    let gives_usize = |parameter: &Pat| {
        matches!(parameter, Pat::Type(it) if is_usize(&it.ty))
            && plain_name(parameter).is_some_and(|name| decides_type(&closure.body, name))
    };
    let keeps_output = match &closure.output {
        ReturnType::Default => !is_all_literals(&closure.body),
        ReturnType::Type(_, ty) => is_usize(ty) && closure.inputs.iter().any(gives_usize),
    };
    // Without casts, a captured variable hands its type on.
    let keeps_inputs =
        closure.inputs.iter().all(|it| matches!(it, Pat::Type(_))) || captures && is_arithmetic(&closure.body, false);
    keeps_inputs && keeps_output
}

/// Whether a call within `expr` must stay as it is. A macro may bind names or print its arguments, and `move` would take
/// what the closure has only borrowed.
fn is_barrier(expr: &Expr) -> bool {
    match expr {
        Expr::Closure(it) => it.capture.is_some(),
        Expr::Macro(_) => ConstructId::of(expr).is_none(),
        _ => matches!(expr, Expr::Async(_)),
    }
}

#[derive(Default)]
struct Formulas {
    known: Vec<Formula>,
    /// How many expressions around the walk [are barriers](is_barrier).
    barriers: usize,
}

impl Formulas {
    /// Notes code that the walk cannot see into.
    fn obscure(&mut self, code: &impl ToTokens) {
        for formula in &mut self.known {
            let is_named = mentions(code, &formula.binding.name);
            formula.is_obscured |= is_named || formula.names.iter().any(|name| mentions(code, name));
            formula.uses += usize::from(is_named);
        }
    }
}

impl Visitor for Formulas {
    fn enter_block(&mut self, _: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        statements.iter().filter(|it| matches!(it, Stmt::Item(_))).for_each(|item| self.obscure(item));
    }

    fn enter_statement(&mut self, _: &mut Context, statement: &mut Stmt, _: &Scope) -> Flow {
        match statement {
            Stmt::Item(item @ syn::Item::Macro(_)) => self.obscure(item),
            Stmt::Macro(it) if !search::is_known_macro(&it.mac) => self.obscure(&it.mac.tokens),
            _ => {}
        }
        self.barriers += usize::from(matches!(statement, Stmt::Macro(_)));
        Flow::Descend
    }

    fn enter_expr(&mut self, _: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
        self.barriers += usize::from(is_barrier(expr));
        Flow::Descend
    }

    fn leave_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) {
        self.barriers -= usize::from(matches!(statement, Stmt::Macro(_)));
        if let Stmt::Local(local) = statement {
            self.known.extend(Formula::of(cx, local, scope, self.barriers));
        }
    }

    fn inner_use(&mut self, _: &mut Context, _: Use<'_>, binding: &Rc<Binding>, _: &Scope) {
        self.known.iter_mut().filter(|it| it.binding.id == binding.id).for_each(|formula| formula.uses += 1);
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, scope: &Scope) {
        self.barriers -= usize::from(is_barrier(expr));
        let Expr::Call(call) = expr else { return };
        let Expr::Path(function) = &*call.func else { return };
        let Some(callee) = function.path.get_ident().filter(|_| !self.known.is_empty()) else { return };
        let is_callee = |it: &&mut Formula| scope.lookup(callee).is_some_and(|binding| binding.id == it.binding.id);
        if let Some(formula) = self.known.iter_mut().find(is_callee)
            && formula.barriers == self.barriers
            && call.attrs.is_empty()
            && call.args.len() == formula.closure.inputs.len()
            && call.args.iter().all(|argument| is_arithmetic(argument, true))
            && have_same_hygiene(callee, &formula.binding.name)
            && formula.holds_in(scope)
        {
            *expr = formula.write_out(call, callee);
        }
    }

    /// A closure that nothing calls any more would draw a warning, and its parameters might have no types.
    fn leave_block(&mut self, _: &mut Context, statements: &mut Vec<Stmt>, _: &Scope) {
        statements.retain_mut(|statement| {
            let Stmt::Local(Local { attrs, init: Some(init), .. }) = statement else { return true };
            let Some(position) = self.known.iter().position(|it| std::ptr::eq(it.address, &*init.expr)) else {
                return true;
            };
            let Formula { uses, written_out, .. } = self.known.swap_remove(position);
            attrs.extend((written_out > 0).then(|| syn::parse_quote!(#[allow(unused_variables)])));
            written_out == 0 || written_out < uses
        });
    }
}
