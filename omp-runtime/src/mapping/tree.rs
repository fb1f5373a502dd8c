//! One list item, taken apart into the value itself and the buffers that it reaches.
//!
//! A tree is built from a live borrow, before any lock is taken, and is the only way to host memory (rule 1).

use std::ops::Range;
use std::ptr;

use smallvec::SmallVec;

use super::error::Problem;
use super::image::{Image, copy_range};
use super::map::Mapped;
use super::shape::{FieldRule, Header, Parts, Shape, Variants};

/// A struct with up to three buffers is taken apart with no allocation.
pub(super) const INLINE_NODES: usize = 4;

/// The value of a list item, then its buffers, each after the node that holds its header.
pub struct Tree {
    pub(super) nodes: SmallVec<[Node; INLINE_NODES]>,
    marks: Vec<Mark>,
}

/// A run of values in host memory.
pub(super) struct Node {
    pub host: *mut u8,
    pub len: usize,
    pub shape: &'static Shape,
    /// The whole allocation or variable that the run begins, where that is known.
    pub allocation: Option<Range<usize>>,
    /// The borrow is `&mut` all the way to here.
    pub exclusive: bool,
    /// It may be copied back: it is exclusive, and no mapper says otherwise.
    pub returns: bool,
    /// Where the run is on the device. It dangles until the node is placed.
    pub device: *mut u8,
    /// How many elements lie at `device`.
    pub device_len: usize,
    /// It is the list item's own value, and not a buffer.
    is_root: bool,
    /// The header that points here, and its offset in the parent.
    header: Option<(&'static Header, usize)>,
    children: Range<usize>,
    marks: Range<usize>,
}

/// A fact about a node's bytes, other than its headers.
enum Mark {
    /// The variant of an enum decides where its headers are.
    Variant { offset: usize, variants: Variants, index: usize },
    /// These bytes never come back.
    Kept(Range<usize>),
}

impl Node {
    fn new(host: *mut u8, len: usize, shape: &'static Shape, capacity: Option<usize>, access: Access) -> Self {
        Self {
            host,
            len,
            shape,
            allocation: capacity.map(|capacity| host.addr()..host.addr() + capacity * shape.size),
            exclusive: access.exclusive,
            returns: access.returns,
            device: ptr::without_provenance_mut(shape.align),
            device_len: if shape.size == 0 { len } else { 0 },
            is_root: true,
            header: None,
            children: 0..0,
            marks: 0..0,
        }
    }

    /// A node for the table alone. It holds no borrow, so nothing may be read or written through it.
    pub fn unborrowed(host: *mut u8, len: usize, shape: &'static Shape) -> Self {
        Self { is_root: false, ..Self::new(host, len, shape, None, Access { exclusive: false, returns: false }) }
    }

    /// Such a node for a slice.
    pub fn for_lookup<T: Mapped<Route>, Route>(elements: *const [T]) -> Self {
        Self::unborrowed(elements.cast_mut().cast(), elements.len(), T::SHAPE)
    }

    pub fn bytes(&self) -> usize {
        self.len * self.shape.size
    }

    pub fn range(&self) -> Range<usize> {
        self.host.addr()..self.host.addr() + self.bytes()
    }

    /// Where the run is on the device, once it is placed.
    pub fn device_range(&self) -> Range<usize> {
        self.device.addr()..self.device.addr() + self.bytes()
    }

    pub fn place_at(&mut self, device: *mut u8) {
        (self.device, self.device_len) = (device, self.len);
    }

    /// A new image with the bytes at `source`.
    ///
    /// # Safety
    /// `source` must be valid for the size of the node.
    pub unsafe fn image_of(&self, source: *const u8) -> Image {
        let image = Image::new(self.bytes(), self.shape.align);
        // SAFETY: the caller's promise.
        unsafe { copy_range(source, image.as_ptr(), 0..self.bytes()) };
        image
    }

    /// Whether this is text, or the list item's own value and has buffers. Such a value can move while its buffers stay
    /// put, so it gets no entry of its own, and travels with each launch.
    pub fn travels(&self) -> bool {
        self.is_root && !self.shape.flat || self.shape.is_text()
    }

    /// Whether this is the list item's own value and just a header, which is never looked up.
    pub fn is_header(&self) -> bool {
        self.is_root && self.shape.is_header()
    }

    /// Whether being present means having an entry.
    pub fn needs_entry(&self) -> bool {
        self.bytes() > 0 && !self.travels()
    }
}

#[derive(Clone, Copy)]
struct Access {
    exclusive: bool,
    returns: bool,
}

impl Tree {
    /// Takes apart the value at `host`, which is a whole variable if `is_variable`.
    ///
    /// # Safety
    /// `host` must point to a value of `shape` that stays borrowed while the tree is in use, and by `&mut` if
    /// `exclusive`.
    pub(super) unsafe fn new(host: *mut u8, shape: &'static Shape, exclusive: bool, is_variable: bool) -> Self {
        let root = Node::new(host, 1, shape, is_variable.then_some(1), Access { exclusive, returns: exclusive });
        let mut tree = Self { nodes: SmallVec::from_iter([root]), marks: Vec::new() };
        let mut index = 0;
        while let Some(&Node { host, len, shape, exclusive, returns, .. }) = tree.nodes.get(index) {
            let (first_child, first_mark) = (tree.nodes.len(), tree.marks.len());
            // SAFETY: a node is a run of `len` values, reached through the caller's borrow.
            unsafe { tree.scan_run(host, 0, len, shape, Access { exclusive, returns }) };
            tree.nodes[index].children = first_child..tree.nodes.len();
            tree.nodes[index].marks = first_mark..tree.marks.len();
            index += 1;
        }
        tree
    }

    /// # Safety
    /// `len` borrowed values of `shape` must lie at `base + offset`.
    unsafe fn scan_run(&mut self, base: *mut u8, offset: usize, len: usize, shape: &'static Shape, access: Access) {
        if !shape.flat {
            for element in 0..len {
                // SAFETY: the caller's promise.
                unsafe { self.scan(base, offset + element * shape.size, shape, access, usize::MAX) };
            }
        }
    }

    /// Records the headers and marks of a value. If it is itself a header, at most `limit` elements are mapped.
    ///
    /// # Safety
    /// A borrowed value of `shape` must lie at `base + offset`.
    unsafe fn scan(&mut self, base: *mut u8, offset: usize, shape: &'static Shape, access: Access, limit: usize) {
        // SAFETY: the caller's promise; and a shape describes its type, so each part lies where it says.
        unsafe {
            let value = base.add(offset);
            match &shape.parts {
                _ if shape.flat => {}
                Parts::Opaque(_) | Parts::Text => {}
                Parts::Array(element) => {
                    self.scan_run(base, offset, shape.size.checked_div(element.size).unwrap_or(0), element, access);
                }
                Parts::Fields(fields) => {
                    for field in *fields {
                        let offset = offset + field.offset;
                        let (access, limit) = match field.rule {
                            FieldRule::Whole => (access, usize::MAX),
                            FieldRule::Prefix(len) => (access, len(value)),
                            FieldRule::To => {
                                self.marks.push(Mark::Kept(offset..offset + field.shape.size));
                                (Access { returns: false, ..access }, usize::MAX)
                            }
                        };
                        self.scan(base, offset, field.shape, access, limit);
                    }
                }
                &Parts::Variants(variants) => {
                    // The mark comes first, so that an outer enum is checked before any inside it is read.
                    self.marks.push(Mark::Variant { offset, variants, index: variants(value, &mut |_, _| {}) });
                    variants(value, &mut |field, shape| {
                        self.scan(base, field.addr() - base.addr(), shape, access, usize::MAX);
                    });
                }
                Parts::Header(header) => {
                    let buffer = (header.read)(value);
                    let exclusive = access.exclusive && header.exclusive;
                    let access = Access { exclusive, returns: exclusive && access.returns };
                    let len = buffer.len.min(limit);
                    let node = Node::new(buffer.start, len, (header.element)(), buffer.capacity, access);
                    self.nodes.push(Node { is_root: false, header: Some((header, offset)), ..node });
                }
            }
        }
    }

    /// The buffers of `node`, each with its header and the header's offset.
    pub(super) fn children(&self, node: &Node) -> impl Iterator<Item = (&Node, &'static Header, usize)> {
        let children = self.nodes[node.children.clone()].iter();
        children.filter_map(|child| child.header.map(|(header, offset)| (child, header, offset)))
    }

    /// Writes `node` as a fresh copy on the device has it: with the host's values if `copy` or if it travels, and else
    /// with zeros where those are valid.
    ///
    /// # Safety
    /// `image` must be aligned room for `node`.
    pub(super) unsafe fn compose(&self, node: &Node, image: *mut u8, copy: bool) {
        // SAFETY: the node is borrowed. A type that can be zeroed has no enum, so the variants agree either way.
        unsafe {
            if copy || node.travels() || !node.shape.zeroable {
                copy_range(node.host, image, 0..node.bytes());
            } else {
                image.write_bytes(0, node.bytes());
            }
            self.attach(node, image);
        }
    }

    /// Points the headers in a copy of `node` to the device's buffers.
    ///
    /// # Safety
    /// `image` must be an aligned copy of `node` with the host's variants.
    pub(super) unsafe fn attach(&self, node: &Node, image: *mut u8) {
        for (child, header, offset) in self.children(node) {
            // SAFETY: with the same variants, the copy has its headers where the host has them.
            unsafe { (header.write)(image.add(offset), child.device, child.device_len) };
        }
    }

    /// Whether the headers in a copy of `node` are as [`Self::attach`] leaves them.
    ///
    /// # Safety
    /// As for [`Self::attach`].
    pub(super) unsafe fn is_attached(&self, node: &Node, image: *const u8) -> bool {
        self.children(node).all(|(child, header, offset)| {
            // SAFETY: as in `attach`.
            let buffer = unsafe { (header.read)(image.add(offset)) };
            let spare = child.shape.size > 0 && buffer.capacity.is_some_and(|capacity| capacity != buffer.len);
            buffer.len == child.device_len && !spare && (child.bytes() == 0 || buffer.start == child.device)
        })
    }

    /// Checks that each enum with buffers holds the same variant in `image` as on the host.
    ///
    /// # Safety
    /// `image` must be an aligned run of valid values, of the type and length of `node`.
    pub(super) unsafe fn check_variants(&self, node: &Node, image: *const u8) -> Result<(), Problem> {
        let same = self.marks[node.marks.clone()].iter().all(|mark| match *mark {
            // SAFETY: every enum around this one has passed, so this one lies at `offset`.
            Mark::Variant { offset, variants, index } => unsafe {
                variants(image.add(offset), &mut |_, _| {}) == index
            },
            Mark::Kept(_) => true,
        });
        if same { Ok(()) } else { Err(Problem::VariantDiffers) }
    }

    /// The parts of `node`, as offsets, that keep the host's bytes when the rest comes back.
    pub(super) fn kept(&self, node: &Node) -> impl Iterator<Item = Range<usize>> {
        let headers = self.children(node).map(|(_, header, offset)| offset..offset + header.size);
        headers.chain(self.marks[node.marks.clone()].iter().filter_map(|mark| match mark {
            Mark::Kept(range) => Some(range.clone()),
            Mark::Variant { .. } => None,
        }))
    }
}
