//! What can go wrong with a device.

use std::fmt;

/// Why a device could not do what was asked. The text is a clause that follows the directive's place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The machine has no device at all.
    NoDevice {
        /// Why no GPU was found.
        cause: String,
    },
    /// The device number is past the last device.
    BadNumber {
        /// The number asked for.
        number: usize,
        /// How many devices there are.
        count: usize,
    },
    /// The device's memory is used up.
    OutOfMemory {
        /// The size of the request that failed.
        bytes: usize,
    },
    /// The program has no code that this device can run.
    NoCode {
        /// Why not, and the fix.
        cause: String,
    },
    /// The program's device code does not match the region.
    BadEntry {
        /// What differs, and the fix.
        cause: String,
    },
    /// The driver refused a call.
    Driver {
        /// What was being done.
        action: &'static str,
        /// The driver's own words.
        message: String,
    },
    /// The region panicked. The message has the file and the line.
    Panic(String),
}

/// The result of a call to a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDevice { cause } => write!(f, "there is no device: {cause}"),
            Self::BadNumber { number, count } => {
                write!(f, "there is no device {number}: the devices are 0..{count}, and {count} is the host")
            }
            Self::OutOfMemory { bytes } => {
                write!(f, "the device is out of memory: {bytes} more bytes do not fit; map less data at a time")
            }
            Self::NoCode { cause } | Self::BadEntry { cause } | Self::Panic(cause) => f.write_str(cause),
            Self::Driver { action, message } => write!(f, "the driver failed to {action}: {message}"),
        }
    }
}

impl std::error::Error for Error {}
