//! `requires`: what the whole program asks of a device.

use std::sync::OnceLock;

use crate::device::{Device, Error};
use crate::site::Site;

/// A `requires!(unified_shared_memory)`. Every device meets the other requirements.
static UNIFIED: OnceLock<&'static Site> = OnceLock::new();

/// Records the requirement at `site`, before `main`.
pub fn require_unified_memory(site: &'static Site) {
    UNIFIED.get_or_init(|| site);
}

/// Whether kernels use host memory in place, unless a map says `close`.
pub(super) fn is_unified() -> bool {
    UNIFIED.get().is_some()
}

/// Whether the device meets the program's requirements.
pub(super) fn check(device: &Device) -> Result<(), Error> {
    match UNIFIED.get() {
        Some(site) if !device.shares_host_memory() => Err(Error::NoCode {
            cause: format!("{site} asks for `unified_shared_memory`, and {} cannot use host memory", device.name()),
        }),
        _ => Ok(()),
    }
}
