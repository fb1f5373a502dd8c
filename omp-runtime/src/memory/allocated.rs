//! A box whose memory comes from an [`Allocator`].

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::{fmt, mem};

use super::allocator::Charge;
use super::{AllocError, Allocator};

/// A value in memory from an [`Allocator`]. Like a `Box`, it drops the value and frees the memory.
///
/// ```
/// let mut squares = omp::default_allocator().alloc_slice(4, |i| i * i)?;
/// squares[0] = 100;
/// assert_eq!(*squares, [100, 1, 4, 9]);
/// # Ok::<(), omp::AllocError>(())
/// ```
#[doc(alias = "omp_free")]
pub struct Allocated<'a, T: ?Sized> {
    /// Points to a valid value in `block`, which nothing else points to.
    value: NonNull<T>,
    block: Block<'a>,
    owns: PhantomData<T>,
}

// SAFETY: it owns the value alone, as a `Box` does, and any thread may free the block.
unsafe impl<T: ?Sized + Send> Send for Allocated<'_, T> {}
// SAFETY: a shared reference gives only `&T`.
unsafe impl<T: ?Sized + Sync> Sync for Allocated<'_, T> {}

impl<T: ?Sized> Allocated<'_, T> {
    #[inline]
    pub(crate) fn as_raw(this: &Self) -> *mut T {
        this.value.as_ptr()
    }
}

impl Allocator {
    /// Moves `value` into memory from this allocator.
    ///
    /// # Errors
    ///
    /// If neither the allocator nor its [`Fallback`](super::Fallback) has room.
    ///
    /// ```
    /// let mut total = omp::allocators::DEFAULT_MEM.alloc(1.5)?;
    /// *total += 1.0;
    /// assert_eq!(*total, 2.5);
    /// # Ok::<(), omp::AllocError>(())
    /// ```
    #[doc(alias = "omp_alloc")]
    pub fn alloc<T>(&self, value: T) -> Result<Allocated<'_, T>, AllocError> {
        self.alloc_aligned(1, value)
    }

    /// `alignment` is a power of two.
    pub(crate) fn alloc_aligned<T>(&self, alignment: usize, value: T) -> Result<Allocated<'_, T>, AllocError> {
        let layout =
            Layout::new::<T>().align_to(alignment).map_err(|_| AllocError { bytes: size_of::<T>() as u128 })?;
        let block = self.serve(layout, Block::new)?;
        let place = block.start.cast::<T>();
        // SAFETY: the block is fresh, and its layout fits a `T`.
        unsafe { place.write(value) };
        Ok(Allocated { value: place, block, owns: PhantomData })
    }

    /// Builds a slice of `len` elements in memory from this allocator, where element `i` is `element(i)`.
    ///
    /// # Errors
    ///
    /// If neither the allocator nor its [`Fallback`](super::Fallback) has room.
    ///
    /// ```
    /// let zeros = omp::allocators::LARGE_CAP_MEM.alloc_slice(1 << 16, |_| 0.0f32)?;
    /// assert_eq!(zeros.len(), 65536);
    /// # Ok::<(), omp::AllocError>(())
    /// ```
    #[doc(alias = "omp_calloc")]
    pub fn alloc_slice<T>(
        &self,
        len: usize,
        mut element: impl FnMut(usize) -> T,
    ) -> Result<Allocated<'_, [T]>, AllocError> {
        let layout = Layout::array::<T>(len).map_err(|_| AllocError { bytes: len as u128 * size_of::<T>() as u128 })?;
        let block = self.serve(layout, Block::new)?;
        let first = block.start.cast::<T>();
        // The slice grows with each element, so a panic drops exactly those that were built.
        let mut slice = Allocated { value: NonNull::slice_from_raw_parts(first, 0), block, owns: PhantomData };
        for index in 0..len {
            let element = element(index);
            // SAFETY: the block fits `len` elements, and this one has not been written.
            unsafe { first.add(index).write(element) };
            slice.value = NonNull::slice_from_raw_parts(first, index + 1);
        }
        Ok(slice)
    }
}

impl<T> Allocated<'_, T> {
    /// Frees the memory and gives the value back.
    ///
    /// ```
    /// let name = omp::default_allocator().alloc(String::from("mesh"))?;
    /// assert_eq!(omp::Allocated::into_inner(name), "mesh");
    /// # Ok::<(), omp::AllocError>(())
    /// ```
    pub fn into_inner(this: Self) -> T {
        let this = mem::ManuallyDrop::new(this);
        // SAFETY: `this` is never dropped or used again, so each of the two is moved out once.
        let (value, _block) = unsafe { (this.value.read(), ptr::read(&this.block)) };
        value
    }
}

impl<T: ?Sized> Deref for Allocated<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the value is valid, and borrowed through its only owner.
        unsafe { self.value.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for Allocated<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the value is valid, and borrowed through its only owner.
        unsafe { self.value.as_mut() }
    }
}

impl<T: ?Sized> Drop for Allocated<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the value is valid and owned, and the block is freed only after this.
        unsafe { self.value.drop_in_place() }
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Allocated<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

/// Uninitialised memory, and its share of a pool.
struct Block<'a> {
    start: NonNull<u8>,
    layout: Layout,
    _charge: Charge<'a>,
}

impl<'a> Block<'a> {
    fn new(layout: Layout, charge: Charge<'a>) -> Option<Block<'a>> {
        let start = match layout.size() {
            0 => layout.dangling_ptr(),
            // SAFETY: the size is not zero.
            _ => NonNull::new(unsafe { alloc::alloc(layout) })?,
        };
        Some(Block { start, layout, _charge: charge })
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: `new` allocated it with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
        }
    }
}
