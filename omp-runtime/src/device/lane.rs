//! What a device keeps of a queue between its uses.

use std::ptr::NonNull;

use super::backend::Stream;
use super::pool::Buffer;
use crate::control::{Control, Report};

/// A stream, and what its launches keep from one to the next.
pub(super) struct Lane {
    pub(super) stream: Box<dyn Stream>,
    pub(super) station: Option<Station>,
    /// What the device's control block holds, if that is known.
    pub(super) control: Option<Control>,
}

impl Lane {
    pub(super) fn new(stream: Box<dyn Stream>) -> Box<Self> {
        Box::new(Self { stream, station: None, control: None })
    }
}

pub(super) struct Station {
    /// The control block, and then the scratch area.
    pub(super) memory: Buffer,
    pub(super) report: NonNull<Report>,
    pub(super) report_address: u64,
}

// SAFETY: the report is this station's alone.
unsafe impl Send for Station {}
