//! The devices of this machine.

use std::sync::{LazyLock, Mutex, PoisonError};

use super::backend::Found;
use super::emulated;
use super::error::{Error, Result};
use super::handle::Device;
use crate::env::{self, TargetOffload};
use crate::site::Site;

struct List {
    devices: Vec<Device>,
    /// Why there is no GPU, if there is none.
    cause: String,
}

static LIST: LazyLock<List> = LazyLock::new(|| {
    let none = |cause: &str| List { devices: Vec::new(), cause: cause.to_owned() };
    let settings = env::settings();
    if cfg!(feature = "simd-only") {
        return none("the feature `simd-only` is on");
    }
    if settings.target_offload == TargetOffload::Disabled {
        return none("OMP_TARGET_OFFLOAD is `disabled`");
    }
    let (gpus, cause) = match gpus() {
        Ok(gpus) => (gpus, String::new()),
        Err(cause) => (Vec::new(), format!("{cause}, and OMP_EMULATED_DEVICES is 0")),
    };
    let found = gpus.into_iter().chain((0..settings.emulated_devices).map(|_| emulated::device()));
    List { devices: found.enumerate().map(|(number, found)| Device::new(number, found)).collect(), cause }
});

fn gpus() -> Result<Vec<Found>, String> {
    #[cfg(all(feature = "cuda", not(omp_device)))]
    return super::cuda::devices();
    #[cfg(not(all(feature = "cuda", not(omp_device))))]
    Err("the feature `cuda` of omp is off".to_owned())
}

/// The GPUs, and then the emulated devices.
pub fn all() -> &'static [Device] {
    // Reading the settings may list the devices, so it must not happen while the list is being built.
    env::settings();
    &LIST.devices
}

/// The number of devices, which is also the host's device number.
pub fn count() -> usize {
    all().len()
}

/// The device with this number.
pub fn get(number: usize) -> Result<&'static Device> {
    all().get(number).ok_or_else(|| match count() {
        0 => Error::NoDevice { cause: LIST.cause.clone() },
        count => Error::BadNumber { number, count },
    })
}

/// Records that the directive at `site` runs on the host because of `cause`.
///
/// # Panics
/// If `OMP_TARGET_OFFLOAD` is `mandatory`.
pub fn note_fallback(site: &'static Site, cause: &Error) {
    static TOLD: Mutex<Vec<&'static Site>> = Mutex::new(Vec::new());
    let settings = env::settings();
    assert!(
        settings.target_offload != TargetOffload::Mandatory,
        "{site} cannot run on a device, and OMP_TARGET_OFFLOAD is `mandatory`: {cause}"
    );
    if settings.display_env == env::DisplayEnv::Verbose {
        let mut told = TOLD.lock().unwrap_or_else(PoisonError::into_inner);
        if !told.iter().any(|other| std::ptr::eq(*other, site)) {
            told.push(site);
            env::warn(format_args!("{site} runs on the host: {cause}"));
        }
    }
}

/// Appends a line for each device and each kernel, for `OMP_DISPLAY_ENV=verbose`.
pub fn describe(text: &mut String) {
    if let Err(error) = get(0) {
        *text += &format!("  {error}\n");
    }
    for device in all() {
        *text += &format!("  device {}: {}\n", device.number(), device.name());
    }
    super::image::describe(text);
}
