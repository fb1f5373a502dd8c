//! Chooses the right on the elements of one array.

use syn::{Error, Expr, Result};

use super::{Check, Disjoint, Grant, Right, Setting, Windows};
use crate::analysis::reach::{self, Line, Reach, Site};
use crate::analysis::rights::refusals;
use crate::analysis::subscripts::{Owners, Reader, Symbols};
use crate::analysis::uses::{Level, Usage, forks};
use crate::analysis::{bindings, parts};
use crate::context::Context;
use crate::syntax::Place;

/// The most subscripts in a row that the runtime follows.
const MOST_SUBSCRIPTS: usize = 4;

/// Looks for a right on the elements of `place`, which has the `uses` among `all`.
pub(super) struct Chooser<'a, 'u> {
    pub cx: &'a Context,
    pub all: &'u [Usage],
    pub setting: &'a Setting,
    pub place: Place,
    pub uses: Vec<&'u Usage>,
}

fn overhangs(windows: &Windows) -> bool {
    windows.sites.iter().any(|(_, site)| site.reach.may_overhang())
}

fn is_on_another_team(usage: &Usage) -> bool {
    usage.constructs().any(|(_, directive)| directive.leaves.iter().copied().any(forks))
}

impl<'u> Chooser<'_, 'u> {
    pub fn view(mut self) -> Result<Grant<'u>> {
        let is_ours = |listed: &&Disjoint| listed.place == self.place || listed.place.before_subscripts() == self.place;
        let listed: Vec<_> = self.setting.disjoints.iter().filter(is_ours).collect();
        match listed.first() {
            Some(disjoint) => self.place = disjoint.place.clone(),
            None => self.step_into_fixed_elements(),
        }
        self.require_subscripts()?;
        let (subscripts, check) = match listed.first() {
            Some(Disjoint { unsafety: Some(token), .. }) => (self.depth(), Check::Trusted(*token)),
            Some(Disjoint { window: Some((_, subscripts)), .. }) => {
                (*subscripts, Check::Stated(listed.iter().filter_map(|it| Some(it.window.clone()?.0)).collect()))
            }
            Some(_) => (self.depth(), Check::Checked),
            None => self.unlisted()?,
        };
        let axes = self.subscripts(self.writes()[0]).iter().take(subscripts).flatten().count().max(subscripts);
        Ok(Grant { right: Right::View { subscripts, axes, check }, place: self.place, uses: self.uses })
    }

    /// The uses that touch elements.
    fn accesses(&self) -> impl Iterator<Item = &'u Usage> + Clone {
        let steps = self.place.steps.len();
        let measures = move |usage: &Usage| usage.measures() && usage.place.steps.len() == steps;
        self.uses.iter().copied().filter(move |usage| usage.is_real() && !measures(usage))
    }

    /// The most that any access does.
    fn level(&self) -> Level {
        self.accesses().map(Usage::effect).max().unwrap_or(Level::None)
    }

    /// The certain writes, or failing any, the possible ones, or else the reads.
    fn writes(&self) -> Vec<&'u Usage> {
        let level = self.level();
        self.accesses().filter(|usage| usage.effect() == level).collect()
    }

    fn subscripts(&self, usage: &'u Usage) -> Vec<Vec<&'u Expr>> {
        reach::subscripts(usage, self.place.steps.len())
    }

    /// The most subscripts that a view can take. What is not written may lack the last, and then means a whole row.
    fn depth(&self) -> usize {
        let written = self.writes().into_iter().map(|usage| self.subscripts(usage).len());
        let read = self.accesses().map(|usage| self.subscripts(usage).len() + 1);
        written.chain(read).fold(MOST_SUBSCRIPTS, usize::min)
    }

    /// An inner team shares out the view and can add no subscript to it, unless the rows are needed as they are.
    fn fewest_subscripts(&self) -> usize {
        let takes_row = |usage: &'u Usage| usage.effect() > Level::Read && self.subscripts(usage).len() < self.depth();
        let is_shared_on = self.writes().into_iter().any(is_on_another_team);
        if is_shared_on && !self.accesses().any(takes_row) { self.depth() } else { 1 }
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

    fn require_subscripts(&self) -> Result<()> {
        let accesses: Vec<_> = self.accesses().collect();
        refusals::redeclared_subscript(self.cx, &self.place, &accesses)?;
        let is_whole = |usage: &&Usage| !usage.place.starts_with(&self.place) || self.subscripts(usage).is_empty();
        match self.writes().into_iter().chain(self.accesses()).find(is_whole) {
            Some(whole) => Err(refusals::whole_use(self.cx, &self.place, whole, &self.uses, self.setting)),
            None if accesses.is_empty() => Err(Error::new(self.place.span(), "no element is used")),
            None => Ok(()),
        }
    }

    /// The number of subscripts and the check for an array that `disjoint` does not list.
    fn unlisted(&self) -> Result<(usize, Check)> {
        let awaited = (self.depth(), Check::Awaited);
        match self.level() {
            // An array that is not handed from one iteration to another may be written after `doacross!(source)`.
            Level::Write if self.setting.is_doacross && self.has_one_subscript() => Ok(self.infer().unwrap_or(awaited)),
            Level::Write if self.setting.is_doacross => Ok(awaited),
            Level::Write if self.setting.is_sections || self.follows_linear() => Ok((self.depth(), Check::Checked)),
            _ => self.infer(),
        }
    }

    fn has_one_subscript(&self) -> bool {
        let first = self.subscripts(self.writes()[0]);
        self.accesses().all(|usage| self.subscripts(usage) == first)
    }

    /// Whether a write has a `linear` variable in its subscripts. The body changes that, so it gives no window.
    fn follows_linear(&self) -> bool {
        let is_linear = |axis: &Expr| self.setting.linears.iter().any(|name| bindings::mentions(axis, name));
        self.writes().iter().any(|usage| self.subscripts(usage).into_iter().flatten().any(is_linear))
    }

    /// The windows of the first kind of owner that has any, with as few subscripts as tell them apart.
    fn infer(&self) -> Result<(usize, Check)> {
        let mut culprit = self.writes()[0];
        for owners in self.setting.owners.iter().filter(|owners| self.suits(owners)) {
            for subscripts in self.fewest_subscripts()..=self.depth() {
                match self.windows(owners, subscripts) {
                    Ok(windows) if self.level() == Level::Read && overhangs(&windows) => {}
                    // The rows of other iterations may still hold different elements, as on a diagonal.
                    Ok(windows)
                        if self.reads_other_rows(&windows, subscripts)
                            && self.writes_one_element(owners, subscripts + 1) => {}
                    Ok(windows) => {
                        self.refuse_plain_dependence(&windows)?;
                        return Ok((subscripts, Check::Inferred(windows)));
                    }
                    Err(stray) => culprit = stray.unwrap_or(culprit),
                }
            }
        }
        Err(refusals::stray_write(self.cx, &self.place, culprit, &self.uses, self.setting))
    }

    /// Whether a use reaches something that is neither a write's window nor the same in every iteration.
    fn reads_other_rows(&self, Windows { sites, .. }: &Windows, subscripts: usize) -> bool {
        let reach_of = |usage: &Usage| sites.iter().find(|(number, _)| *number == usage.number).map(|it| &it.1.reach);
        let is_known = |reach: &Reach| reach.is_fixed() || self.writes().iter().any(|it| reach_of(it) == Some(reach));
        let mut touching = self.accesses().filter(|usage| !self.measures_row(usage, subscripts));
        self.level() == Level::Write && !touching.all(|usage| reach_of(usage).is_some_and(is_known))
    }

    /// Whether each write has so many `subscripts`, of which the last names one element in an iteration.
    fn writes_one_element(&self, owners: &Owners, subscripts: usize) -> bool {
        let is_single = |(number, site): &(usize, Site)| {
            self.all[*number].effect() != Level::Write || site.reach.lines.last().is_some_and(Line::is_point)
        };
        subscripts <= self.depth() && self.windows(owners, subscripts).is_ok_and(|it| it.sites.iter().all(is_single))
    }

    fn suits(&self, owners: &Owners) -> bool {
        match owners {
            Owners::Iterations(_) => self.level() > Level::Read,
            // What reads several slots, as `offsets[id + 1] - offsets[id]` does, reads those of other threads.
            Owners::Numbered(..) if self.level() == Level::Read && !self.has_one_subscript() => false,
            Owners::Numbered(..) => !self.accesses().any(is_on_another_team),
        }
    }

    /// The windows that the first `subscripts` give. Failing that, a write that has none where others have one.
    fn windows(&self, owners: &Owners, subscripts: usize) -> std::result::Result<Windows, Option<&'u Usage>> {
        let (mut symbols, whole_row): (_, Expr) = (Symbols::default(), syn::parse_quote!(..));
        let mut site = |usage: &'u Usage| {
            let mut axes: Vec<_> = self.subscripts(usage).into_iter().take(subscripts).flatten().collect();
            axes.resize(axes.len().max(subscripts), &whole_row);
            Site::read(&mut Reader::new(self.cx, &mut symbols, owners, self.all, usage), &axes, owners.dimensions())
        };
        let (own, stray): (Vec<_>, Vec<_>) = self.writes().into_iter().partition(|usage| site(usage).reach.is_own());
        // A method that is called on another's element may yet turn out to read.
        if own.is_empty() || !stray.is_empty() && self.level() != Level::Maybe {
            return Err(own.first().and(stray.first().copied()));
        }
        let touching = self.accesses().filter(|usage| !self.measures_row(usage, subscripts));
        let sites = touching.map(|usage| (usage.number, site(usage)));
        let sites = sites.filter(|(_, site)| !site.reach.is_unconfined()).collect();
        Ok(Windows { owners: owners.clone(), symbols, sites })
    }

    /// Whether `usage` is like `a[i].len()` on a view that takes two subscripts.
    fn measures_row(&self, usage: &'u Usage, subscripts: usize) -> bool {
        let present = self.subscripts(usage).len();
        usage.measures() && present + 1 == subscripts && usage.place.steps.len() == self.place.steps.len() + present
    }

    fn refuse_plain_dependence(&self, Windows { owners, sites, .. }: &Windows) -> Result<()> {
        if !self.setting.has_unit_steps || !matches!(owners, Owners::Iterations(_)) {
            return Ok(());
        }
        let writes = sites.iter().filter(|(number, _)| self.all[*number].effect() == Level::Write);
        for (number, site) in sites {
            if let Some((write, _)) = writes.clone().find(|(_, window)| site.reach.is_neighbour_of(&window.reach)) {
                return Err(refusals::dependence(self.cx, &self.place, &self.all[*number], &self.all[*write]));
            }
        }
        Ok(())
    }
}
