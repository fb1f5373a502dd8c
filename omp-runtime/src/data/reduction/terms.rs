//! A sum of floats that may keep its order. A block computes its terms in vectors, and only then adds them.
//!
//! During the block the sum's variable holds -0, which changes no bit of what is added to it, so after an iteration it
//! holds that one's term. A bound on its type could change what rustc infers, so floats are told by their `TypeId`.

use std::mem::{MaybeUninit, replace};

use super::Operator;
use super::lanes::{Float, fold_vectors};
use super::operators::Add;
use crate::space::{BLOCK, Block};

/// The terms of one block. For any other type of sum, and on a device, it does nothing.
#[cfg_attr(not(omp_device), repr(align(64)))]
pub struct Terms([MaybeUninit<f64>; if cfg!(omp_device) { 0 } else { BLOCK }]);

impl Default for Terms {
    #[inline(always)]
    fn default() -> Self {
        Self([MaybeUninit::uninit(); _])
    }
}

#[inline(always)]
fn as_float<F: Float, T>(sum: &mut T) -> Option<&mut F> {
    let is_it = !cfg!(omp_device) && typeid::of::<T>() == typeid::of::<F>();
    // SAFETY: the types are the same.
    if is_it { Some(unsafe { &mut *(&raw mut *sum).cast() }) } else { None }
}

/// Runs `$code` with `$sum` as the float that it is, if it is one.
macro_rules! if_float {
    ($sum:ident => $code:expr) => {
        if let Some($sum) = as_float::<f64, _>($sum) {
            $code
        } else if let Some($sum) = as_float::<f32, _>($sum) {
            $code
        }
    };
}

#[inline(always)]
fn sum_in_lanes<F: Float>(terms: &[F], zero: F) -> F
where
    Add: Operator<F>,
{
    const LANES: usize = 8;
    let ((groups, rest), mut lanes) = (terms.as_chunks::<LANES>(), [zero; LANES]);
    for group in groups {
        (0..LANES).for_each(|lane| Add::combine(&mut lanes[lane], group[lane]));
        crate::space::leave_loop_as_it_is();
    }
    let mut sum = fold_vectors::<F, Add, LANES, true>(lanes);
    rest.iter().for_each(|&term| Add::combine(&mut sum, term));
    sum
}

impl Terms {
    /// Begins a block, and returns the sum so far.
    #[inline(always)]
    pub fn suspend<T>(sum: &mut T) -> f64 {
        let mut so_far = 0.0;
        if_float!(sum => so_far = replace(sum, -0.0) as _);
        so_far
    }

    /// Ends the iteration at `slot`.
    #[inline(always)]
    pub fn take<T>(&mut self, slot: usize, sum: &mut T) {
        if_float!(sum => _ = self.like(sum)[slot].write(replace(sum, -0.0)));
    }

    /// Ends the block.
    #[inline(always)]
    pub fn resume<T>(sum: &mut T, so_far: f64) {
        if_float!(sum => *sum = so_far as _);
    }

    /// Adds the term at `slot` to `sum`.
    ///
    /// # Safety
    /// It has been taken from a sum of this type.
    #[inline(always)]
    pub unsafe fn add_to<T>(&mut self, slot: usize, sum: &mut T) {
        // SAFETY: the caller's promise.
        if_float!(sum => *sum += unsafe { self.like(sum)[slot].assume_init() });
    }

    /// Adds the terms of `block` to `sum`, in lanes.
    ///
    /// # Safety
    /// They have all been taken from a sum of this type.
    #[inline(always)]
    pub unsafe fn add_all<T, I>(&mut self, block: Block<I>, sum: &mut T) {
        // SAFETY: the caller's promise.
        if_float!(sum => *sum += sum_in_lanes(unsafe { self.like(sum)[..block.slots()].assume_init_ref() }, -0.0));
    }

    #[inline(always)]
    fn like<F: Float>(&mut self, _: &F) -> &mut [MaybeUninit<F>] {
        // SAFETY: no float is larger, or more strictly aligned, than an `f64`.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len()) }
    }
}
