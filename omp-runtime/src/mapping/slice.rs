//! Device memory that the program holds by its device address.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::ptr;
use std::sync::Arc;

use bytemuck::Pod;

use super::bus::Memory;
use super::entry::Entry;
use super::section::section;
use crate::device;

/// A slice in the memory of one device.
///
/// `target_alloc` gives one that owns its memory. `use_device_ptr` and `mapped_ptr` give one that borrows mapped data.
/// The host can copy to and from it with `target_memcpy`, or hand its address to a library such as cuBLAS. A region
/// that names it in `is_device_ptr` sees a plain slice.
///
/// ```
/// # #[omp::enable]
/// # fn main() -> Result<(), omp::TargetAllocError> {
/// let device = omp::initial_device();
/// let mut squares = omp::target_alloc::<usize>(100, device)?;
/// #[omp::target_teams_loop(device(device), is_device_ptr(squares))]
/// for i in 0..100 {
///     squares[i] = i * i;
/// }
/// assert_eq!(squares.slice(8..10).to_vec(), [64, 81]);
/// # Ok(())
/// # }
/// ```
pub struct DeviceSlice<'a, T> {
    pub(super) start: *mut T,
    pub(super) len: usize,
    pub(super) device: usize,
    pub(super) writable: bool,
    pub(super) owner: Owner<T>,
    borrow: PhantomData<&'a mut [T]>,
}

/// What keeps the memory alive.
pub(super) enum Owner<T> {
    Borrowed,
    Host { _elements: Vec<T> },
    Device(Memory),
    Mapped { _entry: Arc<Entry> },
}

// SAFETY: it stands for a `Vec<T>` or a borrowed slice, and every write takes it by `&mut` or by value.
unsafe impl<T: Send + Sync> Send for DeviceSlice<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for DeviceSlice<'_, T> {}

impl<T: Pod> DeviceSlice<'_, T> {
    pub(super) fn new(start: *mut T, len: usize, device: usize, writable: bool, owner: Owner<T>) -> Self {
        Self { start, len, device, writable, owner, borrow: PhantomData }
    }

    /// Wraps memory that another library has allocated, in the device's primary CUDA context.
    ///
    /// # Safety
    /// `start` must be the address, on that device, of `len` initialised elements that nothing else uses or frees while
    /// the result lives.
    pub unsafe fn from_raw_parts(start: *mut T, len: usize, device: usize) -> Self {
        Self::new(start, len, device, true, Owner::Borrowed)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of the device that holds the elements.
    pub fn device(&self) -> usize {
        self.device
    }

    /// The device's address of the first element. No work of this crate on the elements is in flight.
    pub fn as_ptr(&self) -> *const T {
        self.start
    }

    /// The device's address of the first element. Wait for your own work on it before the slice is used again.
    ///
    /// # Panics
    /// If the slice was made from a shared borrow.
    #[track_caller]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        assert!(self.writable, "this `DeviceSlice` was made from a shared borrow, so it cannot be written");
        self.start
    }

    /// A part of the slice.
    ///
    /// # Panics
    /// If the range is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> DeviceSlice<'_, T> {
        self.part(range, false)
    }

    /// A part of the slice, which can be written if the slice can.
    ///
    /// # Panics
    /// If the range is out of bounds.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> DeviceSlice<'_, T> {
        self.part(range, self.writable)
    }

    #[track_caller]
    fn part(&self, range: impl RangeBounds<usize>, writable: bool) -> DeviceSlice<'_, T> {
        let range = match section(range, self.len) {
            Ok(range) => range,
            Err(error) => panic!("the `DeviceSlice` {error}"),
        };
        DeviceSlice::new(self.start.wrapping_add(range.start), range.len(), self.device, writable, Owner::Borrowed)
    }

    pub(super) fn addresses(&self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.len * size_of::<T>()
    }

    pub(super) fn as_raw(&self) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(self.start, self.len)
    }
}

impl<T> fmt::Debug for DeviceSlice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DeviceSlice({} elements at {:p} on device {})", self.len, self.start, self.device)
    }
}

impl<'a, T: Pod, S: AsRef<[T]> + ?Sized> From<&'a S> for DeviceSlice<'a, T> {
    /// Host memory, as that of the initial device.
    fn from(elements: &'a S) -> Self {
        let elements = elements.as_ref();
        Self::new(elements.as_ptr().cast_mut(), elements.len(), device::count(), false, Owner::Borrowed)
    }
}

impl<'a, T: Pod, S: AsMut<[T]> + ?Sized> From<&'a mut S> for DeviceSlice<'a, T> {
    /// Host memory, as that of the initial device.
    fn from(elements: &'a mut S) -> Self {
        let elements = elements.as_mut();
        Self::new(elements.as_mut_ptr(), elements.len(), device::count(), true, Owner::Borrowed)
    }
}

impl<'a, T: Pod> From<&'a DeviceSlice<'_, T>> for DeviceSlice<'a, T> {
    fn from(slice: &'a DeviceSlice<'_, T>) -> Self {
        slice.slice(..)
    }
}

impl<'a, T: Pod> From<&'a mut DeviceSlice<'_, T>> for DeviceSlice<'a, T> {
    fn from(slice: &'a mut DeviceSlice<'_, T>) -> Self {
        slice.slice_mut(..)
    }
}
