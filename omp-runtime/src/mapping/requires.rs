//! `requires`: what the program's image asks of a device.

use std::sync::LazyLock;

use crate::device::{self, Device, Error};

/// Whether kernels use host memory in place, unless a map says `close`.
pub(super) fn is_unified() -> bool {
    static IS_UNIFIED: LazyLock<bool> =
        LazyLock::new(|| device::requirements().any(|it| it == "unified_shared_memory"));
    *IS_UNIFIED
}

/// Whether the device meets the requirements. CUDA has had one address space since before sm_70, and no allocator needs
/// `uses_allocators`, so only one can fail.
pub(super) fn check(device: &Device) -> Result<(), Error> {
    if is_unified() && !device.shares_host_memory() {
        let cause =
            format!("the program requires `unified_shared_memory`, and {} cannot use host memory", device.name());
        return Err(Error::NoCode { cause });
    }
    Ok(())
}
