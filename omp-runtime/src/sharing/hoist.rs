//! Takes the slices and numbers that a loop only reads out from behind the closure's pointers, where LLVM would load
//! them again after each store. The methods share names, and rustc takes the first that applies.

use std::marker::PhantomData;
use std::ops::Deref;

use super::grid::Rows;
use super::reach::Factor;
use crate::space::Iteration;

/// A reference to something that a loop reads.
#[derive(Clone, Copy)]
pub struct Hoist<R>(pub R);

/// A reference to something that is indexed just as a slice is.
pub trait Contiguous {
    /// The reference to that slice.
    type Slice;

    fn slice(self) -> Self::Slice;
}

macro_rules! contiguous {
    ($($type:ty),*) => {$(
        impl<'a, T> Contiguous for &'a $type {
            type Slice = &'a [T];

            #[inline(always)]
            fn slice(self) -> &'a [T] {
                &self[..]
            }
        }
    )*};
}
contiguous!(Vec<T>, Box<[T]>, &[T], &mut [T], &Vec<T>, &mut Vec<T>, &&[T], &&mut [T], &&Vec<T>);

macro_rules! contiguous_rows {
    ($($type:ty),*) => {$(
        impl<'a, T> Contiguous for &'a mut $type {
            type Slice = &'a mut [T];

            #[inline(always)]
            fn slice(self) -> &'a mut [T] {
                &mut self[..]
            }
        }
    )*};
}
contiguous_rows!(Vec<T>, Box<[T]>, &mut [T]);

/// A primitive number.
pub trait Scalar: Copy {}

macro_rules! scalars {
    ($($type:ty)*) => {$(impl Scalar for $type {})*};
}
scalars!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool);

/// A copy that stands in for a reference.
#[derive(Clone, Copy)]
pub struct Value<T>(T);

impl<T> Deref for Value<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<R: Contiguous> Hoist<R> {
    /// What to index in place of the original.
    #[inline(always)]
    pub fn indexed(self) -> R::Slice {
        self.0.slice()
    }
}

impl<T: Scalar> Hoist<&T> {
    /// What to dereference in place of the original.
    #[inline(always)]
    pub fn value(self) -> Value<T> {
        Value(*self.0)
    }
}

impl<T: Factor> Hoist<&T> {
    /// The low 64 bits. Unlike [`slope`](super::slope), it is settled before LLVM reorders the sums around it.
    #[inline(always)]
    pub fn integer(self) -> Option<i64> {
        Some(self.0.value())
    }
}

/// Something whose length is known to bound its subscripts.
pub trait Bounded {
    fn bound(&self) -> usize;
}

impl<T> Bounded for [T] {
    #[inline(always)]
    fn bound(&self) -> usize {
        self.len()
    }
}

impl<T, const N: usize> Bounded for [T; N] {
    #[inline(always)]
    fn bound(&self) -> usize {
        N
    }
}

macro_rules! bounded_as_target {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Bounded for $type {
            #[inline(always)]
            fn bound(&self) -> usize {
                (**self).bound()
            }
        }
    )*};
}
bounded_as_target!([T] Vec<T>, [B: Bounded + ?Sized] &B, [B: Bounded + ?Sized] &mut B, [B: Bounded + ?Sized] Box<B>);

impl<T> Bounded for Rows<T> {
    #[inline(always)]
    fn bound(&self) -> usize {
        self.len()
    }
}

impl<T: Bounded + ?Sized> Hoist<&T> {
    /// The length.
    #[inline(always)]
    pub fn bound(self) -> Option<usize> {
        Some(self.0.bound())
    }
}

impl<R: Sync> Hoist<R> {
    /// The reference, which other threads will use.
    #[inline(always)]
    pub fn across_threads(self) -> R {
        self.0
    }
}

/// Stands for a reference that is not `Sync`. The expansion reports that in its own words, and this spares it an echo.
#[derive(Clone, Copy)]
pub struct Unshared<R>(PhantomData<fn() -> R>);

impl<R: Deref> Deref for Unshared<R> {
    type Target = R::Target;

    fn deref(&self) -> &R::Target {
        unreachable!("the expansion does not compile")
    }
}

/// Anything else stays behind its reference.
#[expect(missing_docs)]
pub trait Unhoisted<R>: Sized {
    fn value(self) -> R;

    #[inline(always)]
    fn indexed(self) -> R {
        self.value()
    }

    #[inline(always)]
    fn bound(self) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn integer(self) -> Option<i64> {
        None
    }

    #[inline(always)]
    fn across_threads(self) -> Unshared<R> {
        Unshared(PhantomData)
    }
}

impl<R> Unhoisted<R> for Hoist<R> {
    #[inline(always)]
    fn value(self) -> R {
        self.0
    }
}

impl Iteration<'_> {
    /// Tells LLVM that a subscript is in bounds, so that it can keep a reduction in vector lanes.
    ///
    /// # Safety
    /// It is, if the loop is covered.
    #[inline(always)]
    pub unsafe fn assume_below(self, index: i64, bound: Option<usize>) {
        // LLVM drops an assumption that lies behind a branch of its own.
        if let Some(bound) = bound {
            // SAFETY: the caller's promise.
            unsafe { std::hint::assert_unchecked(!self.covered | ((index as usize) < bound)) };
        }
    }
}
