//! `target_update!`: copies between the host and data that stays mapped.

use std::sync::Arc;

use super::bus::{Bus, address};
use super::data::{keep_for_headers, lookup};
use super::entry::Entry;
use super::environment::{Destination, Environment};
use super::error::Problem;
use super::item::{Capture, Item};
use super::rule::Rule;
use super::tree::{Node, Tree};
use crate::device::Rows;
use crate::trace::Direction;

/// Updates one list item, which a strided or rectangular section gives as several pieces.
pub fn update<B: Capture<Route, How>, Route: Copy, How>(
    destination: Destination,
    pieces: impl IntoIterator<Item = Item<B, Route, How>>,
) {
    let Some(environment) = destination.environment else { return pieces.into_iter().for_each(drop) };
    let mut pieces = pieces.into_iter().peekable();
    let Some(label) = pieces.peek().map(|piece| piece.label) else { return };
    let mut update = Update { environment, rule: label.rule, batch: None };
    // SAFETY: each borrow lasts for the whole call.
    let result = pieces.try_for_each(|mut piece| update.add(&mut unsafe { piece.erase().host_tree() }));
    result.and_then(|()| update.flush()).unwrap_or_else(|problem| problem.raise(destination.site, label.name));
}

struct Update {
    environment: Environment,
    rule: Rule,
    batch: Option<Batch>,
}

impl Update {
    fn add(&mut self, tree: &mut Tree) -> Result<(), Problem> {
        let (environment, rule) = (self.environment, self.rule);
        for index in (0..tree.nodes.len()).rev() {
            let (node, mut table) = (&tree.nodes[index], environment.table());
            let Some(entry) = lookup(&mut table, node, rule)? else { continue };
            let _table = keep_for_headers(table, node);
            let address = entry.address(node.host.addr());
            if node.shape.flat && (rule.to || node.returns) {
                if !self.batch.as_mut().is_some_and(|batch| batch.extend(&entry, node)) {
                    self.flush()?;
                    self.batch = Some(Batch::new(entry, node));
                }
            } else if rule.to {
                entry.overwrite(&environment.bus, tree, node)?;
            } else {
                entry.fetch(&environment.bus, tree, node, &[])?;
            }
            tree.nodes[index].place_at(address);
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Problem> {
        let direction = if self.rule.to { Direction::ToDevice } else { Direction::FromDevice };
        self.batch.take().map_or(Ok(()), |batch| batch.copy(&self.environment.bus, direction))
    }
}

/// Flat pieces of one entry that one transfer can carry.
struct Batch {
    entry: Arc<Entry>,
    rows: Rows,
}

impl Batch {
    fn new(entry: Arc<Entry>, node: &Node) -> Self {
        let (device, width) = (address(entry.address(node.host.addr())), node.bytes());
        Self { entry, rows: Rows { host: node.host, device, width, pitch: width, count: 1 } }
    }

    /// Adds the node if it is the next row.
    fn extend(&mut self, entry: &Arc<Entry>, node: &Node) -> bool {
        let rows = &mut self.rows;
        let Some(distance) = node.host.addr().checked_sub(rows.host.addr()) else { return false };
        let in_step = if rows.count == 1 { distance >= rows.width } else { distance == rows.pitch * rows.count };
        let is_next = Arc::ptr_eq(&self.entry, entry) && node.bytes() == rows.width && in_step;
        if is_next {
            rows.pitch = distance / rows.count;
            rows.count += 1;
        }
        is_next
    }

    fn copy(self, bus: &Bus, direction: Direction) -> Result<(), Problem> {
        let Rows { host, width, pitch, count, .. } = self.rows;
        let span = host.addr()..host.addr() + pitch * (count - 1) + width;
        let _claim = (direction == Direction::ToDevice).then(|| self.entry.claim(bus, &span));
        // SAFETY: each row is a flat node in the entry, and is borrowed by `&mut` if it comes back.
        Ok(unsafe { bus.copy_rows(direction, self.rows) }?)
    }
}
