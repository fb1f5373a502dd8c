//! The data environment of each device, and the choice of one for a directive.

use std::sync::{LazyLock, OnceLock};

use parking_lot::{Mutex, MutexGuard};

use super::bus::Bus;
use super::claims::Claims;
use super::requires;
use super::statics::{self, Descriptors};
use super::table::Table;
use crate::device::{self, Error};
use crate::site::Site;
use crate::trace;

#[derive(Default)]
struct Data {
    table: Mutex<Table>,
    claims: Claims,
    /// Set once the device has its copies of the `declare_target` statics.
    has_statics: OnceLock<Result<(), Error>>,
    descriptors: Descriptors,
}

static DATA: LazyLock<Vec<Data>> = LazyLock::new(|| device::all().iter().map(|_| Data::default()).collect());

/// One directive's hold on the data environment of a device.
#[derive(Clone, Copy)]
pub(super) struct Environment {
    pub bus: Bus,
    data: &'static Data,
}

impl Environment {
    /// That of the device with this number, or none for the host.
    pub fn of(number: usize, site: &'static Site) -> Result<Option<Self>, Error> {
        if number == device::count() {
            return Ok(None);
        }
        let (device, data) = (device::get(number)?, &DATA[number]);
        let environment = Self { bus: Bus { device, claims: &data.claims, site }, data };
        data.has_statics.get_or_init(|| statics::install(environment.bus, &mut environment.table())).clone()?;
        Ok(Some(environment))
    }

    /// Locks the table. No user code may run until it is unlocked.
    pub fn table(&self) -> MutexGuard<'static, Table> {
        self.data.table.lock()
    }

    pub fn descriptors(&self) -> &'static Descriptors {
        &self.data.descriptors
    }
}

/// Where a directive acts: on a device, or on the host.
#[derive(Clone, Copy)]
pub struct Destination {
    pub(super) site: &'static Site,
    pub(super) environment: Option<Environment>,
}

impl Destination {
    /// Applies the `if` and `device` clauses, the default device and `OMP_TARGET_OFFLOAD`.
    ///
    /// # Panics
    /// If there are devices but none has that number, or the directive must be offloaded and cannot be.
    pub fn select(site: &'static Site, condition: bool, number: Option<usize>) -> Self {
        let environment =
            condition.then(|| match usable(site, number.unwrap_or_else(crate::routines::default_device)) {
                Ok(environment) => environment,
                Err(cause @ (Error::NoDevice { .. } | Error::NoCode { .. })) => {
                    device::note_fallback(site, &cause);
                    None
                }
                Err(error) => panic!("{site}: {error}"),
            });
        Self { site, environment: environment.flatten() }
    }

    /// As [`Self::select`], for a directive that launches no kernel and so is counted here.
    pub fn select_for_data(site: &'static Site, condition: bool, number: Option<usize>) -> Self {
        let destination = Self::select(site, condition, number);
        trace::count_call(site);
        destination
    }

    /// The device number, which for the host is the number of devices.
    pub(super) fn number(&self) -> usize {
        self.environment.map_or_else(device::count, |environment| environment.bus.device.number())
    }
}

/// Data directives make the same test as kernels, so that the two never part.
fn usable(site: &'static Site, number: usize) -> Result<Option<Environment>, Error> {
    // With no device at all, number 0 is the host's only by default, and that is a fallback.
    device::get(0)?;
    let Some(environment) = Environment::of(number, site)? else { return Ok(None) };
    environment.bus.device.check_code()?;
    requires::check(environment.bus.device)?;
    Ok(Some(environment))
}
