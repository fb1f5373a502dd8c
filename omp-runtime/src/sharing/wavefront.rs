//! `ordered(n)`: iterations that wait for earlier ones by name.

use std::cell::Cell;

use super::history::Reads;
use crate::fault::{Fault, raise};
use crate::site::Site;
use crate::space::{Axis, Iteration};
use crate::sync::atomic::{AtomicU64, Ordering};
use crate::team::context;

/// Which iterations of a nest have posted. A row, the loops that are not collapsed, runs in order on one thread.
pub struct Wavefront {
    site: &'static Site,
    axes: Vec<Axis>,
    width: u64,
    /// For each row, one more than the last iteration that posted.
    posted: Vec<AtomicU64>,
    spacing: usize,
}

impl Wavefront {
    /// The nest of `axes`, of which the first `collapsed` are shared out.
    pub fn new(site: &'static Site, axes: &[Axis], collapsed: usize) -> Self {
        let product = |axes: &[Axis]| axes.iter().fold(1u64, |product, axis| product.saturating_mul(axis.count));
        let width = product(&axes[collapsed..]);
        let rows = if width == 0 { 0 } else { product(&axes[..collapsed]) as usize };
        // Neighbouring rows run at the same time, so long ones get a cache line each.
        let spacing = width.min(8) as usize;
        let posted = (0..rows * spacing).map(|_| AtomicU64::new(0)).collect();
        Self { site, axes: axes.to_vec(), width: width.max(1), posted, spacing }
    }

    /// The iterations in a row.
    pub fn width(&self) -> u64 {
        self.width
    }

    #[inline]
    fn row_of(&self, index: u64) -> &AtomicU64 {
        &self.posted[(index / self.width) as usize * self.spacing]
    }

    #[inline]
    fn has_posted(&self, index: u64) -> bool {
        self.row_of(index).load(Ordering::Acquire) > index
    }

    /// Begins `iteration`, which posts at the latest when the result is dropped.
    #[inline]
    pub fn begin<'a>(&'a self, iteration: Iteration<'a>) -> Posting<'a> {
        Posting { wavefront: self, iteration, has_posted: Cell::new(false), reads: Reads::default() }
    }
}

/// One iteration of a [`Wavefront`].
pub struct Posting<'a> {
    wavefront: &'a Wavefront,
    iteration: Iteration<'a>,
    has_posted: Cell<bool>,
    pub(super) reads: Reads,
}

impl Posting<'_> {
    /// Waits for the iteration at `point`, if there is one. Returns false if this one has been cut off instead.
    #[inline]
    #[must_use]
    pub fn sink(&self, point: &[i64]) -> bool {
        let place = |index: u64, (axis, &value): (&Axis, _)| Some(index * axis.count + axis.position_of(value)?);
        let Some(index) = self.wavefront.axes.iter().zip(point).try_fold(0, place) else { return true };
        if index >= self.iteration.index {
            raise(self.wavefront.site, "", Fault::SinkNotEarlier);
        }
        self.wavefront.has_posted(index) || {
            let is_over = || self.wavefront.has_posted(index) || self.iteration.is_cut_off();
            context::with(|member| member.poll_until(is_over));
            self.wavefront.has_posted(index)
        }
    }

    /// Lets those go on that wait for this iteration.
    #[inline]
    pub fn source(&self) {
        if !self.has_posted.replace(true) {
            // SAFETY: reads are made only through views, which promise that.
            unsafe { self.reads.close() };
            self.wavefront.row_of(self.iteration.index).store(self.iteration.index + 1, Ordering::Release);
        }
    }

    #[inline]
    pub(super) fn index(&self) -> u64 {
        self.iteration.index
    }

    #[inline]
    pub(super) fn may_write(&self) -> bool {
        !self.has_posted.get()
    }

    /// Whether all that iteration `writer` wrote has happened before now, and it writes no more.
    #[inline]
    pub(super) fn follows(&self, writer: u64) -> bool {
        writer < self.iteration.index && self.wavefront.has_posted(writer)
    }
}

impl Drop for Posting<'_> {
    #[inline]
    fn drop(&mut self) {
        self.source();
    }
}
