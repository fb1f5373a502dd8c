//! A panic on a device: the first thread to fail fills in the report, and each one that fails ends.
//!
//! The pass puts the `no_mangle` functions in the place of those of `core` with the same signature.

use std::fmt::{self, Write};
use std::mem::MaybeUninit;
use std::panic::Location;
use std::sync::atomic::{AtomicU32, Ordering};

use super::gpu;
use crate::control::{Cause, Control, Place, Report, Text};
use crate::site::Site;

type Word = MaybeUninit<u64>;

fn text(text: &str) -> Text {
    Text { address: text.as_ptr().addr() as u64, bytes: text.len() as u64 }
}

fn failed<'a>(control: *mut Control) -> &'a AtomicU32 {
    // SAFETY: the control block is valid throughout a launch, and this field is only ever used atomically.
    unsafe { AtomicU32::from_ptr(&raw mut (*control).failed) }
}

/// The report, for the first thread to ask. Any other ends here.
#[inline(always)]
fn claim<'a>(control: *mut Control, cause: Cause, location: Option<&Location<'_>>) -> &'a mut Report {
    if failed(control).swap(1, Ordering::Relaxed) != 0 {
        gpu::exit();
    }
    // SAFETY: the host zeroed the report, and only this thread has come this far.
    let report = unsafe { &mut *((*control).report as *mut Report) };
    report.cause = cause;
    if let Some(location) = location {
        (report.place.file, report.place.line, report.place.column) =
            (text(location.file()), location.line(), location.column());
    }
    report
}

/// Everything is passed in registers, so that a kernel needs no stack for its panics.
#[cold]
#[inline(never)]
fn fail(control: *mut Control, cause: Cause, location: Option<&Location<'_>>, a: u64, b: u64, c: u64) -> ! {
    let report = claim(control, cause, location);
    report.text = Text { address: a, bytes: b };
    report.numbers = [Word::new(a), Word::new(b), Word::new(c), Word::new(0)];
    gpu::exit()
}

#[inline(always)]
pub(super) fn fail_with(message: &'static str, location: Option<&Location<'_>>) -> ! {
    let Text { address, bytes } = text(message);
    fail(gpu::control(), Cause::Text, location, address, bytes, 0)
}

/// Has the host launch the kernel again, in the way that `cause` and its numbers ask for.
#[inline(always)]
pub(super) fn start_over(cause: Cause, a: u64, b: u64) -> ! {
    fail(gpu::control(), cause, None, a, b, 0)
}

/// Ends this thread if any other has failed, since what it waits for may then never come.
#[inline]
pub(super) fn leave_if_failed() {
    if failed(gpu::control()).load(Ordering::Relaxed) != 0 {
        gpu::exit();
    }
}

/// Hands the bytes of `fault` to the host. `outer` is a second directive that it is about.
#[inline(always)]
pub fn report<Fault: Copy>(
    site: &'static Site,
    outer: Option<&'static Site>,
    variable: &'static str,
    fault: Fault,
) -> ! {
    /// Two words are passed in registers, and more in memory.
    type Half = (Word, Word);

    #[cold]
    #[inline(never)]
    fn fail(control: *mut Control, site: &Site, outer: Option<&Site>, variable: &str, low: Half, high: Half) -> ! {
        let place =
            |site: &Site| Place { directive: text(site.directive), file: text(site.file), line: site.line, column: 0 };
        let report = claim(control, Cause::Fault, None);
        (report.place, report.text, report.numbers) = (place(site), text(variable), [low.0, low.1, high.0, high.1]);
        if let Some(outer) = outer {
            report.outer = place(outer);
        }
        gpu::exit()
    }
    const { assert!(size_of::<Fault>() <= size_of::<[Word; 4]>()) };
    let mut words = [Word::zeroed(); 4];
    // SAFETY: the words have room for it.
    unsafe { words.as_mut_ptr().cast::<Fault>().write(fault) };
    fail(gpu::control(), site, outer, variable, (words[0], words[1]), (words[2], words[3]))
}

#[unsafe(no_mangle)]
fn __omp_panic(info: &core::panic::PanicInfo<'_>) -> ! {
    match info.message().as_str() {
        Some(message) => fail_with(message, info.location()),
        None => fail_formatting(gpu::control(), info.location(), &info.message()),
    }
}

#[cold]
#[inline(never)]
fn fail_formatting(control: *mut Control, location: Option<&Location<'_>>, message: &impl fmt::Display) -> ! {
    /// Keeps the report valid after each piece, since the formatting may itself panic.
    struct Message<'a>(&'a mut Report, usize);
    impl Write for Message<'_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            for (slot, byte) in self.0.message.iter_mut().skip(self.1).zip(piece.bytes()) {
                *slot = byte;
                self.1 += 1;
            }
            self.0.numbers[0] = Word::new(self.1 as u64);
            Ok(())
        }
    }
    let _ = write!(Message(claim(control, Cause::Formatted, location), 0), "{message}");
    gpu::exit()
}

#[unsafe(no_mangle)]
fn __omp_panic_index(index: usize, length: usize, location: &Location<'_>) -> ! {
    fail(gpu::control(), Cause::Index, Some(location), index as u64, length as u64, 0)
}

#[unsafe(no_mangle)]
fn __omp_panic_range(start: usize, end: usize, length: usize, location: &Location<'_>) -> ! {
    fail(gpu::control(), Cause::Range, Some(location), start as u64, end as u64, length as u64)
}

#[unsafe(no_mangle)]
fn __omp_panic_misaligned(_required: usize, _address: usize, location: &Location<'_>) -> ! {
    fail_with("misaligned pointer dereference", Some(location))
}

/// The message of `expect` may lie on the stack, where the host cannot read it, so it is copied.
#[unsafe(no_mangle)]
fn __omp_panic_text(message: &str, location: &Location<'_>) -> ! {
    #[cold]
    #[inline(never)]
    fn fail(control: *mut Control, message: &str, location: &Location<'_>) -> ! {
        let report = claim(control, Cause::Formatted, Some(location));
        let copied = report.message.iter_mut().zip(message.bytes()).map(|(slot, byte)| *slot = byte);
        report.numbers[0] = Word::new(copied.count() as u64);
        gpu::exit()
    }
    fail(gpu::control(), message, location)
}

#[unsafe(no_mangle)]
fn __omp_abort() -> ! {
    fail_with("the region aborted", None)
}
