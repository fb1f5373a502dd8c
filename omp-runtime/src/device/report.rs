//! Words the report of a kernel that failed.

use super::error::Result;
use super::queue::Queue;
use crate::control::{Cause, Place, Report, Text};
use crate::fault::{self, Fault};
use crate::site::Site;

/// One of the numbers that the report's cause gives a meaning.
pub(super) fn number(report: &Report, index: usize) -> u64 {
    // SAFETY: the report started as zeros, and only a `Fault`, which is not read this way, writes padding.
    unsafe { report.numbers[index].assume_init() }
}

/// The message for the host's panic.
pub(super) fn message(queue: &mut Queue, region: &Site, report: &Report) -> Result<String> {
    let number = |index| number(report, index);
    let message = match report.cause {
        Cause::Fault => return describe_fault(queue, report),
        Cause::Formatted => String::from_utf8_lossy(&report.message[..number(0) as usize]).into_owned(),
        Cause::Index => format!("index out of bounds: the len is {} but the index is {}", number(1), number(0)),
        Cause::Range => match [number(0), number(1), number(2)] {
            [start, _, len] if start > len => {
                format!("range start index {start} out of range for slice of length {len}")
            }
            [start, end, len] if start > end && end <= len => {
                format!("slice index starts at {start} but ends at {end}")
            }
            [_, end, len] => format!("range end index {end} out of range for slice of length {len}"),
        },
        Cause::Text | Cause::None | Cause::Grant | Cause::Lean | Cause::Measured => fetch(queue, report.text)?,
    };
    let Place { file, line, column, .. } = report.place;
    let place = if line == 0 { String::new() } else { format!("at {}:{line}:{column}, ", fetch(queue, file)?) };
    Ok(format!("{message} ({place}on device {} in {region})", queue.device().number()))
}

fn describe_fault(queue: &mut Queue, report: &Report) -> Result<String> {
    let mut site = |place: Place| {
        // A `Site` holds text for ever. This is a few bytes for each panic.
        let (directive, file) = (fetch(queue, place.directive)?.leak(), fetch(queue, place.file)?.leak());
        Ok(Site { directive, file, line: place.line })
    };
    let fault = if report.outer.line == 0 {
        // SAFETY: the device wrote a `Fault` here, of the same layout, and not the one that holds a pointer.
        unsafe { report.numbers.as_ptr().cast::<Fault>().read() }
    } else {
        Fault::Enclosed(Box::leak(Box::new(site(report.outer)?)))
    };
    Ok(fault::describe(&site(report.place)?, &fetch(queue, report.text)?, fault))
}

fn fetch(queue: &mut Queue, text: Text) -> Result<String> {
    // SAFETY: a report points only to the kernel's constants.
    let bytes = unsafe { queue.read(text.address, text.bytes as usize) }?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
