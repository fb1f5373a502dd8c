//! The rights by which sibling tasks write one variable: `atomic` and `critical`.

use syn::{Expr, Ident, Stmt, Type, parse_quote};

use super::code::Code;
use super::prepend;
use super::survey::Entry;
use super::variable::{self, Variable};
use crate::context::Context;
use crate::expand::atomic;
use crate::syntax::{Construct, Kind, Place, Step};
use crate::walk::{self, Access, Flow, Scope, Use, Visitor};

#[derive(Clone, PartialEq)]
enum Right {
    Atomic,
    /// With the section's name.
    Critical(Option<Ident>),
}

/// A use of an outer place.
struct Sighting {
    place: Place,
    access: Access,
    measures: bool,
    /// Those that it is under, outermost first.
    rights: Vec<Right>,
    in_new_task: bool,
}

/// Gives a right to each variable that the tasks of `entry` write, and that all of `rest` uses only under that right.
pub fn grant(cx: &mut Context, entry: &Entry, rest: &mut [Stmt], code: &mut Code) {
    let mut search = Search { entry, targets: Vec::new(), sightings: Vec::new() };
    variable::walk(cx, rest, &mut search);
    let mut seen: Vec<Variable> = Vec::new();
    for sighting in search.sightings.iter().filter(|it| it.in_new_task && !it.rights.is_empty()) {
        let Some(variable) = Variable::of(&sighting.place, &entry.scope) else { continue };
        let uses = || search.sightings.iter().filter(|other| variable.meets(&other.place));
        let is_length = |it: &Sighting| it.measures && variable.steps_in(&it.place) == Some(it.place.steps.len());
        let holds = |right: &&Right| {
            let is_under = |it: &Sighting| it.rights.contains(right) || **right == Right::Atomic && is_length(it);
            uses().all(|it| variable.steps_in(&it.place).is_some() && is_under(it))
        };
        let Some(right) = sighting.rights.iter().find(holds).filter(|_| !seen.iter().any(|it| it.contains(&variable)))
        else {
            continue;
        };
        let is_written = uses().any(|it| it.access.is_write());
        match right {
            Right::Atomic if is_written => share_atomically(cx, &variable, uses().any(is_length), rest, code),
            Right::Atomic => {}
            Right::Critical(name) => {
                let may_write = |it: &Sighting| !matches!(it.access, Access::Borrow | Access::FormatCapture);
                let is_exclusive = is_written || is_mutable(&sighting.place, &entry.scope);
                if uses().any(may_write) && (is_exclusive || is_pointer(&variable, &sighting.place)) {
                    guard(cx, &variable, name.as_ref(), is_exclusive, rest, code);
                }
            }
        }
        seen.push(variable);
    }
}

/// Whether the declaration shows that the place can be written.
fn is_mutable(place: &Place, scope: &Scope) -> bool {
    let is_mut_reference = |ty: &Type| matches!(ty, Type::Reference(reference) if reference.mutability.is_some());
    let binding = place.name().and_then(|name| scope.lookup(name));
    binding.is_some_and(|binding| binding.mutable || binding.ty.as_ref().is_some_and(is_mut_reference))
}

/// Whether the variable may be what a `&mut` of unknown type refers to.
fn is_pointer(variable: &Variable, place: &Place) -> bool {
    variable.as_reference().is_some() && !matches!(place.steps.first(), Some(Step::Field(_)))
}

struct Search<'a> {
    entry: &'a Entry,
    /// The target of each construct that the walk is in, if that is an `atomic`.
    targets: Vec<Option<Place>>,
    sightings: Vec<Sighting>,
}

impl Visitor for Search<'_> {
    fn enter_construct(&mut self, _: &mut Context, construct: &mut Construct, _: &Scope) -> Flow {
        self.targets.push(atomic::target(construct));
        Flow::Descend
    }

    fn leave_construct(&mut self, _: &mut Context, _: &mut Construct, _: &Scope) {
        self.targets.pop();
    }

    fn outer_use(&mut self, _: &mut Context, found: Use<'_>, scope: &Scope) {
        let sections = scope.constructs().filter(|(_, directive)| directive.kind() == Kind::Critical);
        let mut rights: Vec<_> =
            sections.map(|(_, it)| Right::Critical(it.clauses().critical_name().cloned())).collect();
        rights.extend(is_target(&self.targets, &found).then_some(Right::Atomic));
        let in_new_task = scope.constructs().any(|(id, _)| self.entry.tasks.iter().any(|task| task.id == id));
        let measures = variable::measures(&found);
        self.sightings.push(Sighting { place: found.place, access: found.access, measures, rights, in_new_task });
    }
}

fn is_target(targets: &[Option<Place>], found: &Use<'_>) -> bool {
    matches!(targets.last(), Some(Some(target)) if *target == found.place)
}

fn share_atomically(cx: &mut Context, variable: &Variable, is_measured: bool, rest: &mut [Stmt], code: &mut Code) {
    let (runtime, place) = (cx.runtime(), variable.referent());
    let (spot, length) = (cx.alias(&place), cx.alias(&place));
    if is_measured {
        code.extend(parse_quote!(let #length = #runtime::task::Length(#place.len());));
    }
    code.extend(parse_quote!(let #spot = #runtime::atomic::Spot::new(&mut #place);));
    variable::outer_uses(cx, rest, |_, mut found, _| {
        if let Some(steps) = variable.steps_in(&found.place) {
            let measures = variable::measures(&found);
            found.replace_prefix(
                steps,
                if measures { parse_quote!(#length) } else { atomic::through(parse_quote!(#spot)) },
            );
        }
    });
}

/// Puts the variable behind a flag that each section of the name takes. Unless it `is_exclusive`, rustc finds out
/// whether it is.
fn guard(
    cx: &mut Context,
    variable: &Variable,
    name: Option<&Ident>,
    is_exclusive: bool,
    rest: &mut [Stmt],
    code: &mut Code,
) {
    let (runtime, place, guarded) = (cx.runtime(), variable.referent(), cx.fresh("guarded"));
    code.extend(match variable.as_reference().filter(|_| !is_exclusive) {
        Some(reference) => parse_quote! {
            let #guarded = { use #runtime::task::{GuardExclusive as _, GuardShared as _}; #reference.__omp_guard() };
        },
        None => parse_quote!(let #guarded = #runtime::task::Guarded::new(&mut #place);),
    });
    variable::walk(cx, rest, &mut Sections { variable, name, guarded });
}

struct Sections<'a> {
    variable: &'a Variable,
    name: Option<&'a Ident>,
    guarded: Ident,
}

impl Visitor for Sections<'_> {
    fn enter_construct(&mut self, cx: &mut Context, construct: &mut Construct, scope: &Scope) -> Flow {
        let place = self.variable.referent();
        let is_hidden = place.name().is_some_and(|name| scope.lookup(name).is_some());
        if is_hidden || construct.kind() != Kind::Critical || construct.clauses().critical_name() != self.name {
            return Flow::Descend;
        }
        let (guarded, entered) = (&self.guarded, cx.fresh("entered"));
        let alias = self.variable.as_name().cloned().unwrap_or_else(|| cx.alias(&place));
        let mut is_used = false;
        walk::outer_uses(cx, &mut construct.body, |_, mut found, _| {
            if let Some(steps) = self.variable.steps_in(&found.place) {
                let replacement: Expr =
                    if self.variable.is_passed_on(&found) { parse_quote!(#alias) } else { parse_quote!(*#alias) };
                found.replace_prefix(steps, replacement);
                is_used = true;
            }
        });
        if is_used {
            prepend(construct, parse_quote!(let mut #entered = #guarded.enter(); let #alias = #entered.get();));
        }
        Flow::Skip
    }
}
