//! Groups the uses in a construct by the places that it writes, and chooses a right for each.

use syn::{Error, Expr, Ident, Result, Token};

use super::reach::{self, Reach, Site};
use super::subscripts::{Owners, Reader, Symbols};
use super::uses::{Level, Usage, forks};
use super::{bindings, parts};
use crate::context::Context;
use crate::syntax::{ClauseKind, ConstructId, Kind, Place};
use crate::walk::FrameKind;

/// The most subscripts in a row that the runtime follows.
const MOST_SUBSCRIPTS: usize = 4;

/// What a construct offers the code in it.
#[derive(Clone, Default)]
pub struct Setting {
    /// Who may own a part of an array, in the order tried.
    pub owners: Vec<Owners>,
    /// The items of `disjoint`.
    pub disjoints: Vec<Disjoint>,
    /// Whether the loop counts up by one, so that `a[i - 1]` is plainly another iteration's.
    pub has_unit_steps: bool,
    /// The variables in `linear`, which differ from one iteration to the next.
    pub linears: Vec<Ident>,
    pub is_ordered: bool,
    pub is_doacross: bool,
    pub is_sections: bool,
}

#[derive(Clone)]
pub struct Disjoint {
    /// The array.
    pub place: Place,
    pub unsafety: Option<Token![unsafe]>,
    /// The variable that holds the stated window, and how many subscripts it has.
    pub window: Option<(Ident, usize)>,
    /// Whether the region around the construct lists it.
    pub is_inherited: bool,
}

/// What gives one thread at a time the whole of a place.
#[derive(Clone, PartialEq)]
pub enum Guard {
    Critical(String),
    Ordered,
    Section(ConstructId),
}

pub enum Right {
    Atomic,
    Guarded(Guard),
    /// A view that takes so many subscripts, with so many axes between them.
    View {
        subscripts: usize,
        axes: usize,
        check: Check,
    },
}

pub enum Check {
    Inferred(Windows),
    Stated(Vec<Ident>),
    Checked,
    Trusted(Token![unsafe]),
    Awaited,
}

pub struct Windows {
    pub owners: Owners,
    pub symbols: Symbols,
    /// The site of each use by its number, unless it measures or could read anywhere.
    pub sites: Vec<(usize, Site)>,
}

/// A place that is written, or may be, with all its uses.
pub struct Grant<'u> {
    pub place: Place,
    pub uses: Vec<&'u Usage>,
    pub right: Right,
}

impl Grant<'_> {
    /// The place as the user wrote it.
    pub fn written(&self) -> Place {
        self.uses[0].prefix(self.place.steps.len())
    }

    pub fn is_certain(&self) -> bool {
        self.uses.iter().any(|usage| usage.effect() == Level::Write)
    }
}

/// The guards around a use, each with its construct, outermost first.
pub fn guards(usage: &Usage, setting: &Setting) -> Vec<(Guard, ConstructId)> {
    let (mut found, mut is_direct) = (Vec::new(), true);
    let frames = &usage.scope.frames;
    let in_clause = usage.scope.clause.as_ref().and_then(|_| usage.constructs().next_back()).map(|(id, _)| id);
    for frame in frames {
        match &frame.kind {
            FrameKind::Construct(id, _) if Some(*id) == in_clause => {}
            FrameKind::Construct(id, directive) => match directive.kind() {
                Kind::Critical => {
                    let name = directive.clauses().critical_name().map(Ident::to_string);
                    found.push((Guard::Critical(name.unwrap_or_default()), *id));
                }
                Kind::Ordered if is_direct && setting.is_ordered => {
                    if !directive.clauses().peek().any(|clause| clause.kind == ClauseKind::Simd) {
                        found.push((Guard::Ordered, *id));
                    }
                }
                Kind::Section if is_direct && setting.is_sections => found.push((Guard::Section(*id), *id)),
                _ => is_direct = false,
            },
            FrameKind::Closure | FrameKind::Async => is_direct = false,
            _ => {}
        }
    }
    found
}

fn common_guard(uses: &[&Usage], setting: &Setting) -> Option<Guard> {
    let mut real = uses.iter().filter(|usage| usage.effect() != Level::None).map(|usage| guards(usage, setting));
    let mut common = real.next()?;
    real.for_each(|others| common.retain(|(guard, _)| others.iter().any(|(other, _)| other == guard)));
    common.into_iter().next().map(|(guard, _)| guard)
}

/// The shortest of the prefixes, before any subscript, of the uses that `is_wanted` picks.
pub fn outermost_places<'u>(uses: impl Iterator<Item = &'u Usage>) -> Vec<Place> {
    let mut places: Vec<Place> = Vec::new();
    for place in uses.map(Usage::array) {
        if !places.iter().any(|known| place.starts_with(known)) {
            places.retain(|known| !known.starts_with(&place));
            places.push(place);
        }
    }
    places
}

/// Whether another variable that the code uses may hold a borrow of the variable of `usage`, which then is only read.
pub fn is_borrowed_elsewhere(usage: &Usage, all: &[Usage]) -> bool {
    let is_later = |other: &&Usage| other.binding.id > usage.binding.id;
    usage.handle().is_none()
        && all.iter().filter(is_later).any(|other| bindings::may_borrow(&other.binding, &usage.name))
}

/// The rights for the uses that `is_concerned` picks among `all`. What gets none is only read.
pub fn choose<'u>(
    cx: &Context,
    all: &'u [Usage],
    setting: &Setting,
    is_concerned: impl Fn(&Usage) -> bool,
) -> Result<Vec<Grant<'u>>> {
    let concerned: Vec<_> = all.iter().filter(|usage| is_concerned(usage)).collect();
    let writes = |level| concerned.iter().copied().filter(move |usage| usage.effect() >= level);
    let uses_of = |place: &Place| concerned.iter().copied().filter(|it| it.place.nests_with(place)).collect::<Vec<_>>();
    let mut places = outermost_places(
        writes(Level::Write).chain(concerned.iter().copied().filter(|it| it.is_atomic && it.handle().is_some())),
    );
    let doubtful = outermost_places(writes(Level::Maybe).filter(|usage| !is_borrowed_elsewhere(usage, all)));
    let may_share_a_right = |it: &&Usage| it.handle().is_some() && it.effect() != Level::None && it.place != it.array();
    let doubtful = [doubtful, outermost_places(concerned.iter().copied().filter(may_share_a_right))].concat();
    places.extend(
        doubtful.into_iter().filter(|place| !places.iter().any(|known| known.nests_with(place))).collect::<Vec<_>>(),
    );

    let (mut grants, mut errors) = (Vec::<Grant<'u>>::new(), Vec::new());
    for place in places {
        if grants.iter().any(|grant| place.starts_with(&grant.place)) {
            continue;
        }
        // A guard or atomics that cover all of a handle keep their meaning between statements, so they come first.
        let mut uses = uses_of(&place);
        let widest =
            uses.iter().filter(|it| it.effect() != Level::None).map(|it| it.place.steps.len()).min().unwrap_or(0);
        let root = uses[0].handle().map(|_| place.prefix(0));
        let candidates = root.into_iter().chain([place.prefix(widest.min(place.steps.len()))]);
        let is_read = uses.iter().all(|usage| usage.effect() <= Level::Read && !usage.is_atomic);
        let whole = candidates.filter(|_| !is_read).map(|place| (uses_of(&place), place)).find_map(|(uses, place)| {
            let is_atomic =
                uses.iter().all(|it| it.is_atomic || it.measures() && it.place == place || it.effect() == Level::None);
            let right = if is_atomic { Right::Atomic } else { Right::Guarded(common_guard(&uses, setting)?) };
            Some(Grant { uses: uses.into_iter().filter(|it| it.place.starts_with(&place)).collect(), place, right })
        });
        if let Some(grant) = whole {
            grants.retain(|known| !known.place.starts_with(&grant.place));
            grants.push(grant);
            continue;
        }
        uses.retain(|usage| usage.effect() != Level::None || usage.place.starts_with(&place));
        let is_certain = uses.iter().any(|usage| usage.effect() == Level::Write);
        match (Chooser { cx, all, setting, place, uses }).view() {
            Ok(grant) => grants.push(grant),
            Err(error) if is_certain => errors.push(error),
            Err(_) => {}
        }
    }
    crate::expand::all_of(errors).map(|()| grants)
}

/// Looks for a right on the elements of one place.
struct Chooser<'a, 'u> {
    cx: &'a Context,
    all: &'u [Usage],
    setting: &'a Setting,
    place: Place,
    uses: Vec<&'u Usage>,
}

impl<'u> Chooser<'_, 'u> {
    fn name(&self) -> String {
        self.cx.describe(&self.place)
    }

    /// The uses that touch elements.
    fn accesses(&self) -> impl Iterator<Item = &'u Usage> + Clone {
        let steps = self.place.steps.len();
        let measures = move |usage: &Usage| usage.measures() && usage.place.steps.len() == steps;
        self.uses.iter().copied().filter(move |usage| usage.effect() != Level::None && !measures(usage))
    }

    fn subscripts(&self, usage: &'u Usage) -> Vec<Vec<&'u Expr>> {
        reach::subscripts(usage, self.place.steps.len())
    }

    /// The certain writes, or failing any, the possible ones.
    fn writes(&self) -> Vec<&'u Usage> {
        let level = self.accesses().map(Usage::effect).max().unwrap_or(Level::Write);
        self.accesses().filter(|usage| usage.effect() == level).collect()
    }

    fn view(mut self) -> Result<Grant<'u>> {
        let stated: Vec<_> = self
            .setting
            .disjoints
            .iter()
            .filter(|it| it.place == self.place || it.place.before_subscripts() == self.place)
            .collect();
        match stated.first() {
            Some(disjoint) => self.place = disjoint.place.clone(),
            None => self.step_into_fixed_elements(),
        }
        super::refusals::redeclared_subscript(self.cx, &self.place, &self.accesses().collect::<Vec<_>>())?;
        if self.accesses().next().is_none() {
            return Err(Error::new(self.place.span(), "no element is used"));
        }
        let is_subscripted =
            |usage: &&Usage| usage.place.starts_with(&self.place) && !self.subscripts(usage).is_empty();
        if let Some(whole) = self.writes().into_iter().chain(self.accesses()).find(|usage| !is_subscripted(usage)) {
            return Err(super::refusals::whole_use(self.cx, &self.place, whole, &self.uses, self.setting));
        }
        let depths =
            || self.accesses().map(|usage| self.subscripts(usage).len() + usize::from(usage.effect() < Level::Write));
        let written = self.writes().iter().map(|usage| self.subscripts(usage).len()).min();
        let deepest = depths().chain(written).min().unwrap_or(1).min(MOST_SUBSCRIPTS);
        let is_certain = self.writes().iter().any(|usage| usage.effect() == Level::Write);
        let (subscripts, check) = match stated.first() {
            Some(Disjoint { unsafety: Some(token), .. }) => (deepest, Check::Trusted(*token)),
            Some(Disjoint { window: Some((_, subscripts)), .. }) => {
                (*subscripts, Check::Stated(stated.iter().filter_map(|it| Some(it.window.clone()?.0)).collect()))
            }
            Some(_) => (deepest, Check::Checked),
            None if self.setting.is_doacross && is_certain => (deepest, Check::Awaited),
            None if self.setting.is_sections && is_certain => (deepest, Check::Checked),
            None if is_certain && self.follows_linear() => (deepest, Check::Checked),
            None => self.infer(deepest)?,
        };
        let axes =
            self.writes().first().map_or(1, |usage| self.subscripts(usage).iter().take(subscripts).flatten().count());
        Ok(Grant {
            right: Right::View { subscripts, axes: axes.max(subscripts), check },
            place: self.place,
            uses: self.uses,
        })
    }

    /// Whether a write has a `linear` variable in its subscripts. The body changes that, so it gives no window.
    fn follows_linear(&self) -> bool {
        let is_linear = |axis: &Expr| self.setting.linears.iter().any(|name| bindings::mentions(axis, name));
        self.writes().iter().any(|usage| self.subscripts(usage).into_iter().flatten().any(is_linear))
    }

    /// Makes `rows[k]` the place in `rows[k][i]`, where every use names that one element.
    fn step_into_fixed_elements(&mut self) {
        let Some(first) = self.writes().first().copied().filter(|usage| usage.handle().is_none()) else { return };
        let place = first.place.prefix(parts::fixed_steps(self.cx, self.all, first));
        let array = place.before_subscripts();
        let mut related = self.all.iter().filter(|usage| usage.place.nests_with(&array));
        let names_it = |usage: &Usage| usage.place.starts_with(&place) && usage.redeclared_in(&place).is_none();
        if place != first.place && related.all(names_it) {
            self.place = place;
        }
    }

    fn infer(&self, deepest: usize) -> Result<(usize, Check)> {
        let writes = self.writes();
        let is_certain = writes.iter().any(|usage| usage.effect() == Level::Write);
        let is_read = writes.iter().all(|usage| usage.effect() == Level::Read);
        let mut culprit = writes[0];
        for owners in &self.setting.owners {
            let on_another_team =
                |usage: &Usage| usage.constructs().any(|(_, it)| it.leaves.iter().copied().any(forks));
            if if matches!(owners, Owners::Numbered(..)) { self.accesses().any(on_another_team) } else { is_read } {
                continue;
            }
            for subscripts in 1..=deepest {
                let mut symbols = Symbols::default();
                let mut site = |usage: &'u Usage| {
                    let whole_row: Expr = syn::parse_quote!(..);
                    let mut axes: Vec<_> = self.subscripts(usage).into_iter().take(subscripts).flatten().collect();
                    axes.resize(axes.len().max(subscripts), &whole_row);
                    Site::read(
                        &mut Reader::new(self.cx, &mut symbols, owners, self.all, usage),
                        &axes,
                        owners.dimensions(),
                    )
                };
                let stray: Vec<_> = writes.iter().filter(|usage| !site(usage).reach.is_own()).collect();
                if stray.len() == writes.len() || ((is_certain || is_read) && !stray.is_empty()) {
                    culprit = if stray.len() < writes.len() { stray[0] } else { culprit };
                    continue;
                }
                let touches = |usage: &&Usage| {
                    !(usage.measures()
                        && self.subscripts(usage).len() + 1 == subscripts
                        && usage.place.steps.len() + 1 == self.place.steps.len() + subscripts)
                };
                let mut sites: Vec<_> =
                    self.accesses().filter(touches).map(|usage| (usage.number, site(usage))).collect();
                sites.retain(|(_, site)| !site.reach.is_unconfined());
                self.refuse_plain_dependence(&sites, owners)?;
                return Ok((subscripts, Check::Inferred(Windows { owners: owners.clone(), symbols, sites })));
            }
        }
        Err(super::refusals::stray_write(self.cx, &self.place, culprit, &self.uses, self.setting))
    }

    fn refuse_plain_dependence(&self, sites: &[(usize, Site)], owners: &Owners) -> Result<()> {
        let is_write = |number: usize| self.all[number].effect() == Level::Write;
        let windows: Vec<(usize, &Reach)> =
            sites.iter().filter(|it| is_write(it.0)).map(|it| (it.0, &it.1.reach)).collect();
        let mut pairs = sites.iter().flat_map(|site| windows.iter().map(move |window| (site, window)));
        match pairs.find(|(site, window)| site.1.reach.is_neighbour_of(window.1)) {
            Some((site, window)) if self.setting.has_unit_steps && matches!(owners, Owners::Iterations(_)) => {
                let (usage, name) = (&self.all[site.0], self.name());
                let (there, here) = (self.cx.describe(&usage.place), self.cx.describe(&self.all[window.0].place));
                let message = format!(
                    "`{name}` carries a dependence from one iteration to the next: `{there}` is what a neighbouring \
                     iteration writes as `{here}`; write to a second array, use `ordered(1)` with `doacross!` or a \
                     `scan!`, or add `disjoint({name})` if a guard keeps the two apart"
                );
                Err(Error::new(usage.place.span(), message))
            }
            _ => Ok(()),
        }
    }
}
