//! The types that the hardware can access atomically.

use core::sync::atomic::{self, Ordering};

/// An update for which a processor may have an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Instruction {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Min,
    Max,
}

/// A plain type with an atomic twin.
///
/// # Safety
///
/// `Twin` has the size of `Self`, allows shared mutation, and holds the same bits for the same value.
#[diagnostic::on_unimplemented(
    message = "`atomic` cannot act on a `{Self}`",
    label = "not an integer of at most 64 bits, a float or a `bool`",
    note = "use `#[omp::critical]` or a `reduction` for other types"
)]
pub unsafe trait Atom: Copy {
    /// The type in `core::sync::atomic` that stands for this one.
    type Twin;

    /// Reads the value.
    fn load(twin: &Self::Twin, order: Ordering) -> Self;

    /// Writes the value.
    fn store(twin: &Self::Twin, value: Self, order: Ordering);

    /// Writes the value and returns the old one.
    fn swap(twin: &Self::Twin, value: Self, order: Ordering) -> Self;

    /// Writes `new` if the bits are those of `old`, or else returns the value found. It may fail for no reason.
    fn exchange(twin: &Self::Twin, old: Self, new: Self, success: Ordering, failure: Ordering) -> Result<(), Self>;

    /// Runs `instruction` and returns the old value. If this type has no such instruction, does nothing.
    fn fetch(twin: &Self::Twin, instruction: Instruction, operand: Self, order: Ordering) -> Option<Self>;

    /// Whether the two have the same bits.
    fn is_identical(self, other: Self) -> bool;
}

/// What Rust's operators take on the right of a `T`: a `T` or a reference to one.
#[diagnostic::on_unimplemented(message = "an atomic `{T}` cannot be updated with a `{Self}`")]
#[doc(hidden)]
pub trait Operand<T>: Copy {
    /// The value.
    fn get(self) -> T;
}

impl<T: Copy> Operand<T> for T {
    #[inline(always)]
    fn get(self) -> T {
        self
    }
}

impl<T: Copy> Operand<T> for &T {
    #[inline(always)]
    fn get(self) -> T {
        *self
    }
}

macro_rules! atom {
    ($plain:ty, $twin:ident, $to_bits:expr, $from_bits:expr, [$($instruction:ident $fetch:ident),*] $(, $gpu_add:ident)?) => {
        // SAFETY: `core` documents the layout of each atomic type as that of its integer or `bool`, and a float has
        // the layout of the integer that `to_bits` gives.
        unsafe impl Atom for $plain {
            type Twin = atomic::$twin;

            #[inline(always)]
            fn load(twin: &Self::Twin, order: Ordering) -> Self {
                $from_bits(twin.load(order))
            }

            #[inline(always)]
            fn store(twin: &Self::Twin, value: Self, order: Ordering) {
                twin.store($to_bits(value), order);
            }

            #[inline(always)]
            fn swap(twin: &Self::Twin, value: Self, order: Ordering) -> Self {
                $from_bits(twin.swap($to_bits(value), order))
            }

            #[inline(always)]
            fn exchange(twin: &Self::Twin, old: Self, new: Self, success: Ordering, failure: Ordering) -> Result<(), Self> {
                twin.compare_exchange_weak($to_bits(old), $to_bits(new), success, failure).map(drop).map_err($from_bits)
            }

            #[inline(always)]
            #[allow(unreachable_patterns, unused_variables, reason = "integers have every instruction, floats none")]
            fn fetch(twin: &Self::Twin, instruction: Instruction, operand: Self, order: Ordering) -> Option<Self> {
                match instruction {
                    $(Instruction::$instruction => Some(twin.$fetch(operand, order)),)*
                    $(
                        #[cfg(omp_device)]
                        Instruction::Add | Instruction::Sub if order == Ordering::Relaxed => {
                            let addend = if instruction == Instruction::Add { operand } else { -operand };
                            Some(crate::inside::gpu::$gpu_add(twin, addend))
                        }
                    )?
                    _ => None,
                }
            }

            #[inline(always)]
            fn is_identical(self, other: Self) -> bool {
                $to_bits(self) == $to_bits(other)
            }
        }
    };
}

macro_rules! integers {
    ($($plain:ident $twin:ident),*) => {$(
        atom!($plain, $twin, core::convert::identity, core::convert::identity, [
            Add fetch_add, Sub fetch_sub, And fetch_and, Or fetch_or, Xor fetch_xor, Min fetch_min, Max fetch_max
        ]);
    )*};
}

integers!(i8 AtomicI8, i16 AtomicI16, i32 AtomicI32, isize AtomicIsize);
integers!(u8 AtomicU8, u16 AtomicU16, u32 AtomicU32, usize AtomicUsize);
#[cfg(target_has_atomic = "64")]
integers!(i64 AtomicI64, u64 AtomicU64);

atom!(bool, AtomicBool, core::convert::identity, core::convert::identity, [And fetch_and, Or fetch_or, Xor fetch_xor]);
atom!(f32, AtomicU32, f32::to_bits, f32::from_bits, [], add_f32);
#[cfg(target_has_atomic = "64")]
atom!(f64, AtomicU64, f64::to_bits, f64::from_bits, [], add_f64);
