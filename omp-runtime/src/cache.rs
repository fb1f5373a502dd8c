//! Moves cache lines between cores before they are needed. No result depends on it.

/// Starts to bring the cache line at `address` to this core.
#[inline(always)]
pub(crate) fn prefetch(
    #[cfg_attr(any(omp_device, not(target_arch = "x86_64")), expect(unused_variables))] address: *const u8,
) {
    // SAFETY: a prefetch reads nothing, whatever the address.
    #[cfg(all(target_arch = "x86_64", not(omp_device)))]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}

/// Takes the cache lines of `value`, which is about to be read and freed, away from the thread that wrote them.
///
/// That thread will get the memory again for its next copy. Had the lines only been read, it would have to invalidate
/// them here, which on AMD's processors takes ten times as long as fetching them back.
#[inline]
pub(crate) fn take_lines<T: ?Sized>(value: &mut T) {
    /// Less is not worth a loop, and more has left the other thread's caches.
    const WORTHWHILE: std::ops::Range<usize> = 1 << 10..1 << 24;
    #[inline(never)]
    unsafe fn rewrite(start: *mut std::mem::MaybeUninit<u8>, size: usize) {
        // SAFETY: the bytes are those of a `&mut`, and each keeps its value.
        (0..size).step_by(64).for_each(|at| unsafe { start.add(at).write_volatile(start.add(at).read_volatile()) });
    }
    let size = size_of_val(value);
    if !cfg!(omp_device) && WORTHWHILE.contains(&size) {
        // SAFETY: as above.
        unsafe { rewrite(std::ptr::from_mut(value).cast(), size) }
    }
}
