//! The part of `target` that is the same for every region: it maps the items, runs the kernel, and copies back.

use smallvec::SmallVec;

use super::bus::Bus;
use super::environment::Environment;
use super::error::Problem;
use super::parameter::{List, Word};
use super::placed::Placed;
use super::statics::Used;
use crate::device::{self, Device, Error, Queue};
use crate::site::Site;
use crate::trace::{self, Kind};

/// A kernel with its types erased.
pub(super) trait AnyKernel {
    /// Loads the code, and gives the keys of the statics that it uses.
    fn load(&self, device: &'static Device, statics: &mut Keys) -> Result<(), Error>;

    /// # Safety
    /// As for [`device::Launch::launch`].
    unsafe fn run(&self, queue: &mut Queue, parameter: &[Word]) -> Result<(), Error>;
}

pub(super) type Keys = SmallVec<[device::Key; 4]>;

/// Room on the host for the region's value.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub host: *mut u8,
    pub bytes: usize,
    pub align: usize,
}

/// The message with which a kernel reports a [`Problem::HeaderChanged`] in its parameter, whose names it does not know.
macro_rules! header_changed {
    () => {
        "a header has changed"
    };
}
pub(super) use header_changed;

enum Failure {
    Item(&'static str, Problem),
    Region(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Region(error)
    }
}

impl Failure {
    #[cold]
    fn raise(self, site: &Site, list: &List) -> ! {
        match self {
            Self::Item(name, problem) => problem.raise(site, name),
            Self::Region(Error::Panic(message)) if message.starts_with(header_changed!()) => {
                let suspects: Vec<_> = list
                    .iter()
                    .filter(|(item, _)| item.exclusive && !item.shape.flat)
                    .map(|(item, _)| item.label.name)
                    .collect();
                Problem::HeaderChanged.raise(site, &suspects.join("` or `"))
            }
            Self::Region(Error::Panic(message)) => panic!("{message}"),
            Self::Region(error) => panic!("{site}: {error}"),
        }
    }
}

/// Runs a region on a device. Nothing is copied back unless all has gone well.
///
/// # Safety
/// The items must stay borrowed. `parameter` must have aligned room for every slot and one more word, and the kernel must
/// expect it so.
pub(super) unsafe fn launch(
    environment: Environment,
    kernel: &dyn AnyKernel,
    list: &List,
    parameter: &mut [Word],
    value: Value,
) {
    // SAFETY: the caller's promise.
    unsafe { try_launch(environment, kernel, list, parameter, value) }
        .unwrap_or_else(|failure| failure.raise(environment.bus.site, list));
}

/// # Safety
/// As for [`launch`].
unsafe fn try_launch(
    environment: Environment,
    kernel: &dyn AnyKernel,
    list: &List,
    parameter: &mut [Word],
    value: Value,
) -> Result<(), Failure> {
    let (bus, mut keys) = (&environment.bus, Keys::new());
    kernel.load(bus.device, &mut keys)?;
    let mut statics = Used::borrow_all(bus.site, keys.into_iter());
    let mut placed = SmallVec::<[Placed; 16]>::new();
    // SAFETY: the caller's promise.
    placed.extend(list.iter().map(|(item, _)| Placed::new(item.label, item.has_owner, unsafe { item.tree() })));
    let value_memory = (value.bytes > 0).then(|| bus.allocate(value.bytes, value.align)).transpose()?;
    if let (Some(memory), Some(last)) = (&value_memory, parameter.last_mut()) {
        last.write(memory.as_ptr());
    }

    let mut table = environment.table();
    let base = parameter.as_mut_ptr().cast::<u8>();
    let arguments =
        placed.iter_mut().zip(list).map(|(item, (_, slot))| (item, base.wrapping_add(slot.offset), slot.by_value));
    let addresses = statics.iter_mut().map(|used| (&mut used.item, (&raw mut used.address).cast(), false));
    for (item, room, by_value) in arguments.chain(addresses) {
        // SAFETY: the caller's promise.
        unsafe { item.place(bus, &mut table, room, by_value) }
            .map_err(|problem| Failure::Item(item.label.name, problem))?;
    }
    let items = placed.iter().chain(statics.iter().map(|used| &used.item));
    let for_each_item = |step: fn(&Placed, &Bus) -> Result<(), Problem>| {
        items.clone().try_for_each(|item| step(item, bus).map_err(|problem| Failure::Item(item.label.name, problem)))
    };
    let claim = bus.claims.read(items.clone().flat_map(Placed::shared_ranges));
    drop(table);

    for_each_item(Placed::fill)?;
    statics.iter().try_for_each(|used| used.bind(bus, environment.descriptors()))?;
    let outcome = bus.device.queue().and_then(|mut queue| {
        let _span = trace::span(Kind::Kernel, bus.site);
        // SAFETY: every item and static is on the device, and stays there until this returns.
        unsafe { kernel.run(&mut queue, parameter) }
    });
    drop(claim);
    items.clone().for_each(Placed::mark_written);
    outcome?;

    for_each_item(Placed::check)?;
    for_each_item(Placed::finish)?;
    if let Some(memory) = value_memory {
        // SAFETY: the kernel ran to its end, so it has written the value.
        unsafe { bus.download(memory.as_ptr(), value.host, value.bytes) }?;
    }
    Ok(())
}
