//! What the dependences of one task allow it to do with one variable.

use super::path::{Origin, Step, Steps};
use super::table::Dependence;
use crate::fault::Fault;

/// One place in a `depend` clause.
#[derive(Clone)]
pub(super) struct Item {
    pub(super) steps: Steps,
    pub(super) kind: Dependence,
}

impl Item {
    /// Whether this place and the one at `steps` share any memory.
    #[inline]
    pub(super) fn overlaps(&self, steps: &[Step]) -> bool {
        self.steps.iter().zip(steps).all(|(mine, other)| mine.overlaps(*other))
    }
}

/// The places of a task.
#[derive(Clone, Copy)]
pub(super) struct Rights<'a> {
    pub(super) items: &'a [Item],
    pub(super) origin: Origin,
}

impl Rights<'_> {
    /// Panics unless the task may read the place at `steps`, or write it if `writes`.
    #[inline]
    pub(super) fn expect(self, steps: &[Step], writes: bool) {
        let exact = |item: &Item| *item.steps == *steps && (!writes || item.kind.is_exclusive());
        if !self.items.iter().any(exact) && !self.cover(steps, writes) {
            self.origin.raise(if self.cover(steps, false) { Fault::DependenceOnlyReads } else { Fault::NoDependence });
        }
    }

    /// Panics unless the length of the place at `steps` stays as it is while the task runs.
    #[inline]
    pub(super) fn expect_length(self, steps: &[Step]) {
        if !self.anchor(steps) {
            self.origin.raise(Fault::NoDependence);
        }
    }

    /// Whether the task has some part of the place, or something around it, so that no other task has the whole.
    fn anchor(self, steps: &[Step]) -> bool {
        self.items.iter().any(|item| item.overlaps(steps))
    }

    fn cover(self, steps: &[Step], writes: bool) -> bool {
        let usable = || self.items.iter().filter(|item| !writes || item.kind.is_exclusive());
        let Some((last, leading)) = steps.split_last() else { return usable().any(|item| item.steps.is_empty()) };
        if last.is_empty() {
            return self.anchor(leading);
        }
        // A range may be made up of several items.
        let mut next = last.start;
        while next < last.end {
            let reach = |item: &Item| match item.steps.get(leading.len()..).unwrap_or(&[]) {
                [] => Some(usize::MAX),
                [step] if (step.start..step.end).contains(&next) => Some(step.end),
                _ => None,
            };
            match usable().filter(|item| item.overlaps(leading)).filter_map(reach).max() {
                Some(end) => next = end,
                None => return false,
            }
        }
        true
    }
}
