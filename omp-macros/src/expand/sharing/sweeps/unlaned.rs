//! The `simd` loops that are faster as plain ones.
//!
//! LLVM makes vectors of unrolled lanes only if no lane has a branch or a `powi`, each has a variable of its own, and it knows that
//! the stores of one are apart from the loads of the next. A plain loop gets masks, and a test for overlap.

use syn::{Expr, ExprForLoop, Ident};

use super::{guarded, simd, sweep_over};
use crate::analysis::sweeps::Survey;
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, ConstructId, Operator, Place, Reducer, Reduction};
use crate::walk::{Flow, Scope, Visitor, Walker};

/// The loop of a `simd` over a range that has no clause but `reduction`.
fn only_reducing<'c>(cx: &Context, construct: &'c mut Construct) -> Option<&'c mut ExprForLoop> {
    let only_reduces = construct.directive.written.iter().all(|clause| clause.kind == ClauseKind::Reduction);
    simd::parts(construct).map(|it| it.0).filter(|inner| only_reduces && sweep_over(cx, &inner.expr).is_some())
}

fn builtin(reduction: &Reduction<'_>) -> Option<Operator> {
    if let (Reducer::Builtin(operator), false) = (reduction.reducer, reduction.inscan) { Some(operator) } else { None }
}

/// The sums of such a loop, if it reduces nothing else. Their terms can be added after each block.
pub(super) fn sums(cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Option<Vec<Place>> {
    let inner = only_reducing(cx, construct)?;
    let survey = guarded::survey(cx, inner, &[])?;
    let (sums, mut listed) = (survey.sums(scope), Vec::new());
    for reduction in construct.clauses().reductions(ClauseKind::Reduction) {
        let parts = Vec::from_iter(sums.iter().filter(|sum| sum.starts_with(reduction.place)).cloned());
        if builtin(&reduction) != Some(Operator::Add) || parts.is_empty() {
            return None;
        }
        listed.extend(parts);
    }
    let is_masked = guarded::runs(cx, &survey).is_some();
    let has_array = listed.iter().any(|sum| !sum.steps.is_empty());
    let is_behind_pointers = survey.stores_behind_pointers(|name| scope.lookup(name).is_some());
    let stays_scalar = is_masked || has_array || is_behind_pointers || survey.has_powers();
    (stays_scalar && !listed.is_empty()).then_some(listed)
}

/// Takes the directive off such loops in `body` that reduce only what `outer` does. Its slots then serve them.
pub fn leave_to_slots(cx: &mut Context, body: &mut Expr, outer: &Construct) {
    struct Inner<'a>(&'a Construct);

    impl Inner<'_> {
        fn has_slots_for(&self, inner: Reduction<'_>) -> bool {
            let mut outer = self.0.clauses().reductions(ClauseKind::Reduction);
            builtin(&inner).is_some() && outer.any(|it| it.place == inner.place && builtin(&it) == builtin(&inner))
        }
    }

    impl Visitor for Inner<'_> {
        fn enter_expr(&mut self, cx: &mut Context, expr: &mut Expr, scope: &Scope) -> Flow {
            let Some(id) = ConstructId::of(expr).filter(|_| !scope.in_closure()) else { return Flow::Descend };
            let Some(mut construct) = cx.take(id) else { return Flow::Skip };
            let survey = only_reducing(cx, &mut construct).and_then(|it| Survey::of(cx, &it.pat, &mut it.body, &[]));
            let is_local = |name: &Ident| scope.lookup(name).is_some() || cx.local(name).is_none();
            if survey.is_some_and(|it| it.may_vectorise() && it.stores_behind_pointers(is_local))
                && construct.clauses().reductions(ClauseKind::Reduction).all(|it| self.has_slots_for(it))
            {
                crate::expand::replace_marker(expr, construct.body);
            } else {
                cx.put_back(id, construct);
            }
            Flow::Skip
        }
    }

    if outer.clauses().reductions(ClauseKind::Reduction).next().is_some() {
        Walker::new(cx, &mut Inner(outer)).expr(body);
    }
}
