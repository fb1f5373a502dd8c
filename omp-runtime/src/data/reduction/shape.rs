//! How an operator reaches the elements of nested arrays, `Vec`s and slices.

use std::borrow::BorrowMut;
use std::marker::PhantomData;

use super::{Operator, Reducer};

/// The operator applies to the value itself.
pub struct Whole;

/// The operator applies to the elements, at `Depth` within each.
pub struct Each<Depth>(Depth);

/// A type that `Op` reduces at `Depth`.
#[doc(hidden)]
pub trait Reduce<Op, Depth> {
    /// A private copy. That of a slice is a `Vec`.
    type Copy: BorrowMut<Self>;

    /// See [`Operator::MONOTONIC`].
    const MONOTONIC: bool;

    /// A copy of the same shape that holds the operator's identity.
    fn identity(&self) -> Self::Copy;

    /// Adds a copy.
    fn combine(&mut self, other: Self::Copy);

    /// Brings another thread's `copy` to this core, before it is added.
    #[inline(always)]
    fn fetch(_copy: &mut Self::Copy) {}
}

impl<T, Op: Operator<T>> Reduce<Op, Whole> for T {
    type Copy = T;

    const MONOTONIC: bool = Op::MONOTONIC;

    #[inline(always)]
    fn identity(&self) -> T {
        Op::identity(self)
    }

    #[inline(always)]
    fn combine(&mut self, other: T) {
        Op::combine(self, other);
    }
}

macro_rules! sequences {
    ($([$($generics:tt)*] $type:ty => $copy:ty, on_heap: $is_on_heap:literal, |$this:ident| $identity:expr;)*) => {$(
        impl<T: Reduce<Op, Depth, Copy = T>, Op, Depth, $($generics)*> Reduce<Op, Each<Depth>> for $type {
            type Copy = $copy;

            const MONOTONIC: bool = T::MONOTONIC;

            #[inline]
            fn identity(&self) -> $copy {
                let $this = self;
                $identity
            }

            #[inline]
            fn combine(&mut self, other: $copy) {
                assert!(self.len() == other.len(), "a `Vec` in `reduction` must keep its length; use `append` to push");
                self.iter_mut().zip(other).for_each(|(into, other)| into.combine(other));
            }

            #[inline]
            fn fetch(copy: &mut $copy) {
                if $is_on_heap {
                    crate::cache::take_lines(&mut copy[..]);
                }
                copy.iter_mut().for_each(T::fetch);
            }
        }

        impl<'a, V: ?Sized, Op, Depth, T, $($generics)*> Reducer<'a, V, Op, Depth, $type> {
            /// Goes one level down. Where there is none, [`Peeled::peel`] applies.
            #[inline(always)]
            pub fn peel(self) -> Reducer<'a, V, Op, Each<Depth>, T> {
                Reducer { original: self.original, types: PhantomData }
            }
        }
    )*};
}
sequences! {
    [const N: usize] [T; N] => [T; N], on_heap: false, |elements| std::array::from_fn(|k| elements[k].identity());
    [] [T] => Vec<T>, on_heap: true, |elements| elements.iter().map(T::identity).collect();
    [] Vec<T> => Vec<T>, on_heap: true, |elements| elements.iter().map(T::identity).collect();
    [] Box<[T]> => Box<[T]>, on_heap: true, |elements| elements.iter().map(T::identity).collect();
}

/// A value that has no further level.
pub trait Peeled: Sized {
    /// Stays where it is.
    #[inline(always)]
    #[must_use]
    fn peel(self) -> Self {
        self
    }
}

impl<T: ?Sized, Op, Depth, E: ?Sized> Peeled for Reducer<'_, T, Op, Depth, E> {}
