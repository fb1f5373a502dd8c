//! The types that a loop can count in.

/// A primitive integer. All arithmetic here is modulo the width of the type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    note = "loop bounds, chunk sizes and the factors of a subscript must be primitive integers"
)]
pub trait Integer: Copy + Ord + std::hash::Hash + Send + Sync + sealed::Sealed + 'static {
    /// The low 64 bits, with the sign extended.
    fn wrapped(self) -> i64;

    /// The low bits of `value`.
    fn from_wrapped(value: i64) -> Self;

    /// The value as a count. A negative one is zero.
    fn as_count(self) -> u64;

    /// `self + distance`.
    #[must_use]
    fn advance(self, distance: i64) -> Self;

    /// `self + distance`.
    #[must_use]
    fn forward(self, distance: u64) -> Self;

    /// How far `end`, which is no less, lies ahead. `None` if that is past `u64`.
    fn distance_to(self, end: Self) -> Option<u64>;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl sealed::Sealed for $type {}

        impl Integer for $type {
            #[inline(always)]
            fn wrapped(self) -> i64 {
                self as i64
            }

            #[inline(always)]
            fn from_wrapped(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn as_count(self) -> u64 {
                u64::try_from(self.max(0)).unwrap_or(u64::MAX)
            }

            #[inline(always)]
            fn advance(self, distance: i64) -> Self {
                self.wrapping_add(distance as Self)
            }

            #[inline(always)]
            fn forward(self, distance: u64) -> Self {
                self.wrapping_add(distance as Self)
            }

            #[inline(always)]
            fn distance_to(self, end: Self) -> Option<u64> {
                u64::try_from(end.abs_diff(self)).ok()
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
