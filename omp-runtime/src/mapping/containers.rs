//! The types of the standard library that can be mapped, though they are not [`Map`].

use std::cmp::Ordering;
use std::mem::{ManuallyDrop, offset_of};
use std::num::NonZero;
use std::ops::{Range, RangeInclusive};
use std::ptr;
use std::time::Duration;

use super::map::{Map, Mapped};
use super::shape::{Buffer, Field, FieldVisitor, Header, Parts, Shape, ShapeOf};

/// Implements `Mapped` for a container of `T`.
macro_rules! container {
    ($step:ty, [$($generics:tt)*] $container:ty, $shape:expr) => {
        // SAFETY: each use below is checked against its type's layout.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Mapped<Rest, Name>, Rest, Name, $($generics)*> Mapped<($step, Rest), Name> for $container {
            const SHAPE: &'static Shape = &$shape;
        }
    };
}

container!(u8, [const N: usize] [T; N], Shape::new::<Self>(T::SHAPE.flat, T::SHAPE.zeroable, Parts::Array(T::SHAPE)));
container!(u8, [] Vec<T>, vec_shape::<T>(|| T::SHAPE));
container!(u8, [] & [T], slice_shape::<Self, T, false>(|| T::SHAPE, false));
container!(u8, [] &mut [T], slice_shape::<Self, T, false>(|| T::SHAPE, true));
container!(u8, [] Box<[T]>, slice_shape::<Self, T, true>(|| T::SHAPE, true));
container!(u8, [] Box<T>, pointer_shape::<Self, true>(|| T::SHAPE, true));
container!(u16, [] & T, pointer_shape::<Self, false>(|| T::SHAPE, false));
container!(u16, [] &mut T, pointer_shape::<Self, false>(|| T::SHAPE, true));
container!(u8, [] Option<T>, Shape::new::<Self>(T::SHAPE.flat, false, Parts::Variants(option_variants::<T, Rest, Name>)));

const TEXT: &Shape = &Shape::new::<u8>(true, true, Parts::Text);

// SAFETY: a `&str` is laid out as its bytes are.
#[diagnostic::do_not_recommend]
unsafe impl<Rest> Mapped<(u8, Rest)> for &str {
    const SHAPE: &'static Shape = &slice_shape::<Self, u8, false>(|| TEXT, false);
}

// SAFETY: the header is that of a `String`, whose bytes go and come back whole.
#[diagnostic::do_not_recommend]
unsafe impl<Rest> Mapped<(u8, Rest)> for String {
    const SHAPE: &'static Shape = &STRING;
}

pub(super) const STRING: Shape = header_shape::<String>(Header {
    size: size_of::<String>(),
    element: || TEXT,
    read: |header| {
        // SAFETY: the caller passes the address of a `String`.
        let text = unsafe { &*header.cast::<String>() };
        Buffer { start: text.as_ptr().cast_mut(), len: text.len(), capacity: Some(text.capacity()) }
    },
    // SAFETY: as for a `Vec`.
    write: |header, start, len| unsafe { header.cast::<String>().write(String::from_raw_parts(start, len, len)) },
    exclusive: true,
    owns: true,
});

/// Implements `Mapped` for types that are their bytes, and that zeros may not suit.
macro_rules! plain {
    ($([$($generics:tt)*] $plain:ty),*) => {$(
        // SAFETY: no type below holds a pointer.
        #[diagnostic::do_not_recommend]
        unsafe impl<Rest, $($generics)*> Mapped<(u8, Rest)> for $plain {
            const SHAPE: &'static Shape = &Shape::new::<Self>(true, false, Parts::Opaque(|| false));
        }
    )*};
}

plain!([] Duration, [] Ordering, [T: bytemuck::Pod + Send + Sync] RangeInclusive<T>);
plain!([] NonZero<u8>, [] NonZero<u16>, [] NonZero<u32>, [] NonZero<u64>, [] NonZero<usize>);

// SAFETY: `result_variants` visits the one field of each variant.
#[diagnostic::do_not_recommend]
unsafe impl<T: Map, E: Map, Rest> Mapped<(u8, Rest)> for Result<T, E> {
    const SHAPE: &'static Shape = &{
        let flat = <T as Map>::SHAPE.0.flat && <E as Map>::SHAPE.0.flat;
        Shape::new::<Self>(flat, false, Parts::Variants(result_variants::<T, E>))
    };
}

macro_rules! record {
    ($record:ty, [$($parameter:ident),*], $($member:tt: $field:ident),*) => {
        // SAFETY: each use below lists every field.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($parameter: Map,)* Rest> Mapped<(u8, Rest)> for $record {
            const SHAPE: &'static Shape = &{
                let fields = const { &[$(Field::new(offset_of!(Self, $member), &<$field as Map>::SHAPE.0)),*] };
                // SAFETY: as above.
                unsafe { ShapeOf::<Self>::of_struct(fields).0 }
            };
        }
    };
}

record!((A, B), [A, B], 0: A, 1: B);
record!((A, B, C), [A, B, C], 0: A, 1: B, 2: C);
record!((A, B, C, D), [A, B, C, D], 0: A, 1: B, 2: C, 3: D);
record!((A, B, C, D, E), [A, B, C, D, E], 0: A, 1: B, 2: C, 3: D, 4: E);
record!((A, B, C, D, E, F), [A, B, C, D, E, F], 0: A, 1: B, 2: C, 3: D, 4: E, 5: F);
record!(Range<A>, [A], start: A, end: A);

const fn header_shape<T>(header: Header) -> Shape {
    Shape::new::<T>(false, true, Parts::Header(header))
}

pub(super) const fn vec_shape<T>(element: fn() -> &'static Shape) -> Shape {
    header_shape::<Vec<T>>(Header {
        size: size_of::<Vec<T>>(),
        element,
        read: |header| {
            // SAFETY: the caller passes the address of a `Vec<T>`.
            let vec = unsafe { &*header.cast::<Vec<T>>() };
            Buffer { start: vec.as_ptr().cast_mut().cast(), len: vec.len(), capacity: Some(vec.capacity()) }
        },
        // SAFETY: the caller passes room for a `Vec<T>`. Device code cannot free or grow it, having no heap.
        write: |header, start, len| unsafe {
            header.cast::<ManuallyDrop<Vec<T>>>().write(ManuallyDrop::new(Vec::from_raw_parts(start.cast(), len, len)));
        },
        exclusive: true,
        owns: true,
    })
}

/// The shape of `Pointer`, which is laid out as `*mut [T]`.
const fn slice_shape<Pointer, T, const OWNS: bool>(element: fn() -> &'static Shape, exclusive: bool) -> Shape {
    header_shape::<Pointer>(Header {
        size: size_of::<Pointer>(),
        element,
        read: |header| {
            // SAFETY: the caller passes the address of a `Pointer`.
            let slice = unsafe { *header.cast::<*mut [T]>() };
            Buffer { start: slice.cast(), len: slice.len(), capacity: OWNS.then_some(slice.len()) }
        },
        // SAFETY: the caller passes room for a `Pointer`.
        write: |header, start, len| unsafe {
            header.cast::<*mut [T]>().write(ptr::slice_from_raw_parts_mut(start.cast(), len));
        },
        exclusive,
        owns: OWNS,
    })
}

/// The shape of `Pointer`, which is laid out as `*mut u8`.
const fn pointer_shape<Pointer, const OWNS: bool>(element: fn() -> &'static Shape, exclusive: bool) -> Shape {
    header_shape::<Pointer>(Header {
        size: size_of::<Pointer>(),
        element,
        // SAFETY: the caller passes the address of a `Pointer`.
        read: |header| Buffer { start: unsafe { *header.cast::<*mut u8>() }, len: 1, capacity: OWNS.then_some(1) },
        // SAFETY: the caller passes room for a `Pointer`.
        write: |header, start, _| unsafe { header.cast::<*mut u8>().write(start) },
        exclusive,
        owns: OWNS,
    })
}

/// # Safety
/// `option` must be the address of an `Option<T>`.
unsafe fn option_variants<T: Mapped<Route, Name>, Route, Name>(
    option: *const u8,
    visit: &mut FieldVisitor<'_>,
) -> usize {
    // SAFETY: the caller's promise.
    let Some(value) = (unsafe { &*option.cast::<Option<T>>() }) else { return 0 };
    visit(ptr::from_ref(value).cast(), T::SHAPE);
    usize::from(!T::SHAPE.flat)
}

/// # Safety
/// `result` must be the address of a `Result<T, E>`.
unsafe fn result_variants<T: Map, E: Map>(result: *const u8, visit: &mut FieldVisitor<'_>) -> usize {
    // SAFETY: the caller's promise.
    let (number, field, shape) = match unsafe { &*result.cast::<Result<T, E>>() } {
        Ok(value) => (1, ptr::from_ref(value).cast(), const { &<T as Map>::SHAPE.0 }),
        Err(error) => (2, ptr::from_ref(error).cast(), const { &<E as Map>::SHAPE.0 }),
    };
    visit(field, shape);
    if shape.flat { 0 } else { number }
}
