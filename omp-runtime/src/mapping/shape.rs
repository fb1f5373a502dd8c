//! What the table needs to know of a type: where its buffers are, and what may lie inside it.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

/// The description of a mapped type, with the type itself erased.
pub struct Shape {
    id: fn() -> TypeId,
    name: fn() -> &'static str,
    pub(super) size: usize,
    pub(super) align: usize,
    /// A value is its bytes: it has no buffer, and no field with a rule of its own.
    pub(super) flat: bool,
    /// Zero bytes, with each header filled in, are a valid value.
    pub(super) zeroable: bool,
    pub(super) parts: Parts,
}

/// How a type is put together.
pub(super) enum Parts {
    /// Bytes with no known structure. The function tells whether every bit pattern is valid.
    Opaque(fn() -> bool),
    /// A byte of a `str` or a `String`. Text is never resident, since a part of an older copy need not be UTF-8.
    Text,
    Array(&'static Shape),
    Fields(&'static [Field]),
    Variants(Variants),
    /// The header of a buffer, such as a `Vec`.
    Header(Header),
}

/// Calls the visitor on each field of an enum's variant, and returns the variant's index.
pub(super) type Variants = unsafe fn(*const u8, &mut FieldVisitor<'_>) -> usize;

/// Receives the address and the shape of a field.
pub type FieldVisitor<'a> = dyn FnMut(*const u8, &'static Shape) + 'a;

/// A field of a struct.
#[derive(Clone, Copy)]
pub struct Field {
    pub(super) offset: usize,
    pub(super) shape: &'static Shape,
    pub(super) rule: FieldRule,
}

/// What a mapper says of a field.
#[derive(Clone, Copy)]
pub(super) enum FieldRule {
    Whole,
    /// It goes to the device and never comes back.
    To,
    /// Only the start of its buffer is mapped. The function gives the length, from the struct's address.
    Prefix(unsafe fn(*const u8) -> usize),
}

/// How to read and write a pointer to a buffer.
pub(super) struct Header {
    pub size: usize,
    /// A function, so that a type may hold a buffer of itself.
    pub element: fn() -> &'static Shape,
    pub read: unsafe fn(*const u8) -> Buffer,
    /// Overwrites the header, without dropping it, with one for the given address and length.
    pub write: unsafe fn(*mut u8, *mut u8, usize),
    /// Whether `&mut` to the header gives `&mut` to the elements.
    pub exclusive: bool,
    /// Whether the elements are an allocation that belongs to the header.
    pub owns: bool,
}

/// What a header points to.
pub(super) struct Buffer {
    pub start: *mut u8,
    pub len: usize,
    /// The number of elements in the allocation that begins at `start`, if the header owns one.
    pub capacity: Option<usize>,
}

impl Shape {
    pub(super) const fn new<T>(flat: bool, zeroable: bool, parts: Parts) -> Self {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Self { id: typeid::of::<T>, name: type_name::<T>, size, align, flat, zeroable, parts }
    }

    /// Whether a value of this type is its bytes, with no buffer.
    pub const fn is_flat(&self) -> bool {
        self.flat
    }

    pub(super) const fn is_header(&self) -> bool {
        matches!(self.parts, Parts::Header(_))
    }

    pub(super) const fn is_text(&self) -> bool {
        matches!(self.parts, Parts::Text)
    }

    /// Whether this is a reference to a slice.
    pub(super) const fn is_borrowed_buffer(&self) -> bool {
        matches!(self.parts, Parts::Header(Header { owns: false, .. }))
    }

    /// Whether this is a number, `bool` or `char`. A constant cannot tell those from other plain data of their layout.
    pub(super) const fn is_scalar(&self) -> bool {
        matches!(self.parts, Parts::Opaque(_)) && self.size == self.align
    }

    /// Whether the type is a struct, as far as can be told.
    pub(super) fn is_struct(&self) -> bool {
        match self.parts {
            Parts::Opaque(_) => self.name().contains("::") && !self.name().starts_with('['),
            _ => matches!(self.parts, Parts::Fields(_)),
        }
    }

    pub(super) fn name(&self) -> &'static str {
        (self.name)()
    }

    /// Whether `bytes` bytes at `offset` in a run of this type are a run of `inner`, whatever values the run holds.
    pub(super) fn holds(&self, offset: usize, bytes: usize, inner: &Shape) -> bool {
        let offset = offset % self.size;
        if (self.id)() == (inner.id)() {
            return offset == 0;
        }
        if let Parts::Array(element) = inner.parts {
            return self.holds(offset, bytes, element);
        }
        match (&self.parts, &inner.parts) {
            (Parts::Array(element), _) => element.holds(offset, bytes, inner),
            (Parts::Fields(fields), _) => fields.iter().any(|field| {
                let inside = field.offset <= offset && offset + bytes <= field.offset + field.shape.size;
                inside && field.shape.holds(offset - field.offset, bytes, inner)
            }),
            // Any answer is sound here. Names tell a part of the data from new data at an old address.
            (Parts::Opaque(outer_any_bits), Parts::Opaque(inner_any_bits)) if outer_any_bits() && inner_any_bits() => {
                let is_struct = self.innermost_name().contains("::");
                self.innermost_name() == inner.innermost_name()
                    || is_struct && inner.size < self.size && offset + bytes <= self.size
            }
            _ => false,
        }
    }

    /// The name of the type, less any arrays around it.
    fn innermost_name(&self) -> &'static str {
        self.name().trim_start_matches('[').split(';').next().unwrap_or_default()
    }
}

impl Field {
    pub(super) const fn new(offset: usize, shape: &'static Shape) -> Self {
        Self { offset, shape, rule: FieldRule::Whole }
    }

    /// The same field, which now never comes back from the device.
    pub const fn to_only(self) -> Self {
        Self { rule: FieldRule::To, ..self }
    }
}

/// A shape of `T`. Only `unsafe` code makes one, so it can be trusted.
pub struct ShapeOf<T>(pub(super) Shape, PhantomData<fn(T) -> T>);

impl<T> ShapeOf<T> {
    /// # Safety
    /// `shape` must describe `T`.
    pub(super) const unsafe fn new(shape: Shape) -> Self {
        Self(shape, PhantomData)
    }

    /// Describes a struct or a tuple.
    ///
    /// # Safety
    /// `fields` must describe every field of `T`, once.
    pub const unsafe fn of_struct(fields: &'static [Field]) -> Self {
        let (mut flat, mut zeroable, mut index) = (true, true, 0);
        while index < fields.len() {
            flat &= fields[index].shape.flat && matches!(fields[index].rule, FieldRule::Whole);
            zeroable &= fields[index].shape.zeroable;
            index += 1;
        }
        Self(Shape::new::<T>(flat, zeroable, Parts::Fields(fields)), PhantomData)
    }

    /// Describes an enum.
    ///
    /// # Safety
    /// Given the address of a `T`, `variants` must visit every field of its variant, and return a number that is
    /// particular to the variant, or 0 if all of those fields are flat. It must follow no pointer. `flat` must be
    /// false if a field of any variant is not flat.
    pub const unsafe fn of_enum(flat: bool, variants: unsafe fn(*const u8, &mut FieldVisitor<'_>) -> usize) -> Self {
        Self(Shape::new::<T>(flat, false, Parts::Variants(variants)), PhantomData)
    }
}
