//! `allocate(align(n))` on a device, where a variable stays on the stack or in its team's memory.

use std::ops::{Deref, DerefMut};

/// An alignment in bytes.
pub struct Bytes<const N: usize>;

/// An alignment that a device offers.
#[diagnostic::on_unimplemented(message = "`align` on a device takes a constant power of two, up to 256")]
pub trait Alignment {
    /// A type that has it, and no size.
    type Marker;
}

macro_rules! alignments {
    ($($marker:ident $bytes:literal)*) => {$(
        #[doc(hidden)]
        #[repr(align($bytes))]
        pub struct $marker;

        impl Alignment for Bytes<$bytes> {
            type Marker = $marker;
        }
    )*};
}

alignments!(A1 1 A2 2 A4 4 A8 8 A16 16 A32 32 A64 64 A128 128 A256 256);

/// A value with at least the alignment `A`.
#[repr(C)]
pub struct Aligned<T, A: Alignment>([A::Marker; 0], T);

impl<const N: usize> Bytes<N> {
    /// Gives `value` this alignment.
    #[inline(always)]
    pub fn place<T>(self, value: T) -> Aligned<T, Self>
    where
        Self: Alignment,
    {
        Aligned([], value)
    }
}

impl<T, A: Alignment> Deref for Aligned<T, A> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.1
    }
}

impl<T, A: Alignment> DerefMut for Aligned<T, A> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.1
    }
}
