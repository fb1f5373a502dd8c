//! Prints on the host what a kernel has printed.

use std::collections::HashMap;

use super::error::Result;
use super::pool::Buffer;
use super::queue::Queue;
use crate::control::Printed;
use crate::env;
use crate::site::Site;

/// Each `print!` comes out whole, and those of one thread in order.
pub(super) fn print(queue: &mut Queue, site: &Site, output: &Buffer) -> Result<()> {
    let claimed = queue.take_printed()?;
    // SAFETY: the kernel has ended, and the range lies in the buffer.
    let bytes = unsafe { queue.read(output.address(), claimed.min(output.bytes())) }?;
    let mut unfinished = HashMap::<u64, Vec<u8>>::new();
    let mut rest = &bytes[..];
    while let Some((head, body)) = rest.split_at_checked(size_of::<Printed>()) {
        // SAFETY: any bytes of this size are a `Printed`.
        let head = unsafe { head.as_ptr().cast::<Printed>().read_unaligned() };
        let padded = (head.bytes as usize).next_multiple_of(size_of::<Printed>());
        let Some((piece, next)) = body.split_at_checked(padded) else { break };
        rest = next;
        let text = unfinished.entry(head.thread).or_default();
        text.extend(&piece[..head.bytes as usize]);
        match (head.is_last != 0).then(|| std::mem::take(text)) {
            Some(text) if head.is_stderr != 0 => eprint!("{}", String::from_utf8_lossy(&text)),
            Some(text) => print!("{}", String::from_utf8_lossy(&text)),
            None => {}
        }
    }
    if claimed > output.bytes() {
        env::warn(format_args!("{site} printed more than {} MiB, and the rest is lost", output.bytes() >> 20));
    }
    Ok(())
}
