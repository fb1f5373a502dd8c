//! `target`: maps the list items, launches the kernel, and copies back.

use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::bus::Bus;
use super::environment::{Destination, Environment};
use super::error::Problem;
use super::map::Mapped;
use super::parameter::{Described, Items, Slot, Words};
use super::placed::Placed;
use super::statics::Used;
use crate::device::{self, Error, Kernel, Launch, Queue, Shape};
use crate::site::Site;
use crate::trace::{self, Kind};

/// The number of words in the parameter of most kernels.
const FEW: usize = 32;
/// The number in that of the rest, which is near CUDA's limit.
const MANY: usize = 496;

/// Whether a parameter of `N` words holds the items and, in its last word, the address of the region's value.
const fn fits<I: Items, const N: usize>() -> bool {
    I::BYTES + size_of::<usize>() <= size_of::<Words<N>>()
}

/// Runs a region, and gives its value. `body` captures nothing, and is called with the items' borrows.
#[inline]
pub fn target<I, Key, Body, R, Route>(
    destination: Destination,
    shape: Shape,
    key: Key,
    mut items: I,
    _route_of_value: Route,
    body: Body,
) -> R
where
    I: Items,
    Key: Fn() -> device::Key + Copy,
    Body: Fn(I::Borrows) -> R + Copy,
    R: Mapped<Route>,
    Route: Copy,
{
    const {
        assert!(
            size_of::<Body>() == 0,
            "a macro in this target region uses an outer variable that the directive cannot see; pass the variable to \
             the macro as an argument"
        );
        assert!(R::SHAPE.is_flat(), "the value of a target region cannot hold a `Vec` or a reference");
        assert!(fits::<I, MANY>(), "this target region uses too many variables; gather some in an array or a struct");
    }
    items.check_owners(destination);
    let Some(environment) = destination.environment else {
        let _span = trace::span(Kind::Kernel, destination.site);
        // SAFETY: the owners have been checked.
        let borrows = unsafe { items.into_borrows() };
        return device::run_on_host(shape, || body(borrows));
    };
    // Only one branch is instantiated, so the region has one kernel.
    if const { fits::<I, FEW>() } {
        offload::<FEW, _, _, _, _>(environment, shape, key, &mut items, body)
    } else {
        offload::<MANY, _, _, _, _>(environment, shape, key, &mut items, body)
    }
}

fn offload<const N: usize, I: Items, Key, Body, R>(
    environment: Environment,
    shape: Shape,
    key: Key,
    items: &mut I,
    body: Body,
) -> R
where
    Key: Fn() -> device::Key + Copy,
    Body: Fn(I::Borrows) -> R + Copy,
{
    let site = environment.bus.site;
    let kernel = Kernel::new(site, key, move |mut parameter: Words<N>| {
        // SAFETY: `run` has packed the items, and the last word points to room for an `R` if that has a size.
        unsafe {
            let mut frame = MaybeUninit::uninit();
            let value = body(I::open(parameter.0.as_mut_ptr().cast(), frame.as_mut_ptr()));
            assert!(
                I::is_intact(frame.as_ptr()),
                "a target region resized, swapped or replaced a `Vec` or slice from outside it, but a length or \
                 pointer never comes back; do that on the host, or to slices that the region borrows for itself"
            );
            if size_of::<R>() == 0 {
                std::mem::forget(value);
            } else {
                parameter.0[N - 1].assume_init().cast::<R>().write(value);
            }
        }
    });
    kernel.check(environment.bus.device).unwrap_or_else(|error| Failure::Region(error).raise(site));
    let mut statics = Used::borrow_all(site, kernel.statics());
    let mut parameter = Words([MaybeUninit::zeroed(); N]);
    let mut value = MaybeUninit::<R>::uninit();
    // SAFETY: `described` ends before the items do. The parameter has room for each slot, the kernel is the one that
    // opens it, and `run` succeeds only once it has filled in the value.
    unsafe {
        let mut described = items.describe();
        let mut list = List::new();
        described.list(&mut list);
        let mut launch = |queue: &mut Queue, words: &[MaybeUninit<*mut u8>]| {
            kernel.launch(queue, shape, Words(words.try_into().expect("the parameter keeps its length")))
        };
        let room = Value { host: value.as_mut_ptr().cast(), bytes: size_of::<R>(), align: align_of::<R>() };
        run(environment, &mut list, &mut statics, &mut parameter.0, room, &mut launch)
            .unwrap_or_else(|failure| failure.raise(site));
        value.assume_init()
    }
}

type List<'a> = SmallVec<[(&'a mut Placed, Slot); 32]>;

type Launcher<'a> = dyn FnMut(&mut Queue, &[MaybeUninit<*mut u8>]) -> Result<(), Error> + 'a;

/// Room on the host for the region's value.
#[derive(Clone, Copy)]
struct Value {
    host: *mut u8,
    bytes: usize,
    align: usize,
}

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
    fn raise(self, site: &Site) -> ! {
        match self {
            Self::Item(name, problem) => problem.raise(site, name),
            Self::Region(Error::Panic(message)) => panic!("{message}"),
            Self::Region(error) => panic!("{site}: {error}"),
        }
    }
}

/// The part of a launch that is the same for every region. Nothing is copied back unless all has gone well.
///
/// # Safety
/// `parameter` must have aligned room for every slot and one more word, and `launch` must run a kernel that expects it
/// so and uses only these statics.
unsafe fn run(
    environment: Environment,
    list: &mut List<'_>,
    statics: &mut [Used],
    parameter: &mut [MaybeUninit<*mut u8>],
    value: Value,
    launch: &mut Launcher<'_>,
) -> Result<(), Failure> {
    let bus = &environment.bus;
    let value_memory = (value.bytes > 0).then(|| bus.allocate(value.bytes, value.align)).transpose()?;
    if let (Some(memory), Some(last)) = (&value_memory, parameter.last_mut()) {
        last.write(memory.as_ptr());
    }

    let mut table = environment.table();
    let base = parameter.as_mut_ptr().cast::<u8>();
    let arguments = list.iter_mut().map(|(item, slot)| (&mut **item, base.wrapping_add(slot.offset), slot.by_value));
    let addresses = statics.iter_mut().map(|used| (&mut used.item, (&raw mut used.address).cast(), false));
    for (item, room, by_value) in arguments.chain(addresses) {
        // SAFETY: the caller's promise.
        unsafe { item.place(bus, &mut table, room, by_value) }
            .map_err(|problem| Failure::Item(item.label.name, problem))?;
    }
    let items = list.iter().map(|(item, _)| &**item).chain(statics.iter().map(|used| &used.item));
    let for_each_item = |step: fn(&Placed, &Bus) -> Result<(), Problem>| {
        items.clone().try_for_each(|item| step(item, bus).map_err(|problem| Failure::Item(item.label.name, problem)))
    };
    let claim = bus.claims.read(items.clone().flat_map(Placed::shared_ranges));
    drop(table);

    for_each_item(Placed::fill)?;
    statics.iter().try_for_each(|used| used.bind(environment))?;
    let outcome = bus.device.queue().and_then(|mut queue| {
        let _span = trace::span(Kind::Kernel, bus.site);
        launch(&mut queue, parameter)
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
