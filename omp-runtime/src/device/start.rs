//! How the pass finds a kernel, and how its threads start.

use super::image::{Identity, Key};
use crate::inside::gpu;
use crate::team;

type Body = unsafe extern "C" fn(arguments: *const u8);

unsafe extern "C" {
    /// Never defined: the pass reads the arguments of each call.
    fn __omp_kernel(
        region: *const u8,
        region_length: usize,
        instance: *const u8,
        instance_length: usize,
        id: u64,
        argument_size: usize,
        argument_alignment: usize,
        body: Body,
    );
}

/// Leaves the marker of a kernel in the bitcode. The pass finds this function and `body` by their paths.
#[inline(never)]
pub(super) fn mark<K, B: Fn(A), A>(identity: impl Fn(&K) -> Identity) {
    unsafe extern "C" fn body<B: Fn(A), A>(arguments: *const u8) {
        // SAFETY: the closure has no size, and the launch passes an `A`.
        unsafe { conjure::<B>()(arguments.cast::<A>().read()) }
    }
    // SAFETY: the closure has no size. The nested build never runs.
    unsafe {
        let Identity { region, instance, id, argument_size, argument_alignment } = identity(conjure());
        let (size, alignment) = (argument_size, argument_alignment);
        __omp_kernel(
            region.as_ptr(),
            region.len(),
            instance.as_ptr(),
            instance.len(),
            id,
            size,
            alignment,
            body::<B, A>,
        );
    }
}

/// # Safety
/// `T` has no size, and the program has a value of it.
#[inline(always)]
unsafe fn conjure<'a, T>() -> &'a T {
    // SAFETY: any aligned pointer points to a value of no size.
    unsafe { &*std::ptr::dangling() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __omp_run(body: Body, arguments: *const u8) {
    let member = team::device::initial_member();
    gpu::set_member((&raw const member).cast());
    // SAFETY: the launch's promise.
    unsafe { body(arguments) }
}

/// The address that the host gave to [`Device::bind_static`](crate::device::Device::bind_static) for a constant key.
#[inline(always)]
pub fn static_address(key: impl Fn() -> Key) -> *mut u8 {
    let key = key();
    // SAFETY: the host fills in the slot before the launch.
    unsafe { gpu::slot(gpu::slot_of_static(key.as_ptr(), key.len())).cast::<*mut u8>().read() }
}

/// The number of the device that this is.
#[inline(always)]
pub fn device_number() -> usize {
    // SAFETY: the control block is valid throughout a launch.
    unsafe { (*gpu::control()).device as usize }
}
