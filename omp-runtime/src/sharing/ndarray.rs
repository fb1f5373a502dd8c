//! `ndarray`'s arrays and mutable views as grids.

use ndarray::{Array, ArrayViewMut, Dim, Dimension};

use super::grid::{Grid, Locate, LocateMut, Span, Storage, out_of_bounds};
use crate::fault::Blame;

/// The elements of an array with `D` axes.
pub struct Strided<T, const D: usize> {
    origin: *mut T,
    shape: [usize; D],
    strides: [isize; D],
}

impl<T, const D: usize> Clone for Strided<T, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Strided<T, D> {}

// SAFETY: no safe method touches an element.
unsafe impl<T, const D: usize> Sync for Strided<T, D> {}

/// The methods of the array that describe the whole.
impl<T, const D: usize> Strided<T, D> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    #[inline(always)]
    pub fn len_of(&self, axis: ndarray::Axis) -> usize {
        self.shape[axis.0]
    }

    #[inline(always)]
    pub fn nrows(&self) -> usize {
        self.shape[0]
    }

    #[inline(always)]
    pub fn ncols(&self) -> usize {
        self.shape[1]
    }

    #[inline]
    pub fn dim(&self) -> <Dim<[usize; D]> as Dimension>::Pattern
    where
        Dim<[usize; D]>: Dimension,
    {
        let mut dim = Dim::<[usize; D]>::zeros(D);
        self.shape.iter().enumerate().for_each(|(axis, &len)| dim[axis] = len);
        dim.into_pattern()
    }
}

macro_rules! storage {
    ($($type:ty),*) => {$(
        // SAFETY: `ndarray` lets no two subscripts of an owned array or a mutable view name one element.
        #[diagnostic::do_not_recommend]
        unsafe impl<T, const D: usize> Storage for $type
        where
            Dim<[usize; D]>: Dimension,
        {
            type Raw = Strided<T, D>;

            #[inline]
            unsafe fn raw(this: *mut Self) -> Strided<T, D> {
                // SAFETY: the caller's promise. The elements are not inside the value.
                let array = unsafe { &*this };
                Strided {
                    origin: array.as_ptr().cast_mut(),
                    shape: std::array::from_fn(|axis| array.shape()[axis]),
                    strides: std::array::from_fn(|axis| array.strides()[axis]),
                }
            }
        }
    )*};
}
storage!(Array<T, Dim<[usize; D]>>, ArrayViewMut<'_, T, Dim<[usize; D]>>);

impl<T, const D: usize> Grid<D> for Strided<T, D> {
    type Cell = T;

    #[inline]
    unsafe fn extents(&self) -> [usize; D] {
        self.shape
    }
}

macro_rules! subscripts {
    ($([$($generics:tt)*] $key:ty, $depth:expr => |$name:ident| $index:expr;)*) => {$(
        // SAFETY: see `Storage`.
        unsafe impl<T, $($generics)*> Locate<$key, { $depth }> for Strided<T, { $depth }> {
            type Output = T;

            #[inline(always)]
            unsafe fn locate(&self, $name: $key, _: bool, blame: &Blame) -> (*mut T, Span<{ $depth }>) {
                let (index, mut offset): ([usize; $depth], _) = ($index, 0);
                for axis in 0..$depth {
                    if index[axis] >= self.shape[axis] {
                        out_of_bounds(blame, index[axis], self.shape[axis]);
                    }
                    offset += index[axis] as isize * self.strides[axis];
                }
                // SAFETY: every index is in bounds.
                (unsafe { self.origin.offset(offset) }, Span { index, len: 1 })
            }
        }
    )*};
}
subscripts! {
    [const D: usize] [usize; D], D => |key| key;
    [] usize, 1 => |key| [key];
    [] (usize, usize), 2 => |key| key.into();
    [] (usize, usize, usize), 3 => |key| key.into();
    [] (usize, usize, usize, usize), 4 => |key| key.into();
}

// SAFETY: the array owns its elements, or borrows them exclusively.
unsafe impl<T, K, const D: usize> LocateMut<K, D> for Strided<T, D> where Self: Locate<K, D> {}
