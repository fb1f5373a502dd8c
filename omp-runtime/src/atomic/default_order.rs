//! The order of an `atomic` that states none.
//!
//! One macro cannot see another, so method look-up finds it. `requires!(atomic_default_mem_order(..))` declares, in its
//! module, a trait that gives [`DefaultOrder`] a method. Where there is no such trait, look-up goes on to [`Unstated`].

use core::ops::Deref;
use core::sync::atomic::Ordering;

/// The default order of each kind of access.
#[allow(missing_docs)]
pub struct Orders {
    pub read: Ordering,
    pub write: Ordering,
    pub update: Ordering,
}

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
    /// `Relaxed` for everything.
    #[inline(always)]
    pub fn __omp_orders(&self) -> Orders {
        Orders { read: Ordering::Relaxed, write: Ordering::Relaxed, update: Ordering::Relaxed }
    }
}
