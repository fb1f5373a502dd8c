//! The device memory routines.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use super::entry::Entry;
use super::environment::Environment;
use super::error::Problem;
use super::map::Map;
use super::routines::{environment, routine_site};
use super::slice::{DeviceSlice, Owner};
use super::table::{Presence, Tenure};
use super::tree::Node;
use crate::device::{self, Error};

/// Why [`target_alloc`] failed: there is no such device, or it has too little memory.
///
/// ```
/// let error = omp::target_alloc::<u8>(1, 1000).unwrap_err();
/// assert!(error.to_string().contains("no device"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetAllocError(Error);

impl fmt::Display for TargetAllocError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for TargetAllocError {}

/// Allocates `len` zeroed elements on a device. Dropping the result frees them, so there is no `target_free`.
///
/// ```
/// let zeros = omp::target_alloc::<f32>(4, omp::default_device())?;
/// assert_eq!(zeros.to_vec(), [0.0; 4]);
/// # Ok::<(), omp::TargetAllocError>(())
/// ```
///
/// # Errors
/// If there is no such device, or it has too little memory.
pub fn target_alloc<T: Pod>(len: usize, device: usize) -> Result<DeviceSlice<'static, T>, TargetAllocError> {
    let bytes = len.saturating_mul(size_of::<T>());
    let allocate = || match Environment::of(device, routine_site!("target_alloc"))? {
        Some(Environment { bus, .. }) => {
            let memory = bus.allocate(bytes, align_of::<T>())?;
            // SAFETY: the memory is new, and has this size.
            unsafe { bus.zero(memory.as_ptr(), bytes) }?;
            Ok((memory.as_ptr().cast(), Owner::Device(memory)))
        }
        None => {
            let mut elements = Vec::new();
            elements.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { bytes })?;
            elements.resize(len, T::zeroed());
            Ok((elements.as_mut_ptr(), Owner::Host { _elements: elements }))
        }
    };
    let (start, owner) = allocate().map_err(TargetAllocError)?;
    Ok(DeviceSlice::new(start, len, device, true, owner))
}

/// Copies a slice between the host and a device, or between devices. Each side is a host slice or a [`DeviceSlice`].
///
/// ```
/// let mut on_device = omp::target_alloc(4, omp::default_device())?;
/// omp::target_memcpy(on_device.slice_mut(1..3), &[7, 8]);
/// let mut back = [1; 4];
/// omp::target_memcpy(&mut back, &on_device);
/// assert_eq!(back, [0, 7, 8, 0]);
/// # Ok::<(), omp::TargetAllocError>(())
/// ```
///
/// # Panics
/// If the lengths differ, or the destination was made from a shared borrow.
#[track_caller]
pub fn target_memcpy<'d, 's, T: Pod>(
    destination: impl Into<DeviceSlice<'d, T>>,
    source: impl Into<DeviceSlice<'s, T>>,
) {
    let (mut destination, source) = (destination.into(), source.into());
    let (wanted, given) = (destination.len, source.len);
    assert!(wanted == given, "`target_memcpy`: the destination has {wanted} elements, and the source {given}");
    let site = routine_site!("target_memcpy");
    let (to, from, bytes) =
        (destination.as_mut_ptr().cast::<u8>(), source.start.cast::<u8>(), source.addresses().len());
    let (to_device, from_device) = (environment(destination.device, site), environment(source.device, site));
    if to_device.is_some() && from_device.is_some() && destination.device != source.device {
        return target_memcpy(destination, &source.to_vec());
    }
    let _reading = from_device.map(|device| device.bus.claims.read([source.addresses()].into_iter()));
    // SAFETY: each slice stands for a borrow of this many bytes on its device, and the destination's is `&mut`.
    let result = unsafe {
        match (to_device, from_device) {
            (Some(device), Some(_)) => device.bus.copy(from, to, bytes),
            (Some(device), None) => device.bus.upload(from, to, bytes),
            (None, Some(device)) => device.bus.download(from, to, bytes),
            (None, None) => return from.copy_to_nonoverlapping(to, bytes),
        }
    };
    if let Err(error) = result {
        panic!("`target_memcpy`: {error}");
    }
}

/// Copies a block of `rows` by `columns` elements between two matrices that are stored by rows. Each slice starts at
/// the block's first element, and each pitch is the length of a row of its whole matrix.
///
/// ```
/// let matrix: Vec<u8> = (0..16).collect();
/// let mut block = omp::target_alloc(4, omp::default_device())?;
/// omp::target_memcpy_rect(&mut block, 2, &matrix[5..], 4, [2, 2]);
/// assert_eq!(block.to_vec(), [5, 6, 9, 10]);
/// # Ok::<(), omp::TargetAllocError>(())
/// ```
///
/// # Panics
/// If the block does not lie in both slices, or the destination was made from a shared borrow.
#[track_caller]
pub fn target_memcpy_rect<'d, 's, T: Pod>(
    destination: impl Into<DeviceSlice<'d, T>>,
    destination_pitch: usize,
    source: impl Into<DeviceSlice<'s, T>>,
    source_pitch: usize,
    [rows, columns]: [usize; 2],
) {
    let (mut destination, source) = (destination.into(), source.into());
    if rows == 0 || columns == 0 {
        return;
    }
    for (side, len, pitch) in
        [("destination", destination.len, destination_pitch), ("source", source.len, source_pitch)]
    {
        let fits = columns <= pitch && (rows - 1).saturating_mul(pitch).saturating_add(columns) <= len;
        assert!(
            fits,
            "`target_memcpy_rect`: {rows} rows of {columns} do not fit the {side}, which has {len} elements in \
             rows of {pitch}"
        );
    }
    for row in 0..rows {
        let (to, from) = (row * destination_pitch, row * source_pitch);
        target_memcpy(destination.slice_mut(to..to + columns), source.slice(from..from + columns));
    }
}

impl<T: Pod> DeviceSlice<'_, T> {
    /// Copies the elements to the host.
    pub fn to_vec(&self) -> Vec<T> {
        let mut elements = vec![T::zeroed(); self.len];
        target_memcpy(&mut elements, self);
        elements
    }
}

/// The device's copy of a host slice, if all of it is mapped there. The copy can be written if `data` is `&mut`.
///
/// ```
/// # #[omp::enable] fn main() {
/// let a = vec![1, 2, 3];
/// omp::target_enter_data!(map(to: a));
/// if let Some(copy) = omp::mapped_ptr(&a, omp::default_device()) {
///     assert_eq!(copy.to_vec(), a);
/// }
/// omp::target_exit_data!(map(release: a));
/// # }
/// ```
///
/// # Panics
/// If there is no such device.
#[track_caller]
pub fn mapped_ptr<'a, T: Pod + Send + Sync>(
    data: impl Into<DeviceSlice<'a, T>>,
    device: usize,
) -> Option<DeviceSlice<'a, T>> {
    data.into().mapped(environment(device, routine_site!("mapped_ptr"))).ok()
}

/// Makes `memory`, which [`target_alloc`] gave, the copy of `data` on its device. Nothing is copied, and no directive
/// removes the mapping.
///
/// ```
/// let (mut a, device) = (vec![1.0; 8], omp::default_device());
/// omp::target_associate_ptr(&a, omp::target_alloc::<f64>(8, device)?);
/// assert!(omp::target_is_present(&a, device));
/// omp::target_disassociate_ptr(&mut a, device);
/// # Ok::<(), omp::TargetAllocError>(())
/// ```
///
/// # Panics
/// If the lengths differ, any of `data` is mapped already, or `memory` is borrowed.
#[track_caller]
pub fn target_associate_ptr<T: Pod + Send + Sync>(data: &[T], memory: DeviceSlice<'static, T>) {
    let (wanted, given) = (data.len(), memory.len);
    assert!(wanted == given, "`target_associate_ptr`: the data has {wanted} elements, and the memory {given}");
    let Some(environment) = environment(memory.device, routine_site!("target_associate_ptr")) else { return };
    let Owner::Device(memory) = memory.owner else {
        panic!("`target_associate_ptr`: the memory must come straight from `target_alloc`")
    };
    let (node, mut table) = (&node_of(data), environment.table());
    let is_absent = matches!(table.find(node), Ok(Presence::Absent));
    if is_absent && node.needs_entry() {
        table.insert(Arc::new(Entry::new(node, memory)), Tenure::Associated);
    }
    drop(table);
    assert!(is_absent, "`target_associate_ptr`: the data is mapped already");
}

/// Ends what [`target_associate_ptr`] began, and gives the memory back. It gives none if `data` has no such memory.
///
/// ```
/// assert!(omp::target_disassociate_ptr(&mut [1.0; 8], omp::default_device()).is_none());
/// ```
///
/// # Panics
/// If there is no such device.
#[track_caller]
pub fn target_disassociate_ptr<T: Pod + Send + Sync>(data: &mut [T], device: usize) -> Option<DeviceSlice<'static, T>> {
    let environment = environment(device, routine_site!("target_disassociate_ptr"))?;
    let (node, mut table) = (&node_of(data), environment.table());
    let entry = table.find_whole(node).ok().flatten().filter(|entry| *entry.range() == node.range())?;
    let start = entry.address(node.host.addr()).cast();
    table
        .remove_associated(&entry)
        .then(|| DeviceSlice::new(start, data.len(), device, true, Owner::Mapped { _entry: entry }))
}

fn node_of<T: Map>(elements: *const [T]) -> Node {
    Node::for_lookup::<T, (i32, ())>(elements)
}

impl<T: Pod + Send + Sync> DeviceSlice<'_, T> {
    /// The copy of this host slice in an environment, which for the host is the slice itself.
    pub(super) fn mapped(self, environment: Option<Environment>) -> Result<Self, Problem> {
        let Some(environment) = environment else { return Ok(self) };
        let (node, number) = (&node_of(self.as_raw()), environment.bus.device.number());
        if self.device != device::count() {
            return Err(Problem::NotPresent);
        }
        if !node.needs_entry() {
            return Ok(Self::new(node.device.cast(), self.len, number, self.writable, Owner::Borrowed));
        }
        let entry = environment.table().find_whole(node)?.ok_or(Problem::NotPresent)?;
        if self.writable {
            entry.mark_exposed();
        }
        let start = entry.address(node.host.addr()).cast();
        Ok(Self::new(start, self.len, number, self.writable, Owner::Mapped { _entry: entry }))
    }
}
