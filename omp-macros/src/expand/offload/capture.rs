//! Which places a region takes from outside, and how each gets to the device.
//!
//! As with a closure, a region that uses only `self.u` takes only that field.

use syn::{Error, Ident, Result};

use super::borrow::{Holding, Need};
use super::listed::{Listed, Section, is_contiguous_section};
use super::uses::Usage;
use crate::context::Context;
use crate::syntax::{ClauseKind, Construct, Kind, Place, Step};
use crate::walk::Access;

/// A place that the region takes.
pub struct Capture {
    /// It has no subscript.
    pub place: Place,
    /// The name by which the region knows it.
    pub name: Ident,
    pub role: Role,
    pub usages: Vec<Usage>,
    /// The most that any use needs.
    pub need: Need,
}

/// What the clauses say of a [`Capture`].
pub enum Role {
    Implicit,
    /// A `map` clause names it, or one section of it.
    Mapped(Box<Listed>),
    /// It is mapped by the data region around the launch.
    Enclosed,
    Private,
    Firstprivate,
    /// `is_device_ptr` or `has_device_addr`.
    OnDevice,
}

impl Capture {
    pub fn new(cx: &Context, place: Place, name: Ident, role: Role, usages: Vec<Usage>) -> Self {
        let binding = place.as_variable().and_then(|variable| cx.local(variable));
        // A write through a shared reference is left to rustc, which explains it best where it stands.
        let is_frozen = binding.is_some_and(|it| !it.mutable && Holding::of(it) == Holding::Shared);
        let need = usages.iter().filter_map(|usage| usage.need).max().filter(|_| !is_frozen).unwrap_or(Need::Read);
        Self { place, name, role, usages, need }
    }

    /// The fields whose elements the region writes, if it writes nothing else.
    pub fn subscripted_fields(&self) -> Option<Vec<Place>> {
        let mut fields = Vec::new();
        for usage in self.usages.iter().filter(|usage| usage.need > Some(Need::Read)) {
            if usage.need == Some(Need::Pass) && usage.place != self.place {
                continue;
            }
            let field = usage.place.before_subscripts();
            let iterates =
                matches!(&usage.access, Access::Method(it) if it == "iter_mut" || it.to_string().starts_with("chunks"));
            let is_field = field != self.place && matches!(field.steps.last(), Some(Step::Field(_)));
            if !is_field || field == usage.place && !iterates {
                return None;
            }
            if !fields.contains(&field) {
                fields.push(field);
            }
        }
        Some(fields).filter(|fields| !fields.is_empty())
    }
}

/// The captures of a region, and the listed items that a data region around it must map. Those are the statics, and the
/// items that overlap one another or are a part of something that the region takes whole.
pub fn plan(cx: &mut Context, construct: &Construct, mut usages: Vec<Usage>) -> Result<(Vec<Capture>, Vec<Listed>)> {
    use ClauseKind::{Firstprivate, HasDeviceAddr, IsDevicePtr, Private};
    let is_local = |place: &Place| place.name().is_some_and(|name| cx.local(name).is_some());
    let (mut listed, mut enclosed): (Vec<_>, Vec<_>) =
        Listed::all(cx, construct)?.into_iter().partition(|item| is_local(&item.place));
    let clauses = construct.leaf(Kind::Target);
    let stated: Vec<_> = [Private, Firstprivate, IsDevicePtr, HasDeviceAddr]
        .into_iter()
        .flat_map(|kind| clauses.items(kind).map(move |place| (kind, place)))
        .collect();
    if let Some((kind, place)) = stated.iter().find(|(_, it)| !is_local(it) || **it != it.before_subscripts()) {
        let message =
            format!("`{kind}` on a target region takes a local variable or a field, not `{}`", cx.describe(place));
        return Err(Error::new(place.span(), message));
    }

    let places = listed.iter().map(|item| &item.place).chain(stated.iter().map(|(_, place)| *place));
    let roots = outermost(usages.iter().map(|usage| &usage.place).chain(places));
    let mut captures = Vec::new();
    for place in roots {
        let usages: Vec<_> = usages.extract_if(.., |usage| usage.place.starts_with(&place)).collect();
        let mut items: Vec<_> = listed.extract_if(.., |item| item.place.starts_with(&place)).collect();
        let stated: Vec<_> = stated.iter().filter(|(_, stated)| stated.starts_with(&place)).collect();
        let refuse =
            |part: &Place, problem: String| Err(Error::new(part.span(), format!("`{}` {problem}", cx.describe(part))));
        let role = match (stated.as_slice(), items.as_slice()) {
            ([(kind, part)], []) if **part != place => {
                return refuse(part, format!("is `{kind}`, but the region uses all of `{}`", cx.describe(&place)));
            }
            ([(Private, _)], []) => Role::Private,
            ([(Firstprivate, _)], []) => Role::Firstprivate,
            ([_], []) => Role::OnDevice,
            ([(kind, part), ..], _) => return refuse(part, format!("is in `{kind}` and in another clause; keep one")),
            ([], []) if usages.iter().all(|usage| usage.need.is_none()) => Role::Private,
            ([], []) => Role::Implicit,
            ([], [item]) if is_direct(item, &place) => Role::Mapped(items.remove(0).into()),
            ([], [first, second, ..])
                if [first, second]
                    .iter()
                    .all(|it| is_contiguous_section(&it.place) && it.place.before_subscripts() == place)
                    && !usages.is_empty() =>
            {
                let problem = format!(
                    "is a second section of `{}`, but a region sees only one; map one that covers both",
                    cx.describe(&place)
                );
                return refuse(&second.place, problem);
            }
            ([], _) => Role::Enclosed,
        };
        enclosed.append(&mut items);
        let name = match place.name() {
            Some(name) if name != "self" && place.steps.iter().all(|step| *step == Step::Deref) => name.clone(),
            _ => cx.alias(&place),
        };
        if !(usages.is_empty() && matches!(role, Role::Enclosed)) {
            captures.push(Capture::new(cx, place, name, role, usages));
        }
    }
    Ok((captures, enclosed))
}

fn is_direct(item: &Listed, root: &Place) -> bool {
    let below = &item.place.steps[root.steps.len()..];
    let is_slice = matches!(below, [] | [Step::Index(_)]) || below.iter().all(|step| Section::of(step).is_some());
    is_slice && item.iterators.is_empty()
}

/// The fewest places without subscripts that cover `places` and can all be borrowed at once.
fn outermost<'a>(places: impl Iterator<Item = &'a Place>) -> Vec<Place> {
    let mut roots: Vec<Place> = Vec::new();
    for place in places {
        let mut place = place.before_subscripts();
        while let Some((index, common)) =
            roots.iter().enumerate().find_map(|(index, root)| Some((index, join(root, &place)?)))
        {
            roots.remove(index);
            place = common;
        }
        roots.push(place);
    }
    roots
}

/// The place that holds both, if they may overlap. Only different fields surely do not.
fn join(first: &Place, second: &Place) -> Option<Place> {
    let common = first.steps.iter().zip(&second.steps).take_while(|(first, second)| first == second).count();
    let are_fields =
        matches!((first.steps.get(common), second.steps.get(common)), (Some(Step::Field(_)), Some(Step::Field(_))));
    (first.root == second.root && !are_fields).then(|| first.prefix(common))
}
