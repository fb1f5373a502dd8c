//! Iteration spaces: what a loop runs over, numbered from zero so that a schedule can hand it out in chunks.

mod adaptors;
mod blocks;
mod exit;
mod header;
mod integer;
mod interior;
mod iteration;
mod lanes;
mod nest;
mod owned;
mod producer;
mod ranges;
mod slices;
mod sweep;

use std::ops::{ControlFlow, Range};

pub(crate) use blocks::{BLOCK, Block, GROUP};
pub use exit::{Flow, FromResidual, Try};
pub use header::{Collected, Header, Parallel};
pub use integer::Integer;
pub use interior::interior;
pub(crate) use interior::split_at_border;
pub use iteration::{Iteration, Worker};
pub(crate) use lanes::{FEW_LANES, FIRST_OF_FEW, leave_loop_as_it_is, opened_by};
pub use lanes::{LaneCount, NO_LANE};
pub use nest::{Nest, Ragged};
pub use ranges::{Consecutive, Progression};
pub use slices::{Chunked, Elements, Exclusive, Leased, Slice};
pub use sweep::{Course, Sweep};

use crate::site::Site;
use crate::team::Fingerprint;

/// The values of one loop variable: `first`, `first + step` and so on, modulo 2^64.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub struct Axis {
    /// The value in the first iteration.
    pub first: i64,
    /// The distance from one value to the next.
    pub step: i64,
    /// How many values there are.
    pub count: u64,
}

impl Axis {
    /// The numbers below `count`.
    #[inline(always)]
    pub fn upto(count: u64) -> Self {
        Self { first: 0, step: 1, count }
    }

    #[inline(always)]
    pub(crate) fn at(self, position: u64) -> i64 {
        self.first.wrapping_add(self.step.wrapping_mul(position as i64))
    }

    /// Where `value` comes, if the variable takes it.
    #[inline(always)]
    pub(crate) fn position_of(self, value: i64) -> Option<u64> {
        let distance = value.wrapping_sub(self.first);
        let position = if self.step == 1 { distance } else { distance.checked_div(self.step)? } as u64;
        (position < self.count && self.at(position) == value).then_some(position)
    }
}

/// The iterations of one `for`, each of which can be reached directly.
///
/// # Safety
/// `axis` never changes, and items at different positions do not alias unless they are shared references.
pub unsafe trait Indexed: Sized {
    /// What the loop's pattern binds.
    type Item;

    /// The values of the loop's integer variable, or the positions if it has none.
    fn axis(&self) -> Axis;

    /// # Safety
    /// `position` is below the count, and is asked for at most once.
    unsafe fn get(&self, position: u64) -> Self::Item;

    /// [`Self::get`], with the value on the axis. Where that is the item, LLVM should see the two as one.
    ///
    /// # Safety
    /// As for [`Self::get`].
    #[inline(always)]
    unsafe fn get_with_value(&self, position: u64) -> (i64, Self::Item) {
        // SAFETY: the caller's promise.
        (self.axis().at(position), unsafe { self.get(position) })
    }

    /// Adds all that decides which iteration gets which item.
    #[inline]
    fn describe(&self, history: Fingerprint) -> Fingerprint {
        let axis = self.axis();
        history.and(axis.first as u64).and(axis.step as u64).and(axis.count)
    }
}

/// Something whose items can be reached directly.
pub trait IntoIndexed {
    /// The loop over those items.
    type Indexed: Indexed;

    /// Makes that loop.
    fn into_indexed(self, site: &'static Site) -> Self::Indexed;
}

/// The iterations of a loop or a nest of loops.
///
/// # Safety
/// `each` gives the iterations of its chunk, in order and once, each with the point that the axes predict.
pub unsafe trait Space {
    /// The item of each loop, paired with the value on its [`Axis`].
    type Item;

    /// The number of iterations.
    fn count(&self) -> u64;

    /// Calls `visit` with the number, the lane and the item of each iteration in `chunk`. Unless `C` has lanes, and where
    /// too few iterations are left to fill the lanes, the lane is [`NO_LANE`].
    ///
    /// # Safety
    /// `chunk` lies below the count, and overlaps no other chunk.
    unsafe fn each<C: LaneCount>(
        &self,
        chunk: Range<u64>,
        visit: impl FnMut(u64, usize, Self::Item) -> ControlFlow<()>,
    ) -> ControlFlow<()>;
}

/// What a loop's header gives. It lends a [`Space`] rather than being one, since rayon's producers cannot be returned.
pub trait Source: Sized {
    /// See [`Space::Item`].
    type Item;

    /// The number of iterations.
    fn iterations(&self) -> u64;

    /// The axis of the innermost loop.
    fn last_axis(&self) -> Axis;

    /// Adds all that decides which iteration gets which item.
    fn fingerprint(&self, history: Fingerprint) -> Fingerprint;

    /// Hands the space to `user`.
    fn open<U: SpaceUser<Self::Item>>(self, user: U) -> U::Output;
}

/// A function that is generic over the [`Space`].
pub trait SpaceUser<Item> {
    /// What the function returns.
    type Output;

    /// Calls the function.
    fn use_space<S: Space<Item = Item> + Sync>(self, space: S) -> Self::Output;
}

impl<I: Indexed + Sync> Source for I {
    type Item = (i64, I::Item);

    #[inline(always)]
    fn iterations(&self) -> u64 {
        self.axis().count
    }

    #[inline(always)]
    fn last_axis(&self) -> Axis {
        self.axis()
    }

    #[inline]
    fn fingerprint(&self, history: Fingerprint) -> Fingerprint {
        self.describe(history)
    }

    #[inline(always)]
    fn open<U: SpaceUser<Self::Item>>(self, user: U) -> U::Output {
        user.use_space(self)
    }
}

/// The adaptors that a loop's header may use, under the names that `Iterator` gives them.
pub mod chain {
    pub use super::adaptors::{cloned, copied, enumerate, rev, skip, step_by, take, zip};
    pub use super::ranges::beside;
}

/// Whether a nest with these axes has no iterations.
#[inline(always)]
pub fn is_empty<const P: usize>(axes: &[Axis; P]) -> bool {
    axes.iter().any(|axis| axis.count == 0)
}
