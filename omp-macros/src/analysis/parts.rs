//! Arrays that lie inside a fixed element of another, as `levels[k].u` does in `levels[k].u[i]`.

use quote::format_ident;
use syn::Expr;

use super::expressions::bare_key;
use super::reach;
use super::subscripts::{Owners, Reader, Symbols};
use super::uses::{Level, Usage};
use crate::context::Context;
use crate::syntax::{Place, Step};

/// How many steps of `usage` are the same in every iteration.
pub fn fixed_steps(cx: &Context, all: &[Usage], usage: &Usage) -> usize {
    let (mut symbols, owners) = (Symbols::default(), Owners::Iterations(Vec::new()));
    let reader = Reader::new(cx, &mut symbols, &owners, all, usage).without_getters();
    let is_fixed = |step: &&Step| match step {
        Step::Index(index) => reach::is_fixed(&reader, bare_key(index)),
        _ => true,
    };
    usage.place.steps.iter().take_while(is_fixed).count()
}

/// The steps to the last field that `usage` reaches by fixed subscripts, if there are such subscripts.
fn inner_array(cx: &Context, all: &[Usage], usage: &Usage) -> Option<usize> {
    let fixed = &usage.place.steps[..fixed_steps(cx, all, usage)];
    let steps = fixed.iter().rposition(|step| matches!(step, Step::Field(_)))? + 1;
    let is_number = |index: &Expr| bare_key(index) == index && !matches!(index, Expr::Array(_) | Expr::Tuple(_));
    let array = usage.place.prefix(steps);
    (steps > usage.array_steps && subscripts(&array).all(is_number)).then_some(steps)
}

/// Makes such arrays places of their own, wherever elements of one are written and all related uses are of such.
pub fn split(cx: &Context, all: &mut [Usage]) {
    let inner: Vec<_> = all.iter().map(|usage| inner_array(cx, all, usage)).collect();
    let writes_element = |usage: &Usage| {
        usage.effect() > Level::Read && inner[usage.number].is_some_and(|steps| steps < usage.place.steps.len())
    };
    let is_split = |usage: &Usage| {
        let outer = usage.place.before_subscripts();
        let mut related = all.iter().filter(|other| other.place.nests_with(&outer));
        related.clone().any(writes_element) && related.all(|other| inner[other.number].is_some() && !other.is_atomic)
    };
    let steps: Vec<_> = all.iter().map(|usage| inner[usage.number].filter(|_| is_split(usage))).collect();
    for (usage, steps) in all.iter_mut().zip(steps) {
        usage.array_steps = steps.unwrap_or(usage.array_steps);
    }
}

/// The name of each field in `place`, with a gap for each subscript, however its pointers are followed.
fn fields(place: &Place) -> impl Iterator<Item = Option<String>> {
    place.steps.iter().filter_map(|step| match step {
        Step::Field(member) => Some(Some(format_ident!("_{}", member).to_string())),
        Step::Index(_) => Some(None),
        Step::Deref => None,
    })
}

pub fn subscripts(place: &Place) -> impl Iterator<Item = &Expr> {
    place.steps.iter().filter_map(|step| if let Step::Index(index) = step { Some(&**index) } else { None })
}

/// The pairs of subscripts whose being equal makes two places overlap, unless their fields keep them apart.
pub fn overlap<'p>(first: &'p Place, second: &'p Place) -> Option<Vec<(&'p Expr, &'p Expr)>> {
    let are_apart = fields(first).zip(fields(second)).any(|(ours, theirs)| ours != theirs);
    (!are_apart).then(|| subscripts(first).zip(subscripts(second)).collect())
}
