//! Groups the uses in a construct by the places that it writes, and chooses a right for each.

mod elements;
mod guards;
pub mod refusals;

use syn::{Ident, Result, Token};

use super::bindings;
use super::reach::Site;
use super::subscripts::{Owners, Symbols};
use super::uses::{Level, Usage};
use crate::context::Context;
use crate::syntax::Place;
use elements::Chooser;
use guards::common_guard;
pub use guards::{Guard, guards};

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

/// What lets the threads of a construct write a place.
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

/// What keeps the users of a view apart.
pub enum Check {
    /// The windows that the subscripts show.
    Inferred(Windows),
    /// The windows of `disjoint(a[..])`, which these variables hold.
    Stated(Vec<Ident>),
    /// A record of each element.
    Checked,
    /// The user's promise.
    Trusted(Token![unsafe]),
    /// The order of `doacross!`.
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
    let (mut grants, mut errors) = (Vec::<Grant<'u>>::new(), Vec::new());
    for place in candidates(&concerned, all) {
        if grants.iter().any(|grant| place.starts_with(&grant.place)) {
            continue;
        }
        if let Some(grant) = whole(&place, &concerned, setting) {
            grants.retain(|known| !known.place.starts_with(&grant.place));
            grants.push(grant);
            continue;
        }
        let mut uses = uses_of(&place, &concerned);
        uses.retain(|usage| usage.is_real() || usage.place.starts_with(&place));
        let is_certain = uses.iter().any(|usage| usage.effect() == Level::Write);
        match (Chooser { cx, all, setting, place, uses }).view() {
            Ok(grant) => grants.push(grant),
            Err(error) if is_certain => errors.push(error),
            Err(_) => {}
        }
    }
    crate::context::all_of(errors).map(|()| grants)
}

/// The places that need a right, and then those that may.
fn candidates(uses: &[&Usage], all: &[Usage]) -> Vec<Place> {
    let places_of = |test: &dyn Fn(&Usage) -> bool| outermost_places(uses.iter().copied().filter(|usage| test(usage)));
    let needed = places_of(&|usage| usage.effect() == Level::Write || usage.is_atomic && usage.handle().is_some());
    let maybe_written = places_of(&|usage| usage.effect() >= Level::Maybe && !is_borrowed_elsewhere(usage, all));
    // A thread may read its own elements under the right that it wrote them under.
    let maybe_own = places_of(&|usage| usage.handle().is_some() && usage.is_real() && usage.place != usage.array());
    let is_new = |place: &Place| !needed.iter().any(|known| known.nests_with(place));
    let doubtful: Vec<_> = maybe_written.into_iter().chain(maybe_own).filter(is_new).collect();
    [needed, doubtful].concat()
}

fn uses_of<'u>(place: &Place, uses: &[&'u Usage]) -> Vec<&'u Usage> {
    uses.iter().copied().filter(|usage| usage.place.nests_with(place)).collect()
}

/// A right on all of `place`, or of something that holds it: that of atomics, or of one guard.
fn whole<'u>(place: &Place, concerned: &[&'u Usage], setting: &Setting) -> Option<Grant<'u>> {
    let uses = uses_of(place, concerned);
    if uses.iter().all(|usage| usage.effect() <= Level::Read && !usage.is_atomic) {
        return None;
    }
    let widest = uses.iter().filter(|usage| usage.is_real()).map(|usage| usage.place.steps.len()).min().unwrap_or(0);
    // A right that covers all of a handle keeps its meaning between statements, so that comes first.
    let root = uses[0].handle().map(|_| place.prefix(0));
    root.into_iter().chain([place.prefix(widest.min(place.steps.len()))]).find_map(|place| {
        let mut uses = uses_of(&place, concerned);
        let suits_atomics = |it: &&Usage| it.is_atomic || !it.is_real() || it.measures() && it.place == place;
        let is_atomic = uses.iter().all(suits_atomics);
        let right = if is_atomic { Right::Atomic } else { Right::Guarded(common_guard(&uses, setting)?) };
        uses.retain(|usage| usage.place.starts_with(&place));
        Some(Grant { place, uses, right })
    })
}
