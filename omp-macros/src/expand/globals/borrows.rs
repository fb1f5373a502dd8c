//! Keeps the checked borrows of one statement apart.
//!
//! A guard is a temporary, so left alone it would last to the end of its statement, or of the loop that it heads. Then
//! `STACK.push(STACK.len())` would panic, though rustc accepts it of a plain variable.

use proc_macro2::{Ident, Span};
use quote::{ToTokens, format_ident};
use syn::visit::{self, Visit};
use syn::{Expr, parse_quote};

use super::names::{self, Names};

/// Methods whose result, by convention, does not borrow the receiver.
const OWNED_RESULTS: [&str; 9] =
    ["clone", "contains", "contains_key", "is_empty", "len", "pop", "pop_back", "pop_front", "to_vec"];

/// What to do to an expression, decided before its parts are rewritten.
pub(super) enum Shortening {
    None,
    /// End the borrow as soon as the expression has its value.
    Value,
    /// Do so for the bounds of a range that are marked.
    Bounds([bool; 2]),
    /// Evaluate the right side and the subscripts before the left side is borrowed.
    Assignment,
    /// Evaluate the arguments that are marked before the receiver is borrowed, and perhaps end their own borrows.
    Arguments {
        early: Vec<bool>,
        end_borrows: bool,
    },
}

pub(super) fn plan(names: &Names, expr: &Expr, is_unsafe: bool) -> Shortening {
    let is_part = |expr: &Expr| names.root(expr).is_some() && !names.is_global(expr);
    match expr {
        Expr::MethodCall(call) if OWNED_RESULTS.iter().any(|method| call.method == method) => {
            if names.root(&call.receiver).is_some() { Shortening::Value } else { Shortening::None }
        }
        Expr::Range(range) => {
            Shortening::Bounds([&range.start, &range.end].map(|end| end.as_deref().is_some_and(is_part)))
        }
        _ if is_unsafe => Shortening::None,
        Expr::Assign(assign) if names.root(&assign.left).is_some() => Shortening::Assignment,
        Expr::Binary(binary) if crate::walk::assigns(binary.op) && names.root(&binary.left).is_some() => {
            Shortening::Assignment
        }
        _ => Shortening::None,
    }
}

/// The plan for a method call whose result is dropped.
pub(super) fn plan_statement(names: &Names, expr: &Expr) -> Shortening {
    let Expr::MethodCall(call) = expr else { return Shortening::None };
    let Some(name) = names.root(&call.receiver) else { return Shortening::None };
    let end_borrows = names::mentions(call.args.to_token_stream(), name);
    let mut survey = Survey::default();
    call.args.iter().for_each(|argument| survey.visit_expr(argument));
    if survey.needs_expected_type || !(end_borrows || survey.calls_user_code) {
        return Shortening::None;
    }
    // A variable that cannot change stays, so that a `&mut` in it is reborrowed and not moved.
    let is_early = |argument: &Expr| !matches!(argument, Expr::Path(it) if names.is_local(&it.path) && !names.is_mutable(&it.path));
    Shortening::Arguments { early: call.args.iter().map(is_early).collect(), end_borrows }
}

#[derive(Default)]
struct Survey {
    calls_user_code: bool,
    /// A closure, or a `Box` that may be coerced, means less away from its call.
    needs_expected_type: bool,
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Closure(_) | Expr::Macro(_) => self.needs_expected_type = true,
            Expr::Call(call) if call.func.to_token_stream().to_string().contains(char::is_uppercase) => {
                self.needs_expected_type = true;
            }
            Expr::Call(_) => self.calls_user_code = true,
            Expr::MethodCall(call) => self.calls_user_code |= *call.receiver == parse_quote!(self),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

impl Shortening {
    pub(super) fn apply(self, expr: &mut Expr) {
        let mut early = Early::default();
        match (self, &mut *expr) {
            (Shortening::Value, _) => *expr = evaluated(expr),
            (Shortening::Bounds(marks), Expr::Range(range)) => {
                let marked = [&mut range.start, &mut range.end].into_iter().zip(marks).filter(|(_, mark)| *mark);
                marked.filter_map(|(end, _)| end.as_mut()).for_each(|end| **end = evaluated(end));
            }
            (
                Shortening::Assignment,
                Expr::Assign(syn::ExprAssign { left, right, .. }) | Expr::Binary(syn::ExprBinary { left, right, .. }),
            ) => {
                if !matches!(**right, Expr::Closure(_) | Expr::Lit(_)) {
                    early.take(right);
                }
                early.take_subscripts(left);
                early.bind(expr, true);
            }
            (Shortening::Arguments { early: marks, end_borrows }, Expr::MethodCall(call)) => {
                early.take_subscripts(&mut call.receiver);
                call.args.iter_mut().zip(marks).filter(|(_, mark)| *mark).for_each(|(it, _)| early.take(it));
                early.bind(expr, end_borrows);
            }
            _ => {}
        }
    }
}

/// `expr`, with its temporaries dropped at once.
fn evaluated(expr: &Expr) -> Expr {
    let value = Ident::new("__omp_value", Span::mixed_site());
    parse_quote!(({ let #value = #expr; #value }))
}

/// Operands that are moved to before their expression, in order.
#[derive(Default)]
struct Early {
    names: Vec<Ident>,
    values: Vec<Expr>,
}

impl Early {
    fn take(&mut self, operand: &mut Expr) {
        let name = format_ident!("__omp_operand_{}", self.names.len(), span = Span::mixed_site());
        self.values.push(std::mem::replace(operand, parse_quote!(#name)));
        self.names.push(name);
    }

    fn take_subscripts(&mut self, place: &mut Expr) {
        match place {
            Expr::Field(field) => self.take_subscripts(&mut field.base),
            Expr::Index(index) => {
                self.take_subscripts(&mut index.expr);
                self.take(&mut index.index);
            }
            _ => {}
        }
    }

    fn bind(self, expr: &mut Expr, end_borrows: bool) {
        let Early { names, values } = self;
        *expr = match end_borrows {
            _ if names.is_empty() => return,
            true => parse_quote!({ #(let #names = #values;)* #expr; }),
            false => parse_quote!(match (#(#values,)*) { (#(#names,)*) => { #expr; } }),
        };
    }
}
