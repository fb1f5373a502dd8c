//! A target region as the program sees it: two closures, whose types identify the kernel.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::error::Result;
use super::handle::Device;
use super::image::{self, Identity, Key};
use super::launch::{self, Shape};
use super::queue::Queue;
use crate::site::Site;

/// The [`Key`] of a region. `mode` is `"combined"` for a loop that all threads share, `"distributed"` for one that the teams
/// share, and else `"serial"`.
#[macro_export]
#[doc(hidden)]
macro_rules! region_key {
    ($package:expr, $file:expr, $line:expr, $count:expr, $mode:literal) => {
        ::core::concat!("omp target\x1f", $package, "\x1f", $file, "\x1f", $line, "\x1f", $count, "\x1f", $mode)
    };
}

/// A region that takes the arguments `A`.
pub struct Kernel<K, B, A> {
    site: &'static Site,
    key: K,
    body: PhantomData<fn(B, A)>,
}

/// What can be done with a [`Kernel`], whatever its closures.
pub trait Launch<A> {
    /// Whether `device` can run the kernel. It loads the code.
    fn check(&self, device: &'static Device) -> Result<()>;

    /// The keys of the statics that the kernel uses, each of which needs [`Device::bind_static`].
    fn statics(&self) -> impl Iterator<Item = Key>;

    /// Runs the kernel after the queue's other work, waits for it, and prints its output.
    ///
    /// # Safety
    /// The body is sound on the queue's device with these arguments.
    unsafe fn launch(&self, queue: &mut Queue, shape: Shape, arguments: A) -> Result<()>;
}

impl<K: Fn() -> Key, B: Fn(A) + Copy, A: Copy> Kernel<K, B, A> {
    /// Neither closure may capture anything. That of the key must be written in the region's own function, since its
    /// type carries that function's generic arguments.
    #[inline]
    pub fn new(site: &'static Site, key: K, _body: B) -> Self {
        const {
            assert!(size_of::<K>() == 0 && size_of::<B>() == 0, "a kernel's closures capture nothing");
            assert!(size_of::<A>() <= 4000, "a kernel's arguments must fit CUDA's 4 KB of parameters");
        }
        #[cfg(omp_device)]
        super::start::mark::<K, B, A>(identity::<K, A>);
        Self { site, key, body: PhantomData }
    }
}

#[inline(always)]
fn identity<K: Fn() -> Key, A>(key: &K) -> Identity {
    /// Takes the bits of a `TypeId`, in a way that folds to a constant.
    struct Bits(u64);
    impl Hasher for Bits {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |bits, &byte| bits.rotate_left(8) ^ u64::from(byte));
        }

        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut bits = Bits(0);
    typeid::of::<K>().hash(&mut bits);
    Identity {
        region: key(),
        instance: std::any::type_name::<K>(),
        id: bits.finish(),
        argument_size: size_of::<A>(),
        argument_alignment: align_of::<A>(),
    }
}

impl<K: Fn() -> Key, B, A> Launch<A> for Kernel<K, B, A> {
    fn check(&self, device: &'static Device) -> Result<()> {
        device.load(&identity::<K, A>(&self.key), false).map(drop)
    }

    fn statics(&self) -> impl Iterator<Item = Key> {
        statics_of(&identity::<K, A>(&self.key))
    }

    unsafe fn launch(&self, queue: &mut Queue, shape: Shape, arguments: A) -> Result<()> {
        /// The kernel's parameter has at least one byte.
        #[repr(C)]
        struct Padded<A>(A, u8);
        let arguments = Padded(arguments, 0);
        // SAFETY: the table says that the code takes arguments of this layout, and the caller vouches for the rest.
        unsafe { launch::run(queue, self.site, &identity::<K, A>(&self.key), shape, (&raw const arguments).cast()) }
    }
}

fn statics_of(identity: &Identity) -> impl Iterator<Item = Key> + use<> {
    let found = image::get().and_then(|image| image.find(identity));
    found.into_iter().flat_map(|(_, entry)| launch::statics(entry.full())).map(|(_, key)| key)
}
