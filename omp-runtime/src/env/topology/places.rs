//! The places of the process.

use std::fmt;
use std::sync::OnceLock;

use super::machine::{Unit, format_ranges};
use super::{Machine, Place, PlaceList};

/// The places that `OMP_PLACES` gives, or else the cores, within the affinity mask of the process.
#[derive(Debug)]
pub(in crate::env) struct Places {
    machine: Machine,
    chosen: Option<Vec<Place>>,
    /// Found on demand, since most programs never bind a thread and it takes a file for each core.
    cores: OnceLock<Vec<Place>>,
}

impl Places {
    /// Also gives a warning if `list` names processors that the process may not use.
    pub(in crate::env) fn new(machine: Machine, list: Option<PlaceList>) -> (Places, Option<String>) {
        let mut warning = None;
        let chosen = list.map(|list| match list {
            PlaceList::Abstract(unit, count) => machine.places(unit).into_iter().take(count).collect(),
            PlaceList::Explicit(mut places) => {
                let is_ours = |processor: &usize| machine.processors.binary_search(processor).is_ok();
                if let Some(foreign) = places.iter().flatten().find(|processor| !is_ours(processor)) {
                    let ours = format_ranges(&machine.processors);
                    warning = Some(format!(
                        "`OMP_PLACES` names processor {foreign}, but this process may use only {ours}; \
                         the others are left out"
                    ));
                }
                places.iter_mut().for_each(|place| place.retain(is_ours));
                places.retain(|place| !place.is_empty());
                places
            }
        });
        (Places { machine, chosen: chosen.filter(|places| !places.is_empty()), cores: OnceLock::new() }, warning)
    }

    /// Whether `OMP_PLACES` gave the places.
    pub(in crate::env) fn are_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    /// There is always at least one place, and none is empty.
    pub(in crate::env) fn list(&self) -> &[Place] {
        self.chosen.as_ref().unwrap_or_else(|| self.cores.get_or_init(|| self.machine.places(Unit::Cores)))
    }

    /// Where a thread that is not bound may run.
    pub(in crate::env) fn all_processors(&self) -> &[usize] {
        &self.machine.processors
    }
}

impl fmt::Display for Places {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let braced =
            |place: &Place| format!("{{{}}}", place.iter().map(usize::to_string).collect::<Vec<_>>().join(","));
        f.write_str(&self.list().iter().map(braced).collect::<Vec<_>>().join(","))
    }
}
