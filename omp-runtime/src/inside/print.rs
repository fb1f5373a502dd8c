//! `print!` on a device: the text goes in pieces to a buffer, which the host prints when the kernel ends.

use std::fmt::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use super::gpu;
use crate::control::{OUTPUT_BYTES, Printed};

const HEAD: usize = size_of::<Printed>();

struct Piece {
    text: [u8; 7 * HEAD],
    bytes: usize,
    is_stderr: bool,
}

impl Piece {
    fn send(&mut self, is_last: bool) {
        let bytes = std::mem::take(&mut self.bytes);
        let size = HEAD + bytes.next_multiple_of(HEAD);
        let (control, thread) = (gpu::control(), gpu::grid_thread());
        let head = Printed { thread, bytes: bytes as u32, is_stderr: self.is_stderr.into(), is_last: is_last.into() };
        // SAFETY: the launch has an output buffer, and the addition gives this thread its own aligned part of it.
        unsafe {
            let start =
                AtomicU64::from_ptr(&raw mut (*control).printed).fetch_add(size as u64, Ordering::Relaxed) as usize;
            let place = ((*control).output as *mut u8).wrapping_add(start);
            if start + HEAD <= OUTPUT_BYTES {
                place.cast::<Printed>().write(head);
            }
            if start + size <= OUTPUT_BYTES {
                place.add(HEAD).copy_from_nonoverlapping(self.text.as_ptr(), size - HEAD);
            }
        }
    }
}

impl Write for Piece {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            if self.bytes >= self.text.len() {
                self.send(false);
            }
            self.text[self.bytes] = byte;
            self.bytes += 1;
        }
        Ok(())
    }
}

#[inline(never)]
fn print(arguments: fmt::Arguments<'_>, is_stderr: bool) {
    gpu::note_output();
    let mut piece = Piece { text: [0; _], bytes: 0, is_stderr };
    let _ = piece.write_fmt(arguments);
    piece.send(true);
}

#[unsafe(no_mangle)]
fn __omp_print(arguments: fmt::Arguments<'_>) {
    print(arguments, false);
}

#[unsafe(no_mangle)]
fn __omp_eprint(arguments: fmt::Arguments<'_>) {
    print(arguments, true);
}
