//! The device's copy of one run of host values.

use std::ops::Range;

use parking_lot::Mutex;

use super::bus::{Bus, Memory};
use super::claims::Claim;
use super::error::Problem;
use super::image::{Image, copy_range};
use super::shape::Shape;
use super::tree::{Node, Tree};

/// Resident data of at most this many bytes is mirrored from the start, so that a launch can pass it by value.
const SMALL: usize = 256;

/// Device memory, and the host range that it stands for. That range is never touched through the entry (rule 1).
pub(super) struct Entry {
    range: Range<usize>,
    shape: &'static Shape,
    allocation: Option<Range<usize>>,
    memory: Memory,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What the device holds for this host range, which saves a copy when headers are checked or a scalar is read.
    mirror: Option<(Range<usize>, Image)>,
    /// A kernel may have written to the entry.
    written: bool,
    /// The program has its address, and may write to it at any time.
    exposed: bool,
}

impl Entry {
    /// Allocates room for a node. It must be filled before any use.
    pub fn allocate(bus: &Bus, node: &Node) -> Result<Self, Problem> {
        Ok(Self::new(node, bus.allocate(node.bytes(), node.shape.align)?))
    }

    pub fn new(node: &Node, memory: Memory) -> Self {
        let (range, allocation) = (node.range(), node.allocation.clone());
        Self { range, shape: node.shape, allocation, memory, state: Mutex::default() }
    }

    pub fn range(&self) -> &Range<usize> {
        &self.range
    }

    pub fn type_name(&self) -> &'static str {
        self.shape.name()
    }

    pub fn is_flat(&self) -> bool {
        self.shape.flat
    }

    pub fn contains(&self, range: &Range<usize>) -> bool {
        contains(&self.range, range)
    }

    /// The device address that stands for a host address in the entry.
    pub fn address(&self, host: usize) -> *mut u8 {
        self.memory.as_ptr().wrapping_add(host - self.range.start)
    }

    fn addresses(&self, range: &Range<usize>) -> Range<usize> {
        let start = self.address(range.start).addr();
        start..start + range.len()
    }

    /// Waits until nothing uses the device's copy of this host range, which the caller is about to overwrite (rule 4).
    pub fn claim(&self, bus: &Bus, range: &Range<usize>) -> Claim<'static> {
        let claim = bus.claims.write(self.addresses(range));
        self.state.lock().mirror = None;
        claim
    }

    /// Whether the node, which overlaps the entry, can be in the allocation that the entry was made for.
    pub fn may_share_allocation(&self, node: &Node) -> bool {
        match (&self.allocation, &node.allocation) {
            (Some(then), Some(now)) => then == now,
            (Some(then), None) => contains(then, &node.range()),
            (None, Some(now)) => contains(now, &self.range),
            (None, None) => true,
        }
    }

    /// Whether both are whole allocations, so that another type means other data and not another view of it.
    pub fn replaced_by(&self, node: &Node) -> bool {
        self.allocation.is_some() && node.allocation.is_some()
    }

    /// Whether the types of the entry and of a node that overlaps it agree where they meet (rule 2).
    pub fn fits(&self, node: &Node) -> bool {
        let (theirs, ours) = (node.range(), &self.range);
        let shared = theirs.end.min(ours.end) - theirs.start.max(ours.start);
        let in_entry = || ours.start <= theirs.start && self.shape.holds(theirs.start - ours.start, shared, node.shape);
        let in_node = || theirs.start <= ours.start && node.shape.holds(ours.start - theirs.start, shared, self.shape);
        if self.contains(&theirs) {
            let aligned = self.address(theirs.start).addr().is_multiple_of(node.shape.align);
            aligned && (in_entry() || theirs == *ours && in_node())
        } else if contains(&theirs, ours) {
            in_node()
        } else {
            in_entry() || in_node()
        }
    }

    pub fn is_written(&self) -> bool {
        self.state.lock().written
    }

    /// Notes that the device's copy has changed.
    pub fn mark_written(&self) {
        let mut state = self.state.lock();
        (state.written, state.mirror) = (true, None);
    }

    /// Notes that the program has the entry's address.
    pub fn mark_exposed(&self) {
        *self.state.lock() = State { mirror: None, written: true, exposed: true };
    }

    /// Gives the node's part of the entry the host's values if `copy`, and else zeros where those are valid.
    ///
    /// The range must be claimed, unless no other thread can find the entry. `keep` asks for a mirror, which pays only
    /// if the entry outlives the construct.
    pub fn fill(&self, bus: &Bus, tree: &Tree, node: &Node, copy: bool, keep: bool) -> Result<(), Problem> {
        let (range, bytes) = (node.range(), node.bytes());
        if node.shape.flat && !(keep && bytes <= SMALL) {
            // SAFETY: the node lies in the entry and is borrowed; zeros are valid if the shape says so.
            unsafe {
                if copy || node.travels() || !node.shape.zeroable {
                    bus.upload(node.host, self.address(range.start), bytes)?;
                } else {
                    bus.zero(self.address(range.start), bytes)?;
                }
            }
            return Ok(());
        }
        let image = Image::new(bytes, node.shape.align);
        // SAFETY: the image has the node's layout, and is composed from it.
        unsafe {
            tree.compose(node, image.as_ptr(), copy);
            self.store(bus, range, image)
        }
    }

    /// Gives the node's part of a resident entry the host's values.
    pub fn overwrite(&self, bus: &Bus, tree: &Tree, node: &Node) -> Result<(), Problem> {
        let _claim = self.claim(bus, &node.range());
        self.fill(bus, tree, node, true, true)
    }

    /// Makes the headers in the node's part of the entry point to where its children now are (rule 3).
    pub fn reattach(&self, bus: &Bus, tree: &Tree, node: &Node) -> Result<(), Problem> {
        if node.shape.flat {
            return Ok(());
        }
        // SAFETY: the mirror holds valid values of the node's type, and its variants are checked first.
        unsafe {
            let patched = self.with_mirror(bus, node.range(), |mirror| {
                tree.check_variants(node, mirror)?;
                Ok((!tree.is_attached(node, mirror)).then(|| node.image_of(mirror)))
            })?;
            let Some(image) = patched else { return Ok(()) };
            tree.attach(node, image.as_ptr());
            let _claim = self.claim(bus, &node.range());
            self.store(bus, node.range(), image)
        }
    }

    /// Checks that a kernel has left the node's headers as they were.
    pub fn check_headers(&self, bus: &Bus, tree: &Tree, node: &Node) -> Result<(), Problem> {
        if node.shape.flat {
            return Ok(());
        }
        // SAFETY: as in `reattach`.
        self.with_mirror(bus, node.range(), |mirror| unsafe {
            tree.check_variants(node, mirror)?;
            if tree.is_attached(node, mirror) { Ok(()) } else { Err(Problem::HeaderChanged) }
        })
    }

    /// Copies the node back to the host, if it may come back, apart from its headers and the host ranges `except`.
    pub fn fetch(&self, bus: &Bus, tree: &Tree, node: &Node, except: &[Range<usize>]) -> Result<(), Problem> {
        let range = node.range();
        if !node.returns {
            return Ok(());
        }
        if node.shape.flat && except.is_empty() {
            // SAFETY: the node is borrowed by `&mut`, and the entry holds valid values of its type.
            return Ok(unsafe { bus.download(self.address(range.start), node.host, range.len()) }?);
        }
        // SAFETY: as above; and with the same variants, the image with the host's headers is a valid value.
        self.with_mirror(bus, range.clone(), |mirror| unsafe {
            tree.check_variants(node, mirror)?;
            let image = node.image_of(mirror);
            let except = except.iter().map(|part| part.start - range.start..part.end - range.start);
            tree.kept(node).chain(except).for_each(|kept| copy_range(node.host, image.as_ptr(), kept));
            copy_range(image.as_ptr(), node.host, 0..range.len());
            Ok(())
        })
    }

    /// Copies the device's bytes for a host range in the entry to `destination`.
    ///
    /// # Safety
    /// `destination` must be valid for as many bytes.
    pub unsafe fn read(&self, bus: &Bus, range: Range<usize>, destination: *mut u8) -> Result<(), Problem> {
        let bytes = range.len();
        self.with_mirror(bus, range, |mirror| {
            // SAFETY: the caller's promise.
            unsafe { copy_range(mirror, destination, 0..bytes) };
            Ok(())
        })
    }

    /// Takes new values from a temporary entry that this one was gathered into.
    pub fn refresh_from(&self, bus: &Bus, whole: &Self) -> Result<(), Problem> {
        self.mark_written();
        // SAFETY: the range lies in both entries with the same type, and is borrowed by `&mut`.
        Ok(unsafe { bus.copy(whole.address(self.range.start), self.memory.as_ptr(), self.range.len()) }?)
    }

    /// Overwrites the device's bytes for a host range in the entry.
    ///
    /// # Safety
    /// The image must hold valid values of the type that is there, and no kernel may be using the range.
    pub unsafe fn store(&self, bus: &Bus, range: Range<usize>, image: Image) -> Result<(), Problem> {
        let mut state = self.state.lock();
        state.mirror = None;
        // SAFETY: the caller's promise.
        unsafe { bus.upload(image.as_ptr(), self.address(range.start), range.len()) }?;
        state.mirror = Some((range, image));
        Ok(())
    }

    /// Calls `read` with the address of a host copy of what the device holds for a borrowed range in the entry.
    fn with_mirror<R>(
        &self,
        bus: &Bus,
        range: Range<usize>,
        read: impl FnOnce(*const u8) -> Result<R, Problem>,
    ) -> Result<R, Problem> {
        let _claim = bus.claims.read([self.addresses(&range)].into_iter());
        let mut state = self.state.lock();
        let (mirrored, image) = match state.mirror.take() {
            Some((mirrored, image)) if contains(&mirrored, &range) && !state.exposed => (mirrored, image),
            _ => {
                let image = Image::new(range.len(), self.shape.align);
                // SAFETY: the range lies in the entry, and no kernel writes it while it is borrowed.
                unsafe { bus.download(self.address(range.start), image.as_ptr(), range.len()) }?;
                (range.clone(), image)
            }
        };
        let result = read(image.as_ptr().wrapping_add(range.start - mirrored.start));
        state.mirror = Some((mirrored, image));
        result
    }
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
