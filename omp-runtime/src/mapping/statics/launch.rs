//! The statics of one launch. Each is an implicit list item, borrowed on the host as the kernel borrows it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::ptr;

use parking_lot::{Mutex, RwLockReadGuard, RwLockWriteGuard};
use smallvec::SmallVec;

use super::borrow::{BorrowCount, Descriptor, Mode};
use super::{RECORDS, Record};
use crate::device::{Error, Key};
use crate::fault::{self, Fault};
use crate::mapping::bus::{Bus, Memory};
use crate::mapping::item::Label;
use crate::mapping::placed::Placed;
use crate::mapping::rule::Rule;
use crate::mapping::tree::Tree;
use crate::site::Site;

/// A static that a kernel uses.
pub(in crate::mapping) struct Used {
    record: &'static Record,
    mode: Mode,
    pub item: Placed,
    /// Where the item is on the device, once it is placed.
    pub address: *mut u8,
    _turn: Turn,
}

enum Turn {
    Shared { _guard: RwLockReadGuard<'static, ()> },
    Alone { _guard: RwLockWriteGuard<'static, ()> },
}

impl Used {
    /// Borrows the statics with these keys, for the region at `site`.
    pub fn borrow_all(site: &'static Site, keys: impl Iterator<Item = Key>) -> SmallVec<[Self; 2]> {
        let mut uses: SmallVec<[_; 4]> = keys.map(|key| find(site, key)).collect();
        // A fixed order cannot deadlock, and a write comes first so that it is the use that stays.
        uses.sort_unstable_by_key(|&(record, mode)| (record.key, mode == Mode::Shared));
        uses.dedup_by_key(|(record, _)| record.key);
        uses.into_iter().map(|(record, mode)| Self::borrow(site, record, mode)).collect()
    }

    fn borrow(site: &'static Site, record: &'static Record, mode: Mode) -> Self {
        let (locks, host) = (record.host)();
        // Launches share a descriptor, and a linked static may lie elsewhere for each.
        let turn = if mode == Mode::Exclusive || !record.has_device_copy {
            Turn::Alone { _guard: locks.launches.write() }
        } else {
            Turn::Shared { _guard: locks.launches.read() }
        };
        if !locks.borrows.try_begin(mode) {
            fault::raise(site, record.name, Fault::StaticBorrowed);
        }
        // SAFETY: the borrow lasts until `self` is dropped.
        let tree = unsafe { Tree::new(host, record.shape, mode == Mode::Exclusive, false) };
        let item = Placed::new(Label { name: record.name, rule: Rule::IMPLICIT, is_variable: false }, false, tree);
        Self { record, mode, item, address: ptr::null_mut(), _turn: turn }
    }

    /// Tells the kernel where the placed static is.
    pub fn bind(&self, bus: &Bus, descriptors: &Descriptors) -> Result<(), Error> {
        let mut descriptors = descriptors.0.lock();
        let bound = match descriptors.entry(self.record.key) {
            Occupied(bound) => bound.into_mut(),
            Vacant(room) => room.insert(Bound::new(bus, self.record)?),
        };
        let frozen_at = (self.mode == Mode::Shared).then(|| self.address.addr());
        if frozen_at.is_none() || frozen_at != bound.frozen_at {
            bound.frozen_at = None;
            let descriptor =
                Descriptor { value: self.address, borrows: BorrowCount::new(), is_frozen: frozen_at.is_some() };
            // SAFETY: launches that share a turn want the same descriptor, so none is running with another.
            unsafe { bus.upload((&raw const descriptor).cast(), bound.memory.as_ptr(), size_of::<Descriptor>()) }?;
            bound.frozen_at = frozen_at;
        }
        Ok(())
    }
}

impl Drop for Used {
    fn drop(&mut self) {
        (self.record.host)().0.borrows.end(self.mode);
    }
}

fn find(site: &Site, key: Key) -> (&'static Record, Mode) {
    let all = RECORDS.read();
    let mut records = all.iter().copied().filter(|record| [record.key, record.write_key].contains(&key));
    match (records.next(), records.next()) {
        (Some(record), None) => (record, if key == record.key { Mode::Shared } else { Mode::Exclusive }),
        (Some(record), Some(_)) => {
            panic!("{site}: two statics `{}` have the same key, from {}; rename one", record.name, record.site)
        }
        (None, _) => panic!("{site}: the device code uses the static `{key}`, which the host's build lacks"),
    }
}

/// The descriptors on one device, by key.
#[derive(Default)]
pub(in crate::mapping) struct Descriptors(Mutex<BTreeMap<Key, Bound>>);

struct Bound {
    memory: Memory,
    /// The address in the descriptor, if that is frozen and so can serve again.
    frozen_at: Option<usize>,
}

impl Bound {
    fn new(bus: &Bus, record: &Record) -> Result<Self, Error> {
        let memory = bus.allocate(size_of::<Descriptor>(), align_of::<Descriptor>())?;
        for key in [record.key, record.write_key] {
            bus.device.bind_static(key, memory.as_ptr().expose_provenance() as u64);
        }
        Ok(Self { memory, frozen_at: None })
    }
}
