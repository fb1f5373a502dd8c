//! Loops that consume a `Vec`.

use std::cell::UnsafeCell;
use std::mem::{ManuallyDrop, needs_drop};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{array, vec};

use super::IntoIndexed;
use super::{Axis, Indexed};
use crate::site::Site;

/// Items that are moved out one by one. Those that a loop never reaches are dropped with the rest.
pub struct Owned<T> {
    items: Vec<UnsafeCell<ManuallyDrop<T>>>,
    /// Empty if the items need no drop.
    taken: Box<[AtomicBool]>,
}

// SAFETY: each item goes to one thread.
unsafe impl<T: Send> Sync for Owned<T> {}

impl<T> FromIterator<T> for Owned<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| UnsafeCell::new(ManuallyDrop::new(item))).collect();
        let taken = (0..if needs_drop::<T>() { items.len() } else { 0 }).map(|_| AtomicBool::new(false)).collect();
        Self { items, taken }
    }
}

// SAFETY: each position has its own item.
unsafe impl<T> Indexed for Owned<T> {
    type Item = T;

    #[inline(always)]
    fn axis(&self) -> Axis {
        Axis::upto(self.items.len() as u64)
    }

    #[inline(always)]
    unsafe fn get(&self, position: u64) -> T {
        if needs_drop::<T>() {
            self.taken[position as usize].store(true, Ordering::Relaxed);
        }
        // SAFETY: the position is in bounds, and is taken once.
        unsafe { ManuallyDrop::take(&mut *self.items.get_unchecked(position as usize).get()) }
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        for (item, taken) in self.items.iter_mut().zip(&mut self.taken) {
            if !*taken.get_mut() {
                // SAFETY: the item is still there.
                unsafe { ManuallyDrop::drop(item.get_mut()) };
            }
        }
    }
}

macro_rules! owned {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<T, $($generics)*> IntoIndexed for $type {
            type Indexed = Owned<T>;

            fn into_indexed(self, _: &'static Site) -> Owned<T> {
                self.into_iter().collect()
            }
        }
    )*};
}
owned! {
    [] Vec<T>;
    [] vec::IntoIter<T>;
    [const N: usize] [T; N];
    [const N: usize] array::IntoIter<T, N>;
}
