//! `declare_target` statics, which have one copy on the host and one on each device.
//!
//! A device's copy is an entry of its table that never goes, so the data directives treat it as any mapped variable.
//! One that holds buffers has no such entry: it travels with each launch, as a variable that holds buffers does.
//! A kernel finds it through a descriptor that the host keeps on the device.

mod borrow;
mod launch;

use std::cell::UnsafeCell;
use std::ptr;
use std::sync::Arc;

use parking_lot::RwLock;

pub use borrow::{Borrow, DeclareTarget};
pub(super) use launch::{Descriptors, Used};

use super::bus::Bus;
use super::entry::Entry;
use super::shape::Shape;
use super::table::{Table, Tenure};
use super::tree::Node;
use crate::device::{Error, Key};
use crate::fault::{self, Fault};
use crate::site::Site;
use borrow::BorrowCount;

/// The `device_type` clause: which copies exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeviceType {
    /// Both kinds.
    Any,
    /// Only the host's.
    Host,
    /// Only the devices'.
    NoHost,
}

impl DeviceType {
    /// Panics if the static or function `name` does not exist where this code runs.
    #[inline(always)]
    pub fn check(self, site: &'static Site, name: &'static str) {
        if self == if cfg!(omp_device) { Self::Host } else { Self::NoHost } {
            fault::raise(site, name, Fault::WrongDeviceType);
        }
    }
}

/// What the directive says of a static. Each expansion implements it for a type of its own.
///
/// # Safety
/// `SHAPE` must describe `Value`. `host` must always give the same storage, and the keys must be those of no other type
/// unless both are given to [`register`] before any directive runs.
pub unsafe trait Declaration: 'static {
    /// The type of the static.
    type Value: Send + Sync + 'static;
    /// The description of that type.
    const SHAPE: &'static Shape;
    /// The value with which each copy starts.
    const INITIAL: &'static Self::Value;
    /// The name, for messages.
    const NAME: &'static str;
    /// The place of the directive.
    const SITE: &'static Site;
    /// The entry in the offload table of each kernel that uses the static.
    const KEY: Key;
    /// A further entry for each kernel that may write it.
    const WRITE_KEY: Key;
    /// `link`: a device has a copy only while the static is mapped.
    const IS_LINKED: bool;
    /// Which copies exist.
    const DEVICE_TYPE: DeviceType;

    /// The host's copy.
    fn host() -> &'static Storage<Self::Value>;
}

/// The host's copy of a static.
pub struct Storage<T> {
    locks: Locks,
    value: UnsafeCell<T>,
}

struct Locks {
    borrows: BorrowCount,
    /// Makes launches wait for each other, where their borrows would conflict.
    launches: RwLock<()>,
}

// SAFETY: every access goes through the count of borrows.
unsafe impl<T: Send + Sync> Sync for Storage<T> {}

impl<T> Storage<T> {
    /// A copy that starts as `value`.
    pub const fn new(value: T) -> Self {
        Self { locks: Locks { borrows: BorrowCount::new(), launches: RwLock::new(()) }, value: UnsafeCell::new(value) }
    }
}

/// A [`Declaration`] with its type erased.
struct Record {
    shape: &'static Shape,
    name: &'static str,
    site: &'static Site,
    key: Key,
    write_key: Key,
    has_device_copy: bool,
    initial: fn() -> *const u8,
    host: fn() -> (&'static Locks, *mut u8),
}

static RECORDS: RwLock<Vec<&'static Record>> = RwLock::new(Vec::new());

/// Makes a static known to the devices, before `main`.
pub fn register<D: Declaration>() {
    RECORDS.write().push(const { &Record::of::<D>() });
}

impl Record {
    const fn of<D: Declaration>() -> Self {
        Self {
            shape: D::SHAPE,
            name: D::NAME,
            site: D::SITE,
            key: D::KEY,
            write_key: D::WRITE_KEY,
            has_device_copy: D::SHAPE.is_flat() && !D::IS_LINKED && !matches!(D::DEVICE_TYPE, DeviceType::Host),
            initial: || ptr::from_ref(D::INITIAL).cast(),
            host: || (&D::host().locks, D::host().value.get().cast()),
        }
    }
}

/// Gives a device its copies, with the initial values, before any directive uses it.
pub(super) fn install(bus: Bus, table: &mut Table) -> Result<(), Error> {
    for record in RECORDS.read().iter().filter(|record| record.has_device_copy) {
        let node = Node::unborrowed((record.host)().1, 1, record.shape);
        if node.needs_entry() {
            let bus = Bus { site: record.site, ..bus };
            let memory = bus.allocate(node.bytes(), record.shape.align)?;
            // SAFETY: the memory is new, and the initial value is a constant of its size.
            unsafe { bus.upload((record.initial)(), memory.as_ptr(), node.bytes()) }?;
            table.insert(Arc::new(Entry::new(&node, memory)), Tenure::Static);
        }
    }
    Ok(())
}
