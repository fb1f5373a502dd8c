//! The device information routines.

use crate::team::context;
use crate::{device, env};

/// The number of processors that the process may use, within its affinity mask and its cgroup's quota.
///
/// ```
/// omp::set_num_threads(omp::num_procs().div_ceil(2));
/// ```
#[doc(alias("omp_get_num_procs", "get_num_procs"))]
#[must_use]
pub fn num_procs() -> usize {
    #[cfg(omp_device)]
    return crate::inside::gpu::threads() as usize;
    env::settings().num_procs
}

/// The number of GPUs and emulated devices. The host is not counted.
///
/// ```
/// if omp::num_devices() == 0 {
///     println!("target regions will run on the host");
/// }
/// ```
#[doc(alias("omp_get_num_devices", "get_num_devices"))]
#[must_use]
pub fn num_devices() -> usize {
    device::count()
}

/// The device number of the host, which comes after those of all other devices.
///
/// ```
/// assert_eq!(omp::initial_device(), omp::num_devices());
/// ```
#[doc(alias("omp_get_initial_device", "get_initial_device"))]
#[must_use]
pub fn initial_device() -> usize {
    num_devices()
}

/// Whether the calling code runs on the host.
///
/// ```
/// assert!(omp::is_initial_device());
/// ```
#[doc(alias = "omp_is_initial_device")]
#[inline]
#[must_use]
pub fn is_initial_device() -> bool {
    !cfg!(omp_device)
}

/// The number of the device that the calling code runs on.
///
/// ```
/// assert_eq!(omp::device_num(), omp::initial_device());
/// ```
#[doc(alias("omp_get_device_num", "get_device_num"))]
#[inline]
#[must_use]
pub fn device_num() -> usize {
    #[cfg(omp_device)]
    return device::device_number();
    initial_device()
}

/// The device of a `target` construct with no `device` clause.
///
/// ```
/// println!("kernels go to device {}", omp::default_device());
/// ```
#[doc(alias("omp_get_default_device", "get_default_device"))]
#[must_use]
pub fn default_device() -> usize {
    context::icvs().default_device as usize
}

/// Sets [`default_device`] for the calling thread and the teams that it starts, as `OMP_DEFAULT_DEVICE` does for all.
///
/// The number is checked by the first construct that uses it.
///
/// ```
/// omp::set_default_device(omp::initial_device());
/// assert_eq!(omp::default_device(), omp::num_devices());
/// ```
#[doc(alias = "omp_set_default_device")]
pub fn set_default_device(device: usize) {
    context::update_icvs(|icvs| icvs.default_device = u32::try_from(device).unwrap_or(u32::MAX));
}
