//! The variables that a construct makes private copies of.

use syn::{Error, Expr, Result};

use super::reduction::{Reduction, Shape};
use crate::analysis::uses::{Usage, normalised, without_section};
use crate::context::Context;
use crate::syntax::{ClauseKind, Clauses, DefaultSharing, Place, Step};

pub(super) struct Variable {
    /// As listed.
    pub place: Place,
    pub start: Start,
    pub last: Option<Last>,
}

/// What a copy starts from.
pub(super) enum Start {
    Default,
    Clone,
    /// The original, and so many steps as iterations have gone before.
    Linear(Option<Box<Expr>>),
    Reduction(Reduction),
}

/// Which iteration gives a `lastprivate` variable its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Last {
    Iteration,
    Assignment,
}

impl Variable {
    fn new(place: &Place, start: Start) -> Self {
        Self { place: place.clone(), start, last: None }
    }

    /// Whether nothing is written back.
    pub fn is_only_copied(&self) -> bool {
        matches!(self.start, Start::Default | Start::Clone) && self.last.is_none()
    }

    /// The range in `a[lo..hi]`.
    pub fn section(&self) -> Option<&Expr> {
        match self.place.steps.last() {
            Some(Step::Index(range)) if without_section(&self.place) != self.place => Some(range),
            _ => None,
        }
    }

    fn may_be_section(&self) -> bool {
        matches!(&self.start, Start::Reduction(it) if it.shape != Shape::Appended && !it.is_scanned)
    }
}

/// The variables of `clauses`, for a body that makes `all` these uses.
pub(super) fn of(cx: &Context, clauses: Clauses<'_>, all: &[Usage]) -> Result<Vec<Variable>> {
    let mut variables = listed(cx, clauses);
    check(cx, &variables)?;
    variables.extend(unlisted(cx, clauses, all)?);
    Ok(variables)
}

fn listed(cx: &Context, clauses: Clauses<'_>) -> Vec<Variable> {
    let mut all = Vec::from_iter(clauses.items(ClauseKind::Private).map(|place| Variable::new(place, Start::Default)));
    all.extend(clauses.items(ClauseKind::Firstprivate).map(|place| Variable::new(place, Start::Clone)));
    for (place, step) in clauses.linears() {
        all.push(Variable::new(place, Start::Linear(step.cloned().map(Box::new))));
    }
    for item in clauses.reductions(ClauseKind::Reduction) {
        let reduction = Reduction { is_scanned: item.inscan, ..Reduction::new(cx, item.reducer) };
        all.push(Variable::new(item.place, Start::Reduction(reduction)));
    }
    for (place, is_conditional) in clauses.lastprivates() {
        let last = Some(if is_conditional { Last::Assignment } else { Last::Iteration });
        match all.iter_mut().find(|known| known.place == *place && matches!(known.start, Start::Clone)) {
            Some(firstprivate) => firstprivate.last = last,
            None => all.push(Variable { last, ..Variable::new(place, Start::Default) }),
        }
    }
    all
}

fn check(cx: &Context, variables: &[Variable]) -> Result<()> {
    for (number, variable @ Variable { place, .. }) in variables.iter().enumerate() {
        let (name, whole) = (cx.describe(place), without_section(place));
        let message = if variables[..number].iter().any(|earlier| without_section(&earlier.place).nests_with(&whole)) {
            format!("`{name}` is in two data clauses; keep one")
        } else if place.name().is_none_or(|root| cx.local(root).is_none()) {
            format!("`{name}` is not a local variable here; declare it with `let` before the directive")
        } else if variable.section().is_some() && !variable.may_be_section() {
            format!("only a reduction takes a section such as `{name}`; list the whole variable")
        } else {
            continue;
        };
        return Err(Error::new(place.span(), message));
    }
    Ok(())
}

/// What `default` makes of the variables that no clause lists.
fn unlisted(cx: &Context, clauses: Clauses<'_>, all: &[Usage]) -> Result<Vec<Variable>> {
    let (mut variables, mut errors) = (Vec::new(), Vec::new());
    let Some(sharing) = clauses.word(ClauseKind::Default).filter(|it| *it != DefaultSharing::Shared) else {
        return Ok(variables);
    };
    let items = clauses.peek().flat_map(|clause| &clause.items);
    let mut known: Vec<_> = items.map(|item| normalised(cx, item).before_subscripts()).collect();
    for usage in all.iter().filter(|usage| usage.is_real()) {
        if known.iter().any(|place| place.nests_with(&usage.place)) {
            continue;
        }
        known.push(usage.place.prefix(0));
        match sharing {
            DefaultSharing::Private => variables.push(Variable::new(&usage.prefix(0), Start::Default)),
            DefaultSharing::Firstprivate => variables.push(Variable::new(&usage.prefix(0), Start::Clone)),
            _ => {
                let name = cx.describe(&usage.place.prefix(0));
                let message = format!(
                    "`{name}` is in no clause, which `default(none)` asks for; add `shared({name})` or another"
                );
                errors.push(Error::new(usage.place.span(), message));
            }
        }
    }
    crate::context::all_of(errors).map(|()| variables)
}
