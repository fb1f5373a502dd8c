//! A list item of a `target` region, from before its kernel until after.
//!
//! A region changes no reference count. It pins the entries that it finds, and what it does not find gets memory that
//! the table never sees. So a launch on resident data allocates nothing, and a failure leaves nothing to undo.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::bus::Bus;
use super::entry::Entry;
use super::error::Problem;
use super::image::Image;
use super::item::Label;
use super::table::{Entries, Presence, Table};
use super::tree::{INLINE_NODES, Node, Tree};

/// A list item, and where each of its nodes is on the device.
pub struct Placed {
    pub(super) label: Label,
    /// The item is a slice whose address is the device's already.
    on_device: bool,
    tree: Tree,
    /// In the reverse order of the nodes.
    homes: SmallVec<[Home; INLINE_NODES]>,
}

enum Home {
    /// It needs no memory: it is empty, passed by value, or used in place.
    None,
    Resident(Arc<Entry>),
    /// Memory for this launch alone, and the resident parts that were copied into it.
    Temporary(Entry, Entries),
}

impl Placed {
    pub(super) fn new(label: Label, on_device: bool, tree: Tree) -> Self {
        Self { label, on_device, tree, homes: SmallVec::new() }
    }

    /// Finds or allocates the item, and writes at `argument` its value if `by_value`, or else its device address.
    ///
    /// # Safety
    /// `argument` must be aligned room for that.
    pub(super) unsafe fn place(
        &mut self,
        bus: &Bus,
        table: &mut Table,
        argument: *mut u8,
        by_value: bool,
    ) -> Result<(), Problem> {
        for index in (0..self.tree.nodes.len()).rev() {
            let inline = (index == 0 && by_value).then_some(argument);
            // SAFETY: the caller's promise.
            let home = unsafe { self.place_node(bus, table, &self.tree.nodes[index], inline) }?;
            let node = &mut self.tree.nodes[index];
            match &home {
                Home::Resident(entry) => node.place_at(entry.address(node.host.addr())),
                Home::Temporary(entry, _) => node.place_at(entry.address(node.host.addr())),
                Home::None if node.bytes() > 0 => node.place_at(node.host),
                Home::None => {}
            }
            self.homes.push(home);
        }
        if !by_value {
            // SAFETY: the caller's promise.
            unsafe { argument.cast::<*mut u8>().write(self.tree.nodes[0].device) };
        }
        Ok(())
    }

    /// # Safety
    /// `inline`, if given, must be aligned room for the node.
    unsafe fn place_node(
        &self,
        bus: &Bus,
        table: &mut Table,
        node: &Node,
        inline: Option<*mut u8>,
    ) -> Result<Home, Problem> {
        let (tree, rule) = (&self.tree, self.label.rule);
        let in_place = self.on_device || rule.in_place();
        let parts = match if rule.private || self.on_device { Presence::Absent } else { table.find(node)? } {
            Presence::Whole(entry) => {
                if rule.to && rule.always {
                    entry.overwrite(bus, tree, node)?;
                } else {
                    entry.reattach(bus, tree, node)?;
                }
                if let Some(inline) = inline {
                    // SAFETY: the caller's promise.
                    unsafe { entry.read(bus, node.range(), inline) }?;
                }
                return Ok(Home::Resident(entry));
            }
            Presence::Part(parts) if node.can_gather(&parts, rule.implicit) => parts,
            Presence::Part(parts) => return Err(Problem::PartlyMapped(parts.len())),
            Presence::Absent if rule.present && node.needs_entry() && !in_place => {
                return Err(Problem::NotPresent);
            }
            Presence::Absent => Entries::new(),
        };
        // SAFETY: the image is room for the node, and each part lies in it with a type that fits.
        let gather = |image: *mut u8, copy| unsafe {
            tree.compose(node, image, copy);
            parts.iter().try_for_each(|part| part.read(bus, part.range().clone(), image.add(node.offset_of(part))))
        };
        if let Some(inline) = inline {
            gather(inline, rule.to || in_place)?;
            return Ok(Home::None);
        }
        if node.bytes() == 0 || in_place && parts.is_empty() && self.reaches_only_host_memory(node) {
            return Ok(Home::None);
        }
        let entry = Entry::allocate(bus, node)?;
        if !parts.is_empty() {
            let image = Image::new(node.bytes(), node.shape.align);
            gather(image.as_ptr(), true)?;
            // SAFETY: the image is a valid value, and the entry is new.
            unsafe { entry.store(bus, node.range(), image) }?;
        }
        Ok(Home::Temporary(entry, parts))
    }

    /// Fills the memory that [`Self::place`] has allocated. No other thread can find it, so this needs no lock.
    pub(super) fn fill(&self, bus: &Bus) -> Result<(), Problem> {
        let copy = self.label.rule.to || self.label.rule.in_place();
        self.nodes().try_for_each(|(node, home)| match home {
            Home::Temporary(entry, parts) if parts.is_empty() => entry.fill(bus, &self.tree, node, copy, false),
            _ => Ok(()),
        })
    }

    /// Whether the node's own headers would serve on a device that shares the host's memory.
    fn reaches_only_host_memory(&self, node: &Node) -> bool {
        self.tree.children(node).all(|(child, ..)| child.bytes() == 0 || child.device == child.host)
    }

    fn nodes(&self) -> impl Iterator<Item = (&Node, &Home)> + Clone {
        self.tree.nodes.iter().zip(self.homes.iter().rev())
    }

    /// The resident data that the kernel reads and another thread could overwrite.
    pub(super) fn shared_ranges(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        let resident = |home: &Home| self.on_device || matches!(home, Home::Resident(_));
        self.nodes().filter(move |(node, home)| !node.exclusive && resident(home)).map(|(node, _)| node.device_range())
    }

    /// Notes that the kernel has run, to its end or not.
    pub(super) fn mark_written(&self) {
        self.written().for_each(|(_, entry)| entry.mark_written());
    }

    /// Checks that what the kernel wrote can come back.
    pub(super) fn check(&self, bus: &Bus) -> Result<(), Problem> {
        self.written().try_for_each(|(node, entry)| entry.check_headers(bus, &self.tree, node))
    }

    /// Copies back what the rule asks for.
    pub(super) fn finish(&self, bus: &Bus) -> Result<(), Problem> {
        let (tree, rule) = (&self.tree, self.label.rule);
        let has_resident_buffer = self.homes.iter().any(|home| matches!(home, Home::Resident(_)));
        for (node, home) in self.nodes().filter(|(node, _)| node.exclusive) {
            match home {
                Home::Resident(entry) if rule.from && rule.always => entry.fetch(bus, tree, node, &[])?,
                Home::Temporary(entry, parts) => {
                    parts.iter().try_for_each(|part| part.refresh_from(bus, entry))?;
                    // Between launches, the host's value stands for the resident copy of a value that travels.
                    if rule.from || node.travels() && has_resident_buffer {
                        let resident: SmallVec<[_; 2]> = parts.iter().map(|part| part.range().clone()).collect();
                        entry.fetch(bus, tree, node, &resident)?;
                    }
                }
                Home::Resident(_) | Home::None => {}
            }
        }
        Ok(())
    }

    fn written(&self) -> impl Iterator<Item = (&Node, &Entry)> {
        self.nodes().filter(|(node, _)| node.exclusive).filter_map(|(node, home)| match home {
            Home::Resident(entry) => Some((node, &**entry)),
            Home::Temporary(entry, _) => Some((node, entry)),
            Home::None => None,
        })
    }
}

impl Node {
    /// Whether a copy of this node can be put together from the host and from resident parts of it. That serves a
    /// struct whose fields were mapped one by one, and an array of which a caller has mapped one section.
    fn can_gather(&self, parts: &Entries, implicit: bool) -> bool {
        let range = self.range();
        let inside = |part: &Arc<Entry>| range.start <= part.range().start && part.range().end <= range.end;
        let is_struct = self.len == 1 && self.shape.is_struct();
        let allowed = self.travels() || self.shape.flat && implicit && (is_struct || parts.len() == 1);
        allowed && parts.iter().all(|part| part.is_flat() && inside(part))
    }

    fn offset_of(&self, part: &Entry) -> usize {
        part.range().start - self.host.addr()
    }
}
