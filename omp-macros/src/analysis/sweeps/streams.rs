//! Whether a nest only walks along its arrays, which is what the widest vectors do best.

use syn::{Block, Expr, Pat};

use super::linear::Reader;
use super::{Found, Survey};
use crate::analysis::bindings::mentions;
use crate::analysis::expressions::{literal, unwrapped};
use crate::context::Context;
use crate::syntax::Step;
use crate::walk::{Flow, Scope, Visitor, Walker};

/// Whether each innermost loop of `for pattern in iterable body` goes from element to neighbouring element. With wide
/// vectors LLVM would gather and scatter any others, which is slower than taking them one by one.
pub fn streams(cx: &mut Context, pattern: &Pat, iterable: &Expr, body: &mut Block) -> bool {
    struct Inner(Option<bool>);

    impl Visitor for Inner {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, _: &Scope) -> Flow {
            let Expr::ForLoop(it) = expr else { return Flow::Descend };
            self.0 = Some(self.0 != Some(false) && streams(cx, &it.pat, &it.expr, &mut it.body));
            Flow::Skip
        }
    }

    let mut inner = Inner(None);
    Walker::new(cx, &mut inner).statements(&mut body.stmts);
    inner.0.unwrap_or_else(|| {
        is_long_and_dense(iterable) && Survey::of_any_pattern(cx, pattern, body).is_some_and(|it| it.streams(pattern))
    })
}

fn is_long_and_dense(iterable: &Expr) -> bool {
    const SHORT: usize = 32;
    match unwrapped(iterable) {
        Expr::Range(range) => range.end.as_deref().and_then(literal).is_none_or(|end| end >= SHORT),
        Expr::MethodCall(call) => call.method != "step_by" && is_long_and_dense(&call.receiver),
        _ => true,
    }
}

impl Survey {
    fn streams(&self, items: &Pat) -> bool {
        let is_dense = |usage: &Found| match usage.place.name() {
            Some(name) if mentions(items, name) => usage.place.steps.iter().all(|step| *step == Step::Deref),
            _ => self.is_along_last_axis(usage),
        };
        self.may_vectorise() && self.uses.iter().all(is_dense)
    }

    /// Whether nothing in the place moves but its last step, and that by one.
    fn is_along_last_axis(&self, usage: &Found) -> bool {
        let steps = &usage.place.steps;
        steps.iter().enumerate().all(|(position, step)| {
            let Step::Index(key) = step else { return true };
            Reader::new(self, usage).subscript(key).is_some_and(|(_, slope)| match &slope[..] {
                [] => true,
                [product] => product.factors.is_empty() && position + 1 == steps.len(),
                _ => false,
            })
        })
    }
}
