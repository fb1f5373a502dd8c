//! Which unfinished tasks use which places of one variable.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::path::Step;
use crate::sync::Arc;
use crate::team::scheduler::node::{Node, Turn};

/// The type of a dependence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Dependence {
    /// `in`.
    In,
    /// `out` or `inout`.
    #[default]
    Inout,
    /// `mutexinoutset`.
    Mutexinoutset,
    /// `inoutset`.
    Inoutset,
}

impl Dependence {
    /// Whether no other task uses the place while this one runs.
    #[inline]
    pub(super) fn is_exclusive(self) -> bool {
        matches!(self, Self::Inout | Self::Mutexinoutset)
    }
}

/// Tasks that share a place of more runs than this wait for one junction, and not each for all the runs.
const CROWD: usize = 64;

type Nodes = SmallVec<[Arc<Node>; 2]>;

/// The last two generations of tasks on a place. A generation is one `inout`, or a run of any other one type.
#[derive(Clone, Default)]
struct History {
    previous: Nodes,
    current: Nodes,
    kind: Dependence,
    turn: Option<Arc<Turn>>,
}

impl History {
    /// The tasks that must finish before an access of `kind` that takes no turn.
    fn blockers(&self, kind: Dependence) -> &Nodes {
        if kind == self.kind && !kind.is_exclusive() { &self.previous } else { &self.current }
    }

    fn record(&mut self, entry: &Entry<'_>) {
        if entry.kind != self.kind || entry.kind == Dependence::Inout {
            self.previous = std::mem::take(&mut self.current);
            self.kind = entry.kind;
            self.turn = (entry.kind == Dependence::Mutexinoutset).then(Arc::default);
        }
        self.previous.retain(|node| !node.has_succeeded());
        let others = self.previous.iter().filter(|node| !Arc::ptr_eq(node, entry.completion));
        others.for_each(|node| Node::follow(entry.start, node));
        if let Some(turn) = &self.turn {
            entry.start.need(turn);
        }
        if self.current.len() == self.current.capacity() {
            self.current.retain(|node| !node.has_succeeded());
            self.current.reserve(self.current.len());
        }
        self.current.push(entry.completion.clone());
    }
}

/// A new task's use of a place.
pub(super) struct Entry<'a> {
    pub(super) kind: Dependence,
    /// The node that waits for the earlier tasks.
    pub(super) start: &'a Arc<Node>,
    /// The node that the later tasks wait for.
    pub(super) completion: &'a Arc<Node>,
}

/// A place, or a run of neighbouring places with the same past.
#[derive(Clone, Default)]
struct Level {
    /// The uses of the whole. A part starts from a copy of it, and is told of each later one.
    whole: History,
    /// Runs of elements that do not overlap, by their first index, with their end.
    parts: BTreeMap<usize, (usize, Box<Level>)>,
}

impl Level {
    /// Returns the number of levels that it added.
    fn record(&mut self, path: &[Step], entry: &Entry<'_>) -> usize {
        let Some((step, rest)) = path.split_first() else {
            self.parts.values_mut().for_each(|(_, part)| _ = part.record(&[], entry));
            self.whole.record(entry);
            if entry.kind == Dependence::Inout {
                self.parts.clear();
            }
            return 0;
        };
        let Step { start, end } = step.widened();
        let (mut added, mut next) = (0, start);
        // Most places are either known as they are, or new.
        match self.parts.range_mut(..end).next_back() {
            Some((&first, (last_end, part))) if (first, *last_end) == (start, end) => return part.record(rest, entry),
            Some((_, (last_end, _))) if *last_end > start => added = self.split_at(start) + self.split_at(end),
            _ => {}
        }
        while next < end {
            let gap_end = if next + 1 == end { None } else { self.parts.range(next..end).next().map(|(&at, _)| at) };
            let (part_end, part) = self.parts.entry(next).or_insert_with(|| {
                added += 1;
                (gap_end.unwrap_or(end), Box::new(Level { whole: self.whole.clone(), parts: BTreeMap::new() }))
            });
            added += part.record(rest, entry);
            next = *part_end;
        }
        // The runs of a range that one task writes have the same past from now on.
        if entry.kind == Dependence::Inout && rest.is_empty() && start + 1 < end {
            self.parts.extract_if(start + 1..end, |_, _| true).for_each(drop);
            self.parts.entry(start).and_modify(|(first_end, _)| *first_end = end);
        }
        added
    }

    /// Whether the place at `path` is made up of more than [`CROWD`] runs.
    fn is_crowded(&self, path: &[Step]) -> bool {
        match path {
            [] => self.parts.len() > CROWD,
            [step, ..] if step.end.saturating_sub(step.start) > CROWD => {
                path.len() == 1 && self.parts.range(step.start..step.end).nth(CROWD).is_some()
            }
            [step, rest @ ..] => self.parts.get(&step.start).is_some_and(|(_, part)| part.is_crowded(rest)),
        }
    }

    /// Makes sure that no run crosses `index`. Returns the number of runs that this added.
    fn split_at(&mut self, index: usize) -> usize {
        let Some((_, (end, part))) = self.parts.range_mut(..index).next_back().filter(|(_, (end, _))| *end > index)
        else {
            return 0;
        };
        let tail = (std::mem::replace(end, index), part.clone());
        self.parts.insert(index, tail);
        1
    }

    /// Finds an unfinished or failed task that conflicts with an access. One that is `shallow` touches no element.
    fn blocker(&self, path: &[Step], kind: Dependence, shallow: bool) -> Option<&Arc<Node>> {
        let own = self.whole.blockers(kind).iter().rev().find(|node| !node.has_succeeded());
        own.or_else(|| match path.split_first() {
            _ if self.parts.is_empty() => None,
            None if shallow => None,
            None => self.parts.values().find_map(|(_, part)| part.blocker(&[], kind, false)),
            Some((step, rest)) => (self.parts.range(..step.widened().end).rev())
                .take_while(|(_, (end, _))| *end > step.widened().start)
                .find_map(|(_, (_, part))| part.blocker(rest, kind, shallow)),
        })
    }

    /// Forgets the tasks that have finished. Returns the number of levels that are still of use.
    fn sweep(&mut self) -> usize {
        self.whole.previous.retain(|node| !node.has_succeeded());
        self.whole.current.retain(|node| !node.has_succeeded());
        let mut kept = 0;
        self.parts.retain(|_, (_, part)| {
            let levels = part.sweep();
            kept += levels;
            levels > 0
        });
        kept + usize::from(kept > 0 || !self.whole.current.is_empty() || !self.whole.previous.is_empty())
    }
}

/// The uses of one variable. Its size follows the number of unfinished tasks, not of all that were created.
#[derive(Default)]
pub(super) struct Table {
    /// `None` while no task is remembered.
    root: Option<Box<Level>>,
    /// The work to be done before the next sweep, which so costs a constant for each use.
    credit: usize,
    /// The address of the last node recorded.
    last: usize,
}

impl Table {
    const MIN_CREDIT: usize = 64;

    pub(super) fn record(&mut self, path: &[Step], entry: &Entry<'_>) {
        let (root, node) = (self.root.get_or_insert_default(), Arc::as_ptr(entry.completion).addr());
        // A junction after another place of the same task would wait for that task, which would wait for it.
        let is_first_place = std::mem::replace(&mut self.last, node) != node;
        let mut added = 0;
        if is_first_place && entry.kind != Dependence::Inout && root.is_crowded(path) {
            Node::junction(|it| {
                added = root.record(path, &Entry { kind: Dependence::Inout, start: it, completion: it })
            });
        }
        added += root.record(path, entry);
        self.spend(added);
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    /// See [`Level::blocker`].
    pub(super) fn blocker(&mut self, path: &[Step], kind: Dependence, shallow: bool) -> Option<Arc<Node>> {
        self.spend(1);
        self.root.as_ref()?.blocker(path, kind, shallow).cloned()
    }

    fn spend(&mut self, work: usize) {
        if work > self.credit {
            let kept = self.root.as_mut().map_or(0, |root| root.sweep());
            self.root.take_if(|_| kept == 0);
            self.credit = Self::MIN_CREDIT + kept;
        } else {
            self.credit -= work;
        }
    }
}
