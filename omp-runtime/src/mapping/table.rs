//! The present table: which host ranges have a copy on one device, and how many references each has.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::entry::Entry;
use super::error::Problem;
use super::tree::Node;

/// The entries of one device, by host address. No two overlap.
#[derive(Default)]
pub(super) struct Table {
    rows: BTreeMap<usize, Row>,
}

struct Row {
    entry: Arc<Entry>,
    tenure: Tenure,
}

/// How long an entry stays.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tenure {
    /// Until this many references are released.
    Counted(usize),
    /// Until `target_disassociate_ptr`.
    Associated,
    /// For ever: it is that of a `declare_target` static.
    Static,
}

/// The entries that a node overlaps.
pub(super) type Entries = SmallVec<[Arc<Entry>; 2]>;

/// How much of a node is on the device.
pub(super) enum Presence {
    Absent,
    /// It lies inside this entry.
    Whole(Arc<Entry>),
    /// It overlaps these entries, and lies inside none.
    Part(Entries),
}

impl Table {
    /// Looks a node up, first evicting the entries at its address that belong to data which is gone.
    pub fn find(&mut self, node: &Node) -> Result<Presence, Problem> {
        let range = node.range();
        let mut overlapping = Entries::new();
        if !range.is_empty() && !node.is_header() && !node.shape.is_text() {
            let below = self.rows.range(..range.end).rev().map(|(_, row)| &row.entry);
            overlapping.extend(below.take_while(|entry| entry.range().end > range.start).cloned());
        }
        let mut conflict = None;
        overlapping.retain(|entry| {
            let moved_out = !entry.may_share_allocation(node);
            let fits = !moved_out && entry.fits(node);
            // A reinterpreted slice looks the same as stale data, so eviction must not lose what a kernel wrote.
            if !fits && !moved_out && entry.is_written() && !entry.replaced_by(node) {
                conflict = Some(entry.type_name());
            } else if !fits {
                self.rows.remove(&entry.range().start);
            }
            fits
        });
        match (conflict, &overlapping[..]) {
            (Some(other), _) => Err(Problem::OtherType(other)),
            (None, []) => Ok(Presence::Absent),
            (None, [entry]) if entry.contains(&range) => Ok(Presence::Whole(overlapping.remove(0))),
            (None, _) => Ok(Presence::Part(overlapping)),
        }
    }

    /// Like [`Self::find`], for a node that must not be present in part. A value that travels may be: some of its
    /// fields can have entries.
    pub fn find_whole(&mut self, node: &Node) -> Result<Option<Arc<Entry>>, Problem> {
        match self.find(node)? {
            Presence::Whole(entry) => Ok(Some(entry)),
            Presence::Part(entries) if !node.travels() => Err(Problem::PartlyMapped(entries.len())),
            Presence::Absent | Presence::Part(_) => Ok(None),
        }
    }

    /// Adds an entry for a range that [`Self::find`] has just found absent.
    pub fn insert(&mut self, entry: Arc<Entry>, tenure: Tenure) {
        self.rows.insert(entry.range().start, Row { entry, tenure });
    }

    /// How long the entry stays, unless it has been removed.
    pub fn tenure(&self, entry: &Arc<Entry>) -> Option<Tenure> {
        self.rows.get(&entry.range().start).filter(|row| Arc::ptr_eq(&row.entry, entry)).map(|row| row.tenure)
    }

    pub fn retain(&mut self, entry: &Arc<Entry>) {
        self.recount(entry, |references| references + 1);
    }

    /// Drops one reference, and with the last, the entry.
    pub fn release(&mut self, entry: &Arc<Entry>) {
        self.recount(entry, |references| references - 1);
    }

    /// Drops every reference. The memory is freed when the last kernel that uses it ends.
    pub fn delete(&mut self, entry: &Arc<Entry>) {
        self.recount(entry, |_| 0);
    }

    /// Removes the entry if `target_associate_ptr` made it, and says whether it did.
    pub fn remove_associated(&mut self, entry: &Arc<Entry>) -> bool {
        self.tenure(entry) == Some(Tenure::Associated) && self.rows.remove(&entry.range().start).is_some()
    }

    fn recount(&mut self, entry: &Arc<Entry>, count: impl FnOnce(usize) -> usize) {
        let Some(Tenure::Counted(references)) = self.tenure(entry) else { return };
        match count(references) {
            0 => drop(self.rows.remove(&entry.range().start)),
            references => self.insert(Arc::clone(entry), Tenure::Counted(references)),
        }
    }
}
