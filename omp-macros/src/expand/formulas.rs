//! Writes out the calls of a closure that is a formula, such as `let at = |i, j| i * n + j`.
//!
//! A subscript is then inferred and checked as if the formula stood there. And LLVM need not reach `n` through the
//! closure after each store, which would keep the loop from vectorising.

use std::rc::Rc;

use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprClosure, Ident, Local, Pat, ReturnType, Stmt, parse_quote_spanned};

use crate::analysis::bindings::mentions;
use crate::analysis::expressions::unwrapped;
use crate::analysis::formulas::{is_arithmetic, plain_name};
use crate::analysis::search;
use crate::context::{Context, shown_at};
use crate::syntax::{ClauseKind, Place};
use crate::walk::{self, Binding, Flow, FrameKind, Scope, Use, Visitor, Walker};

/// The most characters of a formula, so that formulas of formulas stay small.
const LONGEST: usize = 1000;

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
    /// Whether a macro or an item may have declared one of its names anew.
    is_obscured: bool,
    uses: usize,
    written_out: usize,
}

impl Formula {
    fn of(cx: &mut Context, local: &Local, scope: &Scope) -> Option<Self> {
        let (Pat::Ident(_), Some(init), []) = (&local.pat, &local.init, &local.attrs[..]) else { return None };
        let Expr::Closure(closure) = &*init.expr else { return None };
        let binding = scope.lookup(plain_name(&local.pat)?)?.clone();
        let is_plain = closure.asyncness.is_none() && closure.inputs.iter().all(|it| plain_name(it).is_some());
        if !is_plain || !is_arithmetic(&closure.body, true) || closure.to_token_stream().to_string().len() > LONGEST {
            return None;
        }
        let mut places = Vec::new();
        walk::outer_uses(cx, &mut closure.clone().into(), |_, found, _| places.push(found.place));
        let variable = |place: &Place| place.name().and_then(|name| scope.lookup_from(&binding, name));
        // What `move` has taken may be gone, or have changed.
        let is_steady = |place: &Place| variable(place).is_none_or(|it| !it.mutable && place.steps.is_empty());
        // Each call must get the types that the closure had. Without casts, a captured variable hands them on.
        let is_annotated =
            closure.inputs.iter().all(|it| matches!(it, Pat::Type(_))) && closure.output == ReturnType::Default;
        let is_typed = is_annotated || is_arithmetic(&closure.body, false) && !places.is_empty();
        (is_typed && (closure.capture.is_none() || places.iter().all(is_steady))).then(|| Self {
            names: places.iter().filter_map(Place::name).cloned().collect(),
            address: &raw const *init.expr,
            closure: closure.clone(),
            binding: binding.clone(),
            is_obscured: false,
            uses: 0,
            written_out: 0,
        })
    }

    /// Whether its names mean in `scope` what they meant in the closure.
    fn holds_in(&self, scope: &Scope) -> bool {
        let id = |binding: Option<&Rc<Binding>>| binding.map(|it| it.id);
        let is_same = |name| id(scope.lookup(name)) == id(scope.lookup_from(&self.binding, name));
        let mut clauses = scope.frames[self.binding.depth..].iter().flat_map(|frame| match &frame.kind {
            FrameKind::Construct(_, directive) => &directive.written[..],
            _ => &[],
        });
        let is_listed =
            |item: &Place| item.name().is_some_and(|it| self.names.contains(it) || *it == self.binding.name);
        let may_copy = clauses.any(|it| it.kind == ClauseKind::Default || it.items.iter().any(is_listed));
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

/// Whether one `macro_rules!` wrote both names, or none did. Only the `Debug` of a span shows that, as `#0 bytes(..)`.
fn have_same_hygiene(first: &Ident, second: &Ident) -> bool {
    let context = |name: &Ident| Some(format!("{:?}", name.span()).strip_prefix('#')?.split_once(' ')?.0.to_owned());
    context(first) == context(second)
}

#[derive(Default)]
struct Formulas(Vec<Formula>);

impl Formulas {
    /// Notes code that the walk cannot see into.
    fn obscure(&mut self, code: &impl ToTokens) {
        for formula in &mut self.0 {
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
        Flow::Descend
    }

    fn leave_statement(&mut self, cx: &mut Context, statement: &mut Stmt, scope: &Scope) {
        if let Stmt::Local(local) = statement {
            self.0.extend(Formula::of(cx, local, scope));
        }
    }

    fn inner_use(&mut self, _: &mut Context, _: Use<'_>, binding: &Rc<Binding>, _: &Scope) {
        self.0.iter_mut().filter(|it| it.binding.id == binding.id).for_each(|formula| formula.uses += 1);
    }

    fn leave_expr(&mut self, _: &mut Context, expr: &mut Expr, scope: &Scope) {
        let Expr::Call(call) = expr else { return };
        let Expr::Path(function) = &*call.func else { return };
        let Some(callee) = function.path.get_ident().filter(|_| !self.0.is_empty()) else { return };
        let is_callee = |it: &&mut Formula| scope.lookup(callee).is_some_and(|binding| binding.id == it.binding.id);
        if let Some(formula) = self.0.iter_mut().find(is_callee)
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
            let Some(position) = self.0.iter().position(|it| std::ptr::eq(it.address, &*init.expr)) else {
                return true;
            };
            let Formula { uses, written_out, .. } = self.0.swap_remove(position);
            attrs.extend((written_out > 0).then(|| syn::parse_quote!(#[allow(unused_variables)])));
            written_out == 0 || written_out < uses
        });
    }
}
