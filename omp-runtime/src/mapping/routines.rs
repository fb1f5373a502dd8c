//! The routines that ask about the present table.

use std::ptr;

use super::environment::Environment;
use super::map::{Map, Mapped};
use super::table::Presence;
use super::tree::Tree;
use crate::device;
use crate::site::Site;

/// What the routines take: a [`Map`] type, or slices, `Vec`s and references that lead to one.
///
/// Unlike a directive, a function cannot pass a route, so rustc infers `Route` from impls that never both apply.
#[diagnostic::on_unimplemented(message = "`{Self}` is not mapped data", note = "pass an array as a slice: `&a[..]`")]
pub trait MappedData<Route> {
    /// Calls `action` with the data taken apart.
    #[doc(hidden)]
    fn with_tree<R>(&self, action: impl FnOnce(&Tree) -> R) -> R;
}

fn with_tree<T: Mapped<Route>, Route, R>(value: &T, action: impl FnOnce(&Tree) -> R) -> R {
    // SAFETY: the tree ends before the borrow.
    action(&unsafe { Tree::new(ptr::from_ref(value).cast_mut().cast(), T::SHAPE, false, false) })
}

impl<T: Map> MappedData<(i32, ())> for T {
    fn with_tree<R>(&self, action: impl FnOnce(&Tree) -> R) -> R {
        with_tree::<T, (i32, ()), R>(self, action)
    }
}

impl<T: MappedData<Rest> + Mapped<Rest>, Rest> MappedData<(u8, Rest)> for [T] {
    fn with_tree<R>(&self, action: impl FnOnce(&Tree) -> R) -> R {
        with_tree::<&[T], (u8, Rest), R>(&self, action)
    }
}

impl<T: MappedData<Rest> + Mapped<Rest>, Rest> MappedData<(u8, Rest)> for Vec<T> {
    fn with_tree<R>(&self, action: impl FnOnce(&Tree) -> R) -> R {
        with_tree::<Self, (u8, Rest), R>(self, action)
    }
}

impl<T: MappedData<Rest> + ?Sized, Rest> MappedData<[Rest; 1]> for &T {
    fn with_tree<R>(&self, action: impl FnOnce(&Tree) -> R) -> R {
        T::with_tree(self, action)
    }
}

impl<T: MappedData<Rest> + ?Sized, Rest> MappedData<[Rest; 1]> for &mut T {
    fn with_tree<R>(&self, action: impl FnOnce(&Tree) -> R) -> R {
        T::with_tree(self, action)
    }
}

/// A site for what a routine does, since the trace and the messages need one.
macro_rules! routine_site {
    ($name:literal) => {{
        static SITE: $crate::site::Site = $crate::site::Site { directive: $name, file: file!(), line: line!() };
        &SITE
    }};
}
pub(super) use routine_site;

/// The environment of a device, or none for the host.
#[track_caller]
pub(super) fn environment(number: usize, site: &'static Site) -> Option<Environment> {
    match Environment::of(number, site) {
        Ok(environment) => environment,
        Err(error) => panic!("`{}`: {error}", site.directive),
    }
}

/// Whether all of `data` is mapped to a device, with every buffer that it holds.
///
/// On the host, whose number is [`num_devices`](crate::routines::num_devices), all data is present.
///
/// ```
/// #[omp::enable]
/// fn make_resident(table: &[f64]) {
///     if !omp::target_is_present(table, omp::default_device()) {
///         omp::target_enter_data!(map(to: table));
///     }
/// }
/// ```
///
/// # Panics
/// If there is no such device.
#[track_caller]
pub fn target_is_present<D: MappedData<Route> + ?Sized, Route>(data: &D, device: usize) -> bool {
    let Some(environment) = environment(device, routine_site!("target_is_present")) else { return true };
    data.with_tree(|tree| {
        let mut table = environment.table();
        let mut nodes = tree.nodes.iter().filter(|node| node.needs_entry());
        nodes.all(|node| matches!(table.find(node), Ok(Presence::Whole(_))))
    })
}

/// Whether kernels on a device could use `data` where it lies, with no copy.
///
/// ```
/// assert!(omp::target_is_accessible(&[1, 2, 3][..], omp::initial_device()));
/// ```
///
/// # Panics
/// If there is no such device.
#[track_caller]
pub fn target_is_accessible<T: ?Sized>(_data: &T, device: usize) -> bool {
    environment(device, routine_site!("target_is_accessible"));
    device::all().get(device).is_none_or(device::Device::shares_host_memory)
}
