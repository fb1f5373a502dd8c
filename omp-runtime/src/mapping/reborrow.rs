//! Borrows of places whose type the macro cannot see: a binding that is not `mut` may still hold a `&mut`.

use crate::data::TypeOf;

/// Borrows a place by `&mut`, or reborrows it if it holds a `&mut`, which takes no `mut` on its binding.
pub trait ReborrowMut: Sized {
    /// Method look-up does the work.
    #[inline(always)]
    fn __omp_reborrow_mut(self) -> Self {
        self
    }
}

impl<T: ?Sized> ReborrowMut for &mut T {}

/// Reborrows a place that holds a `&mut`, and borrows any other by `&`.
pub trait ReborrowAny: Sized {
    /// Method look-up does the work.
    #[inline(always)]
    fn __omp_reborrow(self) -> Self {
        self
    }
}

impl<T: ?Sized> ReborrowAny for &T {}
impl<T: ?Sized> ReborrowAny for &mut T {}

/// Turns what [`ReborrowMut`] or [`ReborrowAny`] gave for a place of type `Place` into a reference to that type.
pub trait Reborrow<'held, Place: ?Sized> {
    /// A reference to `Place`, apart from lifetimes.
    type Reference;

    /// Borrows the held reference if the place was one itself, and else passes it on.
    fn hold(place: TypeOf<Place>, held: &'held mut Self) -> Self::Reference;
}

macro_rules! reborrow {
    ($held:ty, $place:ty => $reference:ty) => {
        impl<'held, 'a: 'held, T: ?Sized + 'a> Reborrow<'held, $place> for $held {
            type Reference = $reference;

            #[inline(always)]
            fn hold(_: TypeOf<$place>, held: &'held mut Self) -> $reference {
                held
            }
        }
    };
}

reborrow!(&'a T, T => &'held T);
reborrow!(&'a mut T, T => &'held mut T);
reborrow!(&'a T, &T => &'held &'a T);
reborrow!(&'a mut T, &mut T => &'held mut &'a mut T);

/// A borrow of a variable that a loop in a region consumes.
pub trait Iterable {
    /// The type of the variable, apart from lifetimes.
    type Own;

    /// A value that the region may consume.
    fn own(self) -> Self::Own;
}

impl<T: Clone> Iterable for &T {
    type Own = T;

    #[inline(always)]
    fn own(self) -> T {
        self.clone()
    }
}

impl<'a, T: ?Sized> Iterable for &'a mut &mut T {
    type Own = &'a mut T;

    #[inline(always)]
    fn own(self) -> &'a mut T {
        self
    }
}
