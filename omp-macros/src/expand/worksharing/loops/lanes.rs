//! How many iterations of an innermost loop run side by side.

use syn::Expr;

use super::Loop;
use crate::analysis::expressions::literal;
use crate::analysis::search;
use crate::analysis::sweeps::{self, Survey};
use crate::context::Context;
use crate::expand::data::Lanes;
use crate::expand::sharing::sweeps::{Swept, vectorisable_if_written_out};
use crate::expand::worksharing::Runner;
use crate::syntax::ClauseKind;

/// How the iterations of a loop run side by side.
#[derive(Default)]
pub(super) struct Abreast {
    /// Those of each float reduction.
    pub lanes: Option<Lanes>,
    /// Whether a loop with no such reduction runs two iterations for each jump back.
    pub in_pairs: bool,
    /// The runtime's `Clause::SHORT`.
    pub short: u64,
}

impl Loop<'_> {
    /// The choice for a loop that `computes` more than it moves data, or does not.
    pub(super) fn abreast(&self, cx: &mut Context, body: &mut Expr, computes: bool) -> Abreast {
        let clauses = self.construct.clauses();
        // A `simd` may be too short to pay for its slots.
        let may_have_slots = clauses.has(ClauseKind::Reduction) && !matches!(self.runner, Runner::Simd);
        if !search::is_innermost(cx, body) {
            let lanes = (may_have_slots && self.has_only_components(cx)).then_some(Lanes::Slots);
            return Abreast { lanes, ..Abreast::default() };
        }
        let (swept, is_nest) = (self.construct.mark::<Swept>(), self.nest.levels.len() > 1);
        let survey = if is_nest && !may_have_slots { None } else { self.survey(cx) };
        let in_slots = may_have_slots && self.is_scalar_if_unrolled(cx, body, survey.as_ref());
        let survey = survey.filter(|_| !is_nest);
        let is_indirect = swept.is_some_and(|it| it.is_indirect) || survey.as_ref().is_some_and(Survey::is_indirect);
        let stated = clauses.value(ClauseKind::Simdlen).and_then(literal);
        let vectorises = !is_indirect || swept.is_some_and(|it| it.gathers_vectors);
        // Each lane of a gather holds its subscript in a register.
        let most = if is_indirect { 4 } else { 64 };
        let [count, of_f32] = match stated {
            Some(count) => [count.clamp(1, most).next_power_of_two(); 2],
            // The rows of a sparse matrix are short, and two lanes leave the least to add up after each.
            None if !vectorises && swept.is_some() => [2; 2],
            None if is_indirect => [most; 2],
            // A longer body has other work to overlap, and fewer lanes leave fewer iterations over.
            None if clauses.reductions(ClauseKind::Reduction).count() > 2 || self.nest.body.stmts.len() > 2 => [8, 16],
            None => [16, 16],
        };
        let short = match () {
            () if !matches!(self.runner, Runner::Simd) => 0,
            // A copy that is called knows nothing of what a sweep has checked.
            () if !vectorises || swept.is_some() => u64::MAX,
            () if computes || survey.as_ref().is_some_and(Survey::is_costly) => 32,
            () => 128,
        };
        // The checks of `disjoint` make any body long.
        let in_pairs = survey.is_some_and(|it| it.is_short_and_indirect()) && clauses.disjoints().next().is_none();
        Abreast {
            lanes: Some(if in_slots { Lanes::Slots } else { Lanes::Unrolled { count, of_f32, vectorises } }),
            in_pairs,
            short,
        }
    }

    /// Whether the loop is an innermost one once those over components are written out.
    fn has_only_components(&self, cx: &mut Context) -> bool {
        let last = self.nest.levels.last();
        last.is_some_and(|it| vectorisable_if_written_out(cx, &it.pattern, &self.nest.body).is_some())
    }

    /// Whether LLVM makes vectors of the body only as a loop.
    fn is_scalar_if_unrolled(&self, cx: &mut Context, body: &mut Expr, survey: Option<&Survey>) -> bool {
        let survey = survey.filter(|it| it.may_vectorise());
        match () {
            () if survey.is_some_and(Survey::has_powers) => true,
            () if self.nest.levels.len() > 1 => search::may_keep_checks(cx, body),
            () => survey.is_some_and(Survey::loads_under_mask),
        }
    }

    /// See the runtime's `Streaming`.
    pub(super) fn streams(&self, cx: &mut Context) -> bool {
        let innermost = self.nest.levels.last();
        innermost.is_some_and(|it| sweeps::streams(cx, &it.pattern, &it.iterable, &mut self.nest.body.clone()))
    }

    /// The survey of the last loop of the nest.
    fn survey(&self, cx: &mut Context) -> Option<Survey> {
        Survey::of_any_pattern(cx, &self.nest.levels.last()?.pattern, &mut self.nest.body.clone())
    }
}
