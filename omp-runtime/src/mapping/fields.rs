//! What `derive(Map)` and `map_fields!` call to describe the fields of a type.

use super::containers::{STRING, vec_shape};
use super::map::Mapped;
use super::shape::{Field, FieldRule, Parts, Shape, ShapeOf};

/// The shape of `T`, for the fields of a derived enum.
pub const fn shape<T: Mapped<Route>, Route: Copy>(_route: Route) -> &'static Shape {
    T::SHAPE
}

/// Describes the field at `offset`, whose type is that which `_project` gives.
pub const fn field<Struct, T, Route>(offset: usize, _project: fn(&Struct) -> &T, _route: Route) -> Field
where
    T: Mapped<Route>,
    Route: Copy,
{
    Field::new(offset, T::SHAPE)
}

/// Describes a `Vec` field of which only as many elements are mapped as `len` finds in the struct.
pub const fn prefix_field<Struct, T, Route>(
    offset: usize,
    _project: fn(&Struct) -> &Vec<T>,
    _route: Route,
    len: unsafe fn(*const u8) -> usize,
) -> Field
where
    T: Mapped<Route>,
    Route: Copy,
{
    Field { offset, shape: <Vec<T> as Mapped<(u8, Route)>>::SHAPE, rule: FieldRule::Prefix(len) }
}

/// A type that can stay on the host while the device sees it empty.
#[diagnostic::on_unimplemented(message = "`host(..)` takes a `Vec` or a `String`, not `{Self}`")]
pub trait Emptiable: Sized {
    /// The shape of a value that has no elements.
    const EMPTY: ShapeOf<Self>;
}

/// Describes a field that stays on the host.
pub const fn host_field<Struct, T: Emptiable>(offset: usize, _project: fn(&Struct) -> &T) -> Field {
    Field { offset, shape: const { &T::EMPTY.0 }, rule: FieldRule::Prefix(|_| 0) }
}

impl<T> Emptiable for Vec<T> {
    // SAFETY: the shape of the elements does not matter, since there are none.
    const EMPTY: ShapeOf<Self> =
        unsafe { ShapeOf::new(vec_shape::<T>(|| const { &Shape::new::<T>(true, false, Parts::Opaque(|| false)) })) };
}

impl Emptiable for String {
    // SAFETY: it is the shape of a `String`.
    const EMPTY: ShapeOf<Self> = unsafe { ShapeOf::new(STRING) };
}
