//! The data environment of a device.
