//! Which types can be mapped.
//!
//! `Map` has a blanket impl for plain data, so coherence forbids one for `Vec<T>` or `[T; N]`: bytemuck might make
//! those plain some day. [`Mapped`] covers them all by taking a parameter, the route, that differs between its impls.
//! An expansion passes `(0, (0, (0, ..)))`, one integer of unknown type for each level of nesting, and rustc infers
//! `i32` where the type is `Map` and `u8` where it is a container. Where it is both, as `[f32; 3]` is, rustc falls
//! back to `i32`. Unlike dispatch by autoref, this also works on types that are inferred after the directive.

use std::any::TypeId;
use std::mem::{ManuallyDrop, offset_of};
use std::ops::Range;
use std::ptr;

use bytemuck::{CheckedBitPattern, NoUninit, Zeroable};

use super::shape::{Buffer, Field, FieldVisitor, Header, Parts, Shape, ShapeOf};

/// A type that can be mapped to a device.
///
/// Numbers, `bool` and every [`bytemuck::Pod`] type that is `Send + Sync` are `Map`. Derive it for a struct or an enum
/// of your own that is not `Pod`; its `Vec` fields are then mapped deeply. Arrays, slices, `Vec`s and `Box`es of `Map`
/// types can be mapped too, nested up to six deep, though they are not `Map` themselves.
///
/// ```
/// #[derive(omp::Map)]
/// struct Polynomial<T> {
///     coefficients: Vec<T>,
/// }
///
/// #[omp::enable]
/// fn leading<T: omp::Map + Copy>(p: &Polynomial<T>) -> T {
///     #[omp::target(map(to: p))]
///     {
///         p.coefficients[0]
///     }
/// }
/// assert_eq!(leading(&Polynomial { coefficients: vec![3.0, 1.0] }), 3.0);
/// ```
///
/// A hand-written impl is a user-defined mapper, and its body is a call of `omp::map_fields!`. `impl Map<Name>` is a
/// named one, which `map(mapper(Name), to: x)` selects.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be mapped to a device",
    label = "not `omp::Map`",
    note = "add `#[derive(omp::Map)]` to a type of your own, or the bound `omp::Map` to a type parameter",
    note = "a type of another crate must be `bytemuck::Pod`, which often takes that crate's `bytemuck` feature"
)]
pub trait Map<Name = ()>: Send + Sync + Sized {
    #[doc(hidden)]
    const SHAPE: ShapeOf<Self>;
}

// These bounds admit `bool` and `char` as well as all that is `Pod`.
#[diagnostic::do_not_recommend]
impl<T: NoUninit + Zeroable + CheckedBitPattern + Send + Sync> Map for T {
    // SAFETY: `NoUninit` rules out pointers and interior mutability, and `Zeroable` holds. `Bits` accepts any pattern.
    const SHAPE: ShapeOf<T> = unsafe {
        ShapeOf::new(Shape::new::<T>(true, true, Parts::Opaque(|| TypeId::of::<T>() == typeid::of::<T::Bits>())))
    };
}

/// A type that is [`Map`], or a container of such. See the module for `Route`. `Name` selects a named mapper.
///
/// # Safety
/// `SHAPE` must describe `Self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be mapped to a device",
    label = "not mapped data",
    note = "mapped data is a number, a `bool`, a type that is `bytemuck::Pod` or derives `omp::Map`, or an array, \
            slice or `Vec` of mapped data",
    note = "a type of another crate often needs that crate's `bytemuck` feature, and a type parameter the bound \
            `omp::Map`"
)]
pub unsafe trait Mapped<Route, Name = ()>: Send + Sync + Sized {
    /// The description of the type.
    const SHAPE: &'static Shape;
}

// SAFETY: a `ShapeOf<T>` describes `T`.
#[diagnostic::do_not_recommend]
unsafe impl<T: Map<Name>, Rest, Name> Mapped<(i32, Rest), Name> for T {
    const SHAPE: &'static Shape = &<T as Map<Name>>::SHAPE.0;
}

/// Implements `Mapped` for a container of `T`.
macro_rules! container {
    ([$($generics:tt)*] $container:ty, $shape:expr) => {
        // SAFETY: each use below is checked against its type's layout.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Mapped<Rest, Name>, Rest, Name, $($generics)*> Mapped<(u8, Rest), Name> for $container {
            const SHAPE: &'static Shape = &$shape;
        }
    };
}

container!([const N: usize] [T; N], Shape::new::<Self>(T::SHAPE.flat, T::SHAPE.zeroable, Parts::Array(T::SHAPE)));
container!([] Vec<T>, vec_shape::<T>(|| T::SHAPE));
container!([] & [T], slice_shape::<Self, T, false>(|| T::SHAPE, false));
container!([] &mut [T], slice_shape::<Self, T, false>(|| T::SHAPE, true));
container!([] Box<[T]>, slice_shape::<Self, T, true>(|| T::SHAPE, true));
container!([] Box<T>, box_shape::<T>(|| T::SHAPE));
container!([] Option<T>, Shape::new::<Self>(T::SHAPE.flat, false, Parts::Variants(option_variants::<T, Rest, Name>)));

// SAFETY: a `&str` is laid out as its bytes are. They are never written, and zeros are valid text.
#[diagnostic::do_not_recommend]
unsafe impl<Rest> Mapped<(u8, Rest)> for &str {
    const SHAPE: &'static Shape =
        &slice_shape::<Self, u8, false>(|| const { &Shape::new::<u8>(true, true, Parts::Text) }, false);
}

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
record!(Range<A>, [A], start: A, end: A);

pub(super) const fn header_shape<T>(header: Header) -> Shape {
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

const fn box_shape<T>(element: fn() -> &'static Shape) -> Shape {
    header_shape::<Box<T>>(Header {
        size: size_of::<Box<T>>(),
        element,
        // SAFETY: the caller passes the address of a `Box<T>`, which is laid out as a pointer.
        read: |header| Buffer { start: unsafe { *header.cast::<*mut u8>() }, len: 1, capacity: Some(1) },
        // SAFETY: the caller passes room for a `Box<T>`.
        write: |header, start, _| unsafe { header.cast::<*mut u8>().write(start) },
        exclusive: true,
        owns: true,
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
