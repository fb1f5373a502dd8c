//! The operations of the `atomic` directive.

use core::sync::atomic::Ordering;

use super::{Atom, Instruction, Operand, Spot};

/// What an operation found and left, from which an expansion makes its captures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change<T> {
    /// The value just before.
    pub old: T,
    /// The value just after.
    pub new: T,
    /// False only if a comparison failed.
    pub stored: bool,
}

impl<T> Spot<'_, T> {
    /// `atomic(read)`.
    #[inline(always)]
    pub fn read(self, order: Ordering) -> Change<T>
    where
        T: Atom,
    {
        let value = T::load(self.twin(), order);
        Change { old: value, new: value, stored: false }
    }

    /// `atomic(write)`.
    #[inline(always)]
    pub fn write(self, value: T, order: Ordering)
    where
        T: Atom,
    {
        T::store(self.twin(), value, order);
    }

    /// A write that captures the old value.
    #[inline(always)]
    pub fn swap(self, new: T, order: Ordering) -> Change<T>
    where
        T: Atom,
    {
        Change { old: T::swap(self.twin(), new, order), new, stored: true }
    }

    /// Replaces the value by `update` of it, which has the effect of `instruction` with `operand`.
    ///
    /// `update` runs even where the instruction exists, so that an overflow panics wherever the plain statement would.
    #[inline(always)]
    pub fn fetch(
        self,
        instruction: Instruction,
        operand: impl Operand<T>,
        order: Ordering,
        update: impl Fn(T) -> T,
    ) -> Change<T>
    where
        T: Atom,
    {
        // A minimum or maximum soon stops changing, and a load leaves the cache line shared.
        if matches!((instruction, order), (Instruction::Min | Instruction::Max, Ordering::Relaxed)) {
            let old = T::load(self.twin(), order);
            if update(old).is_identical(old) {
                return Change { old, new: old, stored: true };
            }
        }
        match T::fetch(self.twin(), instruction, operand.get(), order) {
            Some(old) => Change { old, new: update(old), stored: true },
            None => self.update(order, update),
        }
    }

    /// Replaces the value by `update` of it, which may run more than once.
    #[inline(always)]
    pub fn update(self, order: Ordering, update: impl Fn(T) -> T) -> Change<T>
    where
        T: Atom,
    {
        self.compare(order, Ordering::Relaxed, |old| Some(update(old)))
    }

    /// Replaces the value by `update` of it, unless that is `None`, when the operation is a read in the order `failure`.
    #[inline(always)]
    pub fn compare(self, success: Ordering, failure: Ordering, update: impl Fn(T) -> Option<T>) -> Change<T>
    where
        T: Atom,
    {
        let (mut old, mut has_lost) = (T::load(self.twin(), failure), false);
        while let Some(new) = update(old) {
            match T::exchange(self.twin(), old, new, success, failure) {
                Ok(()) => return Change { old, new, stored: true },
                Err(found) if cfg!(omp_device) => old = found,
                Err(_) => {
                    back_off(std::mem::replace(&mut has_lost, true));
                    old = T::load(self.twin(), failure);
                }
            }
        }
        Change { old, new: old, stored: false }
    }
}

/// Stands back after a lost race, so that the winner makes many updates while it has the cache line.
#[cold]
fn back_off(has_lost_before: bool) {
    (0..if has_lost_before { 256 } else { 16 }).for_each(|_| std::hint::spin_loop());
}

/// Compiles only if both are one function. A `replace` that an expansion drops must be the one in `mem`.
#[inline(always)]
pub fn same_function<F>(_: F, _: F) {}
