//! `requires`: what the whole program asks of a device.

use std::sync::LazyLock;

use crate::device::{Device, Error};
use crate::site::Site;

/// A `requires!(unified_shared_memory)`. Every device meets the other requirements.
pub struct UnifiedSharedMemory(pub Site);

inventory::collect!(UnifiedSharedMemory);

static REQUIRED: LazyLock<Option<&'static Site>> =
    LazyLock::new(|| inventory::iter::<UnifiedSharedMemory>.into_iter().next().map(|required| &required.0));

/// Whether kernels use host memory in place, unless a map says `close`.
pub(super) fn is_unified() -> bool {
    REQUIRED.is_some()
}

/// Whether the device meets the program's requirements.
pub(super) fn check(device: &Device) -> Result<(), Error> {
    match *REQUIRED {
        Some(site) if !device.shares_host_memory() => Err(Error::NoCode {
            cause: format!("{site} asks for `unified_shared_memory`, and {} cannot use host memory", device.name()),
        }),
        _ => Ok(()),
    }
}
