//! Which types can be mapped.
//!
//! `Map` has a blanket impl for plain data, so coherence forbids one for `Vec<T>` or `[T; N]`: bytemuck might make
//! those plain some day. [`Mapped`] covers them all by taking a parameter, the route, that differs between its impls.
//! An expansion passes `(0, (0, (0, ..)))`, one integer of unknown type for each level of nesting, and rustc infers
//! `i32` where the type is `Map`, `u8` where it is a container and `u16` where it is a reference. Where it is two of
//! these, as `[f32; 3]` is, rustc falls back to `i32`. Unlike dispatch by autoref, this also works on types that are
//! inferred after the directive.

use std::any::TypeId;

use bytemuck::{CheckedBitPattern, NoUninit, Zeroable};

use super::shape::{Parts, Shape, ShapeOf};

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
