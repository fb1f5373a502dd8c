//! The headers of the loops that a region's teams share.
//!
//! Every team, or every thread, evaluates them for itself, and all must agree. So a header keeps only arithmetic on
//! what the region does not write, and the host evaluates the rest.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, ExprForLoop, Stmt, parse_quote};

use super::borrow::Need;
use super::hoisted::Hoisted;
use super::uses::{self, is_length};
use crate::analysis::expressions::bare_mut;
use crate::context::Context;
use crate::syntax::{Construct, Place, Step};
use crate::walk::{self, Scope};

const ADAPTORS: &[&str] = &[
    "chunks",
    "chunks_exact",
    "chunks_exact_mut",
    "chunks_mut",
    "cloned",
    "copied",
    "enumerate",
    "into_iter",
    "iter",
    "iter_mut",
    "rev",
    "skip",
    "step_by",
    "take",
    "windows",
    "zip",
];
const ARITHMETIC: &[&str] = &["div_ceil", "max", "min", "pow", "saturating_sub"];

/// Makes the headers safe to evaluate many times. Gives the number of iterations, if the host can tell it.
pub fn settle(cx: &mut Context, construct: &mut Construct, hoisted: &mut Hoisted) -> Option<Expr> {
    let usages = uses::collect(cx, &mut construct.body).into_iter().filter(|usage| usage.need > Some(Need::Pass));
    let written = usages.map(|usage| usage.place.before_subscripts()).collect();
    let loops = construct.clauses().collapse();
    let Expr::ForLoop(outermost) = &mut construct.body else { return None };
    Headers { cx, hoisted, written, outer_patterns: Scope::default() }.settle(outermost, loops)
}

struct Headers<'a> {
    cx: &'a mut Context,
    hoisted: &'a mut Hoisted,
    written: Vec<Place>,
    /// The variables of the loops so far.
    outer_patterns: Scope,
}

impl Headers<'_> {
    fn settle(&mut self, outer: &mut ExprForLoop, loops: usize) -> Option<Expr> {
        let count = self.iterable(&mut outer.expr).then(|| self.count(&outer.expr));
        if loops == 1 {
            return count;
        }
        self.outer_patterns.bind_parameter(&outer.pat);
        let [Stmt::Expr(Expr::ForLoop(inner), _)] = outer.body.stmts.as_mut_slice() else { return None };
        let (inner, runtime) = (self.settle(inner, loops - 1), self.cx.runtime());
        count.zip(inner).map(|(outer, inner)| parse_quote!(#runtime::mapping::nested_count(#outer, || #inner)))
    }

    fn count(&mut self, iterable: &Expr) -> Expr {
        let (runtime, mut iterable) = (self.cx.runtime(), iterable.clone());
        // Literals take their type from the loop's body, which is not here.
        if is_untyped(iterable.to_token_stream())
            && let Expr::Range(syn::ExprRange { start: Some(start), .. }) = bare_mut(&mut iterable)
        {
            *start = parse_quote!(::core::convert::identity::<i128>(#start));
        }
        parse_quote!(#runtime::mapping::count(#iterable))
    }

    /// Whether the host can evaluate it too, without moving anything.
    fn iterable(&mut self, iterable: &mut Expr) -> bool {
        match bare_mut(iterable) {
            Expr::Range(range) => {
                range.start.iter_mut().chain(&mut range.end).fold(true, |all, bound| self.value(bound) & all)
            }
            Expr::MethodCall(call) if ADAPTORS.iter().any(|name| call.method == name) => {
                let borrows =
                    ["chunks", "iter", "windows"].iter().any(|name| call.method.to_string().starts_with(name));
                let is_place = Place::from_expr(&call.receiver).is_some();
                let receiver = if borrows && is_place {
                    self.place(&mut call.receiver)
                } else {
                    self.iterable(&mut call.receiver)
                };
                let settle = if call.method == "zip" { Self::iterable } else { Self::value };
                call.args.iter_mut().fold(receiver, |all, argument| settle(self, argument) & all)
            }
            Expr::Reference(reference) if Place::from_expr(&reference.expr).is_some() => {
                self.place(&mut reference.expr)
            }
            place if Place::from_expr(place).is_some() => {
                self.place(place);
                false
            }
            other => {
                self.value(other);
                false
            }
        }
    }

    /// A container, of which the header uses the address and the length.
    fn place(&mut self, place: &mut Expr) -> bool {
        let subscript = match bare_mut(place) {
            Expr::Index(it) => match bare_mut(&mut it.index) {
                range @ Expr::Range(_) => self.iterable(range),
                index => self.value(index),
            },
            _ => true,
        };
        match Place::base_of(place) {
            Some(base) => self.place(base) & subscript,
            None => !self.uses_outer_pattern(place),
        }
    }

    fn value(&mut self, value: &mut Expr) -> bool {
        if self.uses_outer_pattern(value) {
            return false;
        }
        if !self.is_uniform(value) {
            self.hoisted.hoist(self.cx, value);
        }
        true
    }

    fn is_uniform(&self, value: &Expr) -> bool {
        match value {
            Expr::Lit(_) => true,
            Expr::Paren(it) => self.is_uniform(&it.expr),
            Expr::Group(it) => self.is_uniform(&it.expr),
            Expr::Cast(it) => self.is_uniform(&it.expr),
            Expr::Binary(it) => !walk::assigns(it.op) && self.is_uniform(&it.left) && self.is_uniform(&it.right),
            Expr::Unary(it) if !matches!(it.op, syn::UnOp::Deref(_)) => self.is_uniform(&it.expr),
            Expr::MethodCall(it) if is_length(&it.method) => self.uniform_place(&it.receiver).is_some(),
            Expr::MethodCall(it) if ARITHMETIC.iter().any(|name| it.method == name) => {
                self.is_uniform(&it.receiver) && it.args.iter().all(|argument| self.is_uniform(argument))
            }
            _ => self.uniform_place(value).is_some_and(|place| !self.written.iter().any(|it| it.nests_with(&place))),
        }
    }

    fn uniform_place(&self, place: &Expr) -> Option<Place> {
        let is_uniform = |step: &Step| match step {
            Step::Index(subscript) => self.is_uniform(subscript),
            _ => true,
        };
        Place::from_expr(place).filter(|place| place.steps.iter().all(is_uniform))
    }

    fn uses_outer_pattern(&mut self, value: &mut Expr) -> bool {
        let mut found = false;
        walk::outer_uses(self.cx, value, |_, used, _| found |= self.outer_patterns.lookup(&used.name).is_some());
        found
    }
}

/// Whether the tokens are arithmetic on literals that have no suffix.
fn is_untyped(tokens: TokenStream) -> bool {
    tokens.into_iter().all(|token| match token {
        TokenTree::Punct(_) => true,
        TokenTree::Literal(literal) => matches!(syn::Lit::new(literal), syn::Lit::Int(it) if it.suffix().is_empty()),
        TokenTree::Group(group) => is_untyped(group.stream()),
        TokenTree::Ident(_) => false,
    })
}
