//! The rights that a loop offers its body.

use syn::{Error, Expr, Result, Stmt, parse_quote};

use super::Loop;
use crate::analysis::rights::{Disjoint, Setting};
use crate::analysis::subscripts::Owners;
use crate::analysis::uses::normalised;
use crate::context::Context;
use crate::expand::sharing;
use crate::expand::worksharing::{Runner, header, setting_of_team};
use crate::syntax::{Kind, Place, Step};

/// The array in an item of `disjoint`, and the subscripts that end the item.
fn array_and_window(item: &Place) -> (Place, Vec<Expr>) {
    let start = item.steps.iter().rposition(|step| !matches!(step, Step::Index(_))).map_or(0, |last| last + 1);
    let key = |step: &Step| if let Step::Index(key) = step { Some((**key).clone()) } else { None };
    (item.prefix(start), item.steps[start..].iter().filter_map(key).collect())
}

impl Loop<'_> {
    /// The rights, and the statements with which an iteration evaluates its stated windows.
    pub(super) fn setting(&self, cx: &mut Context) -> Result<(Setting, Vec<Stmt>)> {
        let (disjoints, windows) = self.disjoints(cx)?;
        let of_team = match self.runner {
            Runner::Team | Runner::League => setting_of_team(cx, &self.construct.enclosing),
            Runner::Parallel => Setting { owners: vec![Owners::Numbered("thread_num", false)], ..Setting::default() },
            _ => Setting::default(),
        };
        let setting = Setting {
            owners: [vec![self.iterations()], of_team.owners].concat(),
            disjoints: [disjoints, of_team.disjoints].concat(),
            has_unit_steps: self.nest.has_unit_steps(),
            linears: self.construct.clauses().linears().filter_map(|(place, _)| place.name().cloned()).collect(),
            is_ordered: self.is_ordered,
            is_doacross: self.is_doacross,
            is_sections: self.construct.directive.has(Kind::Sections),
        };
        Ok((setting, windows))
    }

    pub(super) fn iterations(&self) -> Owners {
        let paths = self.nest.levels.iter().map(|level| header::variable_path(&level.iterable));
        Owners::Iterations(self.names.items.iter().cloned().zip(paths).collect())
    }

    fn disjoints(&self, cx: &mut Context) -> Result<(Vec<Disjoint>, Vec<Stmt>)> {
        let (mut disjoints, mut windows) = (Vec::new(), Vec::new());
        for (item, unsafety) in self.construct.clauses().disjoints() {
            let (place, keys) = array_and_window(&normalised(cx, item));
            if place.name().is_none_or(|name| cx.local(name).is_none()) {
                let name = cx.describe(&place);
                let message =
                    format!("`{name}` is not a local variable here; `disjoint` takes an array that the loop writes");
                return Err(Error::new(place.span(), message));
            }
            let window = (!keys.is_empty() && unsafety.is_none()).then(|| (cx.fresh("window"), keys.len()));
            if let Some((variable, _)) = &window {
                let key = sharing::nested_key(keys.into_iter());
                windows.push(parse_quote!(#[allow(unused_variables)] let #variable = #key;));
            }
            disjoints.push(Disjoint { place, unsafety, window, is_inherited: false });
        }
        Ok((disjoints, windows))
    }
}
