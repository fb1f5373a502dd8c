//! `target`: the part that knows the types of a region, and so is compiled once for each.

use std::mem::MaybeUninit;

use super::environment::{Destination, Environment};
use super::launch::{AnyKernel, Keys, Value, header_changed, launch};
use super::map::Mapped;
use super::parameter::{Items, List, Word, Words};
use crate::device::{self, Device, Error, Kernel, Launch, Queue, Shape};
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
    Body: Fn(I::Borrow) -> R + Copy,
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
    // The nested build is never run, and needs only the kernel.
    if const { !cfg!(omp_device) } {
        items.check_owners(destination);
        if destination.environment.is_none() {
            let _span = trace::span(Kind::Kernel, destination.site);
            // SAFETY: the owners have been checked.
            let borrows = unsafe { items.into_borrows() };
            return device::run_on_host(shape, || body(borrows));
        }
    }
    let environment = destination.environment.expect("the region runs on a device");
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
    Body: Fn(I::Borrow) -> R + Copy,
{
    let kernel = Kernel::new(environment.bus.site, key, move |mut parameter: Words<N>| {
        // SAFETY: `launch` has packed the items, and the last word points to room for an `R` if that has a size.
        unsafe {
            let mut frame = MaybeUninit::uninit();
            let value = body(I::open(parameter.0.as_mut_ptr().cast(), frame.as_mut_ptr()));
            assert!(I::is_intact(frame.as_ptr()), header_changed!());
            if size_of::<R>() == 0 {
                std::mem::forget(value);
            } else {
                parameter.0[N - 1].assume_init().cast::<R>().write(value);
            }
        }
    });
    if const { cfg!(omp_device) } {
        unreachable!("the nested build is never run");
    }
    let (mut list, mut parameter) = (List::new(), Words::<N>([MaybeUninit::zeroed(); N]));
    let mut value = MaybeUninit::<R>::uninit();
    let room = Value { host: value.as_mut_ptr().cast(), bytes: size_of::<R>(), align: align_of::<R>() };
    items.erase(&mut list);
    // SAFETY: the items stay borrowed, and the parameter has room for each slot. The kernel is the one that opens it,
    // and `launch` returns only once that has filled in the value.
    unsafe {
        launch(environment, &Region { kernel, shape }, &list, &mut parameter.0, room);
        value.assume_init()
    }
}

struct Region<K, B, const N: usize> {
    kernel: Kernel<K, B, Words<N>>,
    shape: Shape,
}

impl<K: Fn() -> device::Key, B, const N: usize> AnyKernel for Region<K, B, N> {
    fn load(&self, device: &'static Device, statics: &mut Keys) -> Result<(), Error> {
        self.kernel.check(device)?;
        statics.extend(self.kernel.statics());
        Ok(())
    }

    unsafe fn run(&self, queue: &mut Queue, parameter: &[Word]) -> Result<(), Error> {
        let parameter = Words(parameter.try_into().expect("the parameter keeps its length"));
        // SAFETY: the caller's promise.
        unsafe { self.kernel.launch(queue, self.shape, parameter) }
    }
}
