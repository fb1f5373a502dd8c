//! A heap for the runtime's own tables and private copies. The pass sends Rust's allocator here.
//!
//! Blocks are powers of two. A freed one joins a lock-free list, whose head holds a block's offset in its low
//! half, and in its high half a count that tells a head which has come back from one that never left.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{gpu, panic};
use crate::control::{ALIGNMENT, HEAP_BYTES};

const SMALLEST: usize = 32;
const LINK: u64 = u32::MAX as u64;

#[inline(always)]
fn start() -> *mut u8 {
    // SAFETY: the control block is valid throughout a launch.
    unsafe { (*gpu::control()).heap as *mut u8 }
}

#[inline(always)]
fn capacity() -> usize {
    // SAFETY: as above.
    unsafe { (*gpu::control()).heap_bytes as usize }
}

#[inline(always)]
fn top() -> &'static AtomicU64 {
    // SAFETY: as above, and the field is only ever used atomically.
    unsafe { AtomicU64::from_ptr(&raw mut (*gpu::control()).heap_used) }
}

/// The size of the blocks that serve a request, and the list of the free ones.
#[inline(always)]
fn class(bytes: usize) -> (usize, &'static AtomicU64) {
    let size = bytes.clamp(SMALLEST, HEAP_BYTES).next_power_of_two();
    // SAFETY: as above, and there is a list for each power of two up to the heap's size.
    (size, unsafe { AtomicU64::from_ptr(&raw mut (*gpu::control()).heap_free[size.ilog2() as usize]) })
}

/// The word before a block, which links a free one to the next.
#[inline(always)]
fn link(block: *mut u8) -> &'static AtomicU64 {
    // SAFETY: every block of the heap has this word, and it is only ever used atomically.
    unsafe { AtomicU64::from_ptr(block.cast::<u64>().sub(1)) }
}

/// How many bytes have been handed out.
pub fn used() -> u64 {
    top().load(Relaxed)
}

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __omp_alloc(bytes: usize, alignment: usize) -> *mut u8 {
    let (size, list) = class(bytes);
    let mut head = list.load(Acquire);
    while head & LINK != 0 && bytes <= size {
        let block = start().wrapping_add((head & LINK) as usize);
        match list.compare_exchange(head, head & !LINK | link(block).load(Relaxed) & LINK, Acquire, Acquire) {
            Ok(_) => return block,
            Err(seen) => head = seen,
        }
    }
    // A value's alignment is no more than its size.
    let aligned = size.min(ALIGNMENT);
    let start_of_room = top().fetch_add((size + aligned) as u64, Relaxed) as usize;
    let offset = (start_of_room + size_of::<u64>()).next_multiple_of(aligned);
    if bytes > size || alignment > aligned || offset + size > capacity() {
        __omp_alloc_error_handler(bytes, alignment);
    }
    start().wrapping_add(offset)
}

#[unsafe(no_mangle)]
extern "C" fn __omp_alloc_zeroed(bytes: usize, alignment: usize) -> *mut u8 {
    let block = __omp_alloc(bytes, alignment);
    // SAFETY: the block is aligned to a word, and its size is a whole number of them.
    (0..bytes.div_ceil(size_of::<u64>())).for_each(|word| unsafe { block.cast::<u64>().add(word).write_volatile(0) });
    block
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __omp_realloc(old: *mut u8, bytes: usize, alignment: usize, new_bytes: usize) -> *mut u8 {
    let new = __omp_alloc(new_bytes, alignment);
    // SAFETY: as for Rust's `realloc`.
    unsafe {
        new.copy_from_nonoverlapping(old, bytes.min(new_bytes));
        __omp_dealloc(old, bytes, alignment);
    }
    new
}

/// Memory from anywhere else, such as a grant, is the host's to free.
#[unsafe(no_mangle)]
unsafe extern "C" fn __omp_dealloc(block: *mut u8, bytes: usize, _alignment: usize) {
    let offset = block.addr().wrapping_sub(start().addr());
    if gpu::has_heap() && offset < capacity() {
        let _ = class(bytes).1.fetch_update(Release, Relaxed, |head| {
            link(block).store(head & LINK, Relaxed);
            Some((head | LINK).wrapping_add(1) | offset as u64)
        });
    }
}

#[unsafe(no_mangle)]
extern "C" fn __omp_alloc_error_handler(_bytes: usize, _alignment: usize) -> ! {
    const MESSAGE: &str = "the private copies and checks of this region need more than 256 MiB, or than is free; \
                           lower `num_teams` or `thread_limit`, or update a large array under `atomic`";
    panic::fail_with(MESSAGE, None)
}

/// Rust calls this only to have the linker look for an allocator.
#[unsafe(no_mangle)]
extern "C" fn __omp_no_alloc_shim_is_unstable_v2() {}
