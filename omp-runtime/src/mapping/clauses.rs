//! What expansions call to evaluate clauses: the bounds of sections, and device addresses.

use std::fmt::Display;
use std::ops::{Range, RangeBounds};

use bytemuck::Pod;

use super::environment::Destination;
use super::error::Problem;
use super::item::{By, Item};
use super::map::Mapped;
use super::section::{Section, section};
use super::slice::DeviceSlice;
use super::table::Presence;
use super::tree::Node;
use crate::site::Site;
use crate::space::Integer;

/// The route to a slice of plain data.
type SliceRoute = (u8, (i32, ()));

impl Destination {
    /// The indices of the section `name[bounds]`, in an array of `len` elements.
    pub fn section(self, name: &str, bounds: impl RangeBounds<usize>, len: usize) -> Range<usize> {
        section(bounds, len).unwrap_or_else(|error| panic!("{}: `{name}` {error}", self.site))
    }

    /// Checks that `bounds` covers a row of `len` elements, within a section of `name`.
    pub fn check_whole_row(self, name: &str, bounds: impl RangeBounds<usize>, len: usize) {
        let part = self.section(name, bounds, len);
        assert!(
            part.len() == len,
            "{}: the section of `{name}` takes {part:?} of a row of {len} elements, but what is mapped must be \
             contiguous; map whole rows",
            self.site
        );
    }

    /// The number of iterations that a region's teams share, which only a device needs to know.
    pub fn iterations(self, count: impl FnOnce() -> u64) -> Option<u64> {
        self.environment.map(|_| count())
    }

    /// The value of a clause that sizes the grid.
    pub fn positive(self, clause: &'static str, value: impl Integer) -> usize {
        usize::try_from(crate::worksharing::positive(self.site, clause, value)).unwrap_or(usize::MAX)
    }

    /// Checks the stride of a section of `name`.
    pub fn stride(self, name: &str, stride: usize) -> usize {
        assert!(stride > 0, "{}: the section of `{name}` has a stride of 0", self.site);
        stride
    }

    /// The one section of `array` that is present, which is all that an implicit map then maps; or else all of it.
    pub fn present_section<T: Mapped<Route>, Route: Copy>(self, array: &[T], _route: Route) -> Range<usize> {
        let whole = 0..array.len();
        let Some(environment) = self.environment else { return whole };
        let node = Node::for_lookup::<T, Route>(array);
        let (range, size) = (node.range(), size_of::<T>());
        let Ok(Presence::Part(parts)) = environment.table().find(&node) else { return whole };
        let [part] = &parts[..] else { return whole };
        let start = part.range().start.saturating_sub(range.start);
        let end = part.range().end.min(range.end) - range.start;
        if start.is_multiple_of(size) && end.is_multiple_of(size) { start / size..end / size } else { whole }
    }

    /// Checks the section of an array that a region uses other than by subscripts. Such a use cannot be told where the
    /// section starts, and only if it is an argument (`may_be_prefix`) does it not take in the whole length.
    pub fn check_unindexed(self, name: &str, section: Section, may_be_prefix: bool) {
        let (range, len) = (section.range(), section.len());
        assert!(
            range.start == 0 && (may_be_prefix || range.end == len),
            "{}: the region uses all of `{name}`, but only `{name}[{range:?}]` is mapped; use that section in the \
             region, or map all {len} elements",
            self.site
        );
    }

    /// Gives the device's copy of mapped data, for `use_device_ptr` and `use_device_addr`.
    pub fn device_slice<'a, T: Pod + Send + Sync>(
        self,
        name: &str,
        data: impl Into<DeviceSlice<'a, T>>,
    ) -> DeviceSlice<'a, T> {
        data.into().mapped(self.environment).unwrap_or_else(|problem| match problem {
            Problem::NotPresent => {
                panic!("{}: `{name}` has no device address, since it is not mapped; add `map({name})`", self.site)
            }
            problem => problem.raise(self.site, name),
        })
    }

    pub(super) fn check_owner(self, name: &str, owner: usize) {
        let here = self.number();
        assert!(owner == here, "{}: `{name}` is on device {owner}, but the region runs on device {here}", self.site);
    }

    /// The item for `is_device_ptr` and `has_device_addr`, in a region that only reads it.
    pub fn on_device<'a, T: Pod + Send + Sync>(
        self,
        name: &'static str,
        memory: &'a DeviceSlice<'_, T>,
    ) -> Item<&'a [T], SliceRoute, By<()>> {
        // SAFETY: the slice stands for a borrow on its device.
        unsafe { Item::on_device(name, memory.as_raw(), memory.device) }
    }

    /// As [`Self::on_device`], for a region that writes the elements.
    pub fn on_device_mut<'a, T: Pod + Send + Sync>(
        self,
        name: &'static str,
        memory: &'a mut DeviceSlice<'_, T>,
    ) -> Item<&'a mut [T], SliceRoute, By<()>> {
        assert!(memory.writable, "{}: `{name}` was made from a shared borrow, so it cannot be written", self.site);
        // SAFETY: the slice stands for a `&mut` on its device.
        unsafe { Item::on_device(name, memory.as_raw(), memory.device) }
    }
}

/// The number in a `device` clause. As in OpenMP, -1 is the host.
pub fn device_number(site: &Site, number: impl Integer + Display) -> usize {
    match number.wrapped() {
        -1 if number.as_count() == 0 => crate::device::count(),
        ..0 if number.as_count() == 0 => panic!("{site}: there is no device {number}"),
        _ => usize::try_from(number.as_count()).unwrap_or(usize::MAX),
    }
}

/// How many iterations a loop has.
pub fn count(iterable: impl IntoIterator) -> u64 {
    iterable.into_iter().size_hint().0 as u64
}

/// How many a nest of two has. The bounds of the inner loop may be invalid if the outer one is empty.
pub fn nested_count(outer: u64, inner: impl FnOnce() -> u64) -> u64 {
    if outer == 0 { 0 } else { outer.saturating_mul(inner()) }
}
