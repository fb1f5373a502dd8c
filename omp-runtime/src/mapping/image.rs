//! Host memory that holds a value as the device has it.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;

/// An aligned buffer, whose bytes may be uninitialised.
pub(super) struct Image {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: an image owns its bytes, and no pointer in them is ever followed on the host.
unsafe impl Send for Image {}

impl Image {
    /// A buffer for a run of `bytes` bytes, more than none, that exists on the host with this alignment.
    pub fn new(bytes: usize, align: usize) -> Self {
        let layout = Layout::from_size_align(bytes.max(1), align).expect("the host holds a value of this layout");
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) });
        Self { start: start.unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout }
    }

    pub fn as_ptr(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: `new` allocated this with the same layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

/// Copies the bytes in `range` from one copy of a run to another.
///
/// # Safety
/// Both must be valid for that range, and distinct.
pub(super) unsafe fn copy_range(source: *const u8, destination: *mut u8, range: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { source.add(range.start).copy_to_nonoverlapping(destination.add(range.start), range.len()) };
}
