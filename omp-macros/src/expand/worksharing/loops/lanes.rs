//! How many iterations of an innermost loop run side by side.

use syn::{Expr, Pat, parse_quote};

use super::Loop;
use crate::analysis::expressions::literal;
use crate::analysis::search;
use crate::analysis::sweeps::{self, Survey};
use crate::context::Context;
use crate::expand::data::Lanes;
use crate::expand::sharing::sweeps::Swept;
use crate::expand::worksharing::Runner;
use crate::syntax::{ClauseKind, Root};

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
    /// The choice for an innermost loop, which `computes` more than it moves data, or does not.
    pub(super) fn abreast(&self, cx: &mut Context, body: &mut Expr, computes: bool) -> Abreast {
        let is_nest = self.nest.levels.len() > 1 && !matches!(self.runner, Runner::Simd);
        if is_nest && search::may_keep_checks(cx, body) {
            return Abreast { lanes: Some(Lanes::Slots), ..Abreast::default() };
        }
        let (clauses, swept, survey) = (self.construct.clauses(), self.construct.mark::<Swept>(), self.survey(cx));
        let is_indirect = swept.is_some_and(|it| it.is_indirect) || survey.as_ref().is_some_and(Survey::is_indirect);
        let stated = clauses.value(ClauseKind::Simdlen).and_then(literal);
        let count = match stated {
            Some(count) => count.clamp(1, 64).next_power_of_two(),
            // Each lane holds its subscript in a register.
            None if is_indirect => 4,
            // A longer body has other work to overlap, and fewer lanes leave fewer iterations over.
            None if clauses.reductions(ClauseKind::Reduction).count() > 2 || self.nest.body.stmts.len() > 2 => 8,
            None => 16,
        };
        let vectorises = !is_indirect || swept.is_some_and(|it| it.gathers_vectors);
        let short = match () {
            () if !matches!(self.runner, Runner::Simd) => 0,
            // A copy that is called knows nothing of what a sweep has checked.
            () if !vectorises || swept.is_some() => u64::MAX,
            () if computes || survey.as_ref().is_some_and(Survey::is_costly) => 32,
            () => 128,
        };
        // The checks of `disjoint` make any body long.
        let in_pairs = survey.is_some_and(|it| it.is_short_and_indirect()) && clauses.disjoints().next().is_none();
        Abreast { lanes: Some(Lanes::Unrolled { count, vectorises }), in_pairs, short }
    }

    /// See the runtime's `Clause::STREAMS`.
    pub(super) fn streams(&self, cx: &mut Context) -> bool {
        let innermost = self.nest.levels.last();
        innermost.is_some_and(|it| sweeps::streams(cx, &it.pattern, &it.iterable, &mut self.nest.body.clone()))
    }

    /// The survey of a loop that is no nest.
    fn survey(&self, cx: &mut Context) -> Option<Survey> {
        let [level] = &self.nest.levels[..] else { return None };
        // In `for (value, &key) in values.iter().zip(keys)`, `key` is itself an element.
        let (variable, elements) = match &level.pattern {
            pattern @ Pat::Ident(_) => (pattern, Vec::new()),
            pattern => (&parse_quote!(__omp_position), dereferenced(pattern)),
        };
        Survey::of(cx, variable, &mut self.nest.body.clone(), &elements)
    }
}

/// The variables that stand behind a `&` in `pattern`.
fn dereferenced(pattern: &Pat) -> Vec<Root> {
    match pattern {
        Pat::Reference(it) if let Pat::Ident(key) = &*it.pat => vec![Root::Name(key.ident.clone())],
        Pat::Tuple(it) => it.elems.iter().flat_map(dereferenced).collect(),
        _ => Vec::new(),
    }
}
