//! The order of an `atomic` that states none.
//!
//! One macro cannot see another, so method look-up finds it. `requires!(atomic_default_mem_order(..))` declares, in its
//! module, a trait that gives [`DefaultOrder`] a method. Where there is no such trait, look-up goes on to [`Unstated`].

use core::ops::Deref;
use core::sync::atomic::Ordering;

/// The receiver of the look-up.
pub struct DefaultOrder;

/// OpenMP's own default.
pub struct Unstated;

impl Deref for DefaultOrder {
    type Target = Unstated;

    #[inline(always)]
    fn deref(&self) -> &Unstated {
        &Unstated
    }
}

impl Unstated {
    /// The orders of a read, a write, and an operation that does both.
    #[inline(always)]
    pub fn __omp_orders(&self) -> (Ordering, Ordering, Ordering) {
        (Ordering::Relaxed, Ordering::Relaxed, Ordering::Relaxed)
    }
}
