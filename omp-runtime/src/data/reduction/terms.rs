//! A sum of floats that keeps its order. A block computes its terms in vectors, and only then adds them one by one.
//!
//! During the block the sum's variable holds -0, which changes no bit of what is added to it, so after an iteration it
//! holds that one's term. A bound on its type could change what rustc infers, so floats are told by their `TypeId`.

use std::mem::{MaybeUninit, replace};

use super::lanes::Float;
use crate::space::BLOCK;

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

    #[inline(always)]
    fn like<F: Float>(&mut self, _: &F) -> &mut [MaybeUninit<F>] {
        // SAFETY: no float is larger, or more strictly aligned, than an `f64`.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len()) }
    }
}
