//! The elements that one subscript names during a sweep. They are checked together before the loop, which leaves it
//! with no branch. Each access still compares its subscript with the one foreseen, and LLVM folds that away.

use super::grid::Locate;
use super::intent::Intent;
use super::unrolled::unrolled;
use super::view::{At, Check, Route, View};
use crate::fault::Blame;
use crate::space::{Block, Course, GROUP, Integer, Iteration};

/// `value`, if it is a `T`. No bound could say so without adding an error to those of a subscript of the wrong type.
#[inline(always)]
fn exactly<T: Copy, V>(value: &V) -> Option<T> {
    // SAFETY: the types differ at most in lifetimes, and the callers take only an integer out.
    if typeid::of::<V>() == typeid::of::<T>() { Some(unsafe { std::mem::transmute_copy(value) }) } else { None }
}

/// The low 64 bits of a factor in a subscript, or zero if it is no integer nor a reference to one.
#[inline(always)]
pub fn slope<V>(factor: &V) -> i64 {
    macro_rules! any_of {
        ($($type:ty)*) => {$(
            if let Some(value) = exactly::<$type, V>(factor) {
                return value.wrapped();
            } else if let Some(value) = exactly::<&$type, V>(factor) {
                return value.wrapped();
            }
        )*};
    }
    any_of!(usize i32 isize u32 i64 u64 u16 i16 u8 i8 u128 i128);
    0
}

/// One if two names stand for the same variable, and otherwise zero.
#[inline(always)]
pub fn if_same<A, B>(first: &A, second: &B) -> i64 {
    std::ptr::addr_eq(first, second).into()
}

/// Whether `actual` is the subscript that was `foreseen`. One that was computed in 32 bits and `IS_CAST` is compared in
/// those, where LLVM sees that it is. The two differ above them only if the user's own arithmetic or cast wrapped.
#[inline(always)]
fn agrees<const IS_CAST: bool>(actual: usize, foreseen: usize) -> bool {
    if IS_CAST { actual as u32 == foreseen as u32 } else { actual == foreseen }
}

#[cold]
#[track_caller]
fn unforeseen() -> ! {
    panic!("this subscript does not move evenly with the variable of its loop; move it into a function")
}

/// Subscripts of an array that is behind no view.
#[derive(Clone, Copy)]
pub struct Run {
    /// The first subscript and the length, unless the array's own `Index` decides what is in bounds.
    checked: Option<(usize, usize)>,
    course: Course,
}

impl Run {
    /// Panics as the loop would, if the subscripts from `key` on are not all below `len`.
    #[inline(always)]
    #[track_caller]
    pub fn new<const IS_VARIABLE: bool, K>(len: Option<usize>, key: &K, course: Course) -> Self {
        let (Some(first), Some(len)) = (exactly::<usize, K>(key), len) else { return Self { checked: None, course } };
        if let Some(index) = course.first_beyond::<IS_VARIABLE>(first, len) {
            // Indexing gives the standard message, which a device reports without any formatting code.
            let () = [(); usize::MAX][..len][index];
            unforeseen();
        }
        Self { checked: Some((first, len)), course }
    }

    /// Panics as the loop would, unless the subscripts that a `group` takes from this run are all below `len`. With checks
    /// between its iterations, LLVM would not vectorise the group, and a GPU would wait for each load in turn.
    #[inline(always)]
    #[track_caller]
    pub fn check_gathers<T: Integer, K>(self, len: Option<usize>, subscript: impl Fn((u64, T)) -> K, group: Block<T>) {
        // Any array but a slice would run the user's code.
        let (Some(len), Some(_)) = (len, self.checked) else { return };
        if typeid::of::<K>() != typeid::of::<usize>() {
            return;
        }
        if const { !cfg!(omp_device) } {
            for (_, item) in group {
                let () = [(); usize::MAX][..len][exactly(&subscript(item)).unwrap_or(0)];
            }
            return;
        }
        let mut subscripts = [0; GROUP];
        group.for_each(|(slot, item)| subscripts[slot] = exactly(&subscript(item)).unwrap_or(0));
        let () = [(); usize::MAX][..len][subscripts.into_iter().fold(0, usize::max)];
        // SAFETY: the largest is.
        subscripts.iter().for_each(|&index| unsafe { std::hint::assert_unchecked(index < len) });
    }

    /// # Safety
    /// The sweep of the course has yielded `position`.
    #[inline(always)]
    pub unsafe fn at<const IS_CAST: bool>(self, position: u64) -> Foreseen<IS_CAST> {
        let Some((first, len)) = self.checked else { return Foreseen(None) };
        let index = self.course.at(first, position);
        // SAFETY: `new` has checked it, by the caller's promise.
        unsafe { std::hint::assert_unchecked(index < len) };
        Foreseen(Some(index))
    }
}

/// The value of a subscript that the loop may never evaluate, if all its parts are `usize`s.
#[derive(Clone, Copy)]
pub struct Guess(pub(super) Option<usize>);

impl Guess {
    /// One part.
    #[inline(always)]
    pub fn of<V>(part: &V) -> Self {
        Self(exactly::<usize, V>(part))
    }

    /// Two parts and the operator between them.
    #[inline(always)]
    #[must_use]
    pub fn with(self, other: Self, operator: impl FnOnce(usize, usize) -> usize) -> Self {
        Self(if let (Some(left), Some(right)) = (self.0, other.0) { Some(operator(left, right)) } else { None })
    }

    /// The value as a factor of a slope. Where there is none, the whole subscript has none either.
    #[inline(always)]
    pub fn or_zero(self) -> usize {
        self.0.unwrap_or(0)
    }

    /// The run from here, in an array of `len` elements.
    #[inline(always)]
    pub fn run(self, len: Option<usize>, course: Course) -> Guessed<Run> {
        let checked = self.0.zip(len);
        let fits = checked.is_some_and(|(first, len)| course.first_beyond::<false>(first, len).is_none());
        Guessed { run: Run { checked, course }, fits }
    }
}

/// A run that may not fit. From an `Option` of a run, LLVM would not learn that its subscripts are the loop's own.
pub struct Guessed<R> {
    run: R,
    fits: bool,
}

impl<R> Guessed<R> {
    /// Whether all its accesses may go ahead.
    #[inline(always)]
    pub fn fits(&self) -> bool {
        self.fits
    }

    /// # Safety
    /// It [fits](Self::fits).
    #[inline(always)]
    pub unsafe fn into_run(self) -> R {
        self.run
    }
}

/// A subscript that LLVM knows to be in bounds.
#[derive(Clone, Copy)]
pub struct Foreseen<const IS_CAST: bool>(Option<usize>);

impl Iteration<'_> {
    /// [`Self::assume_below`], for a subscript that the body computes in 32 bits. A device is faster with those.
    ///
    /// # Safety
    /// As for that method.
    #[inline(always)]
    pub unsafe fn foresee(self, index: i64, bound: Option<usize>) -> Foreseen<true> {
        // SAFETY: the caller's promise.
        unsafe { self.assume_below(index, bound) };
        Foreseen(if self.covered && bound.is_some() && !cfg!(omp_device) { Some(index as usize) } else { None })
    }
}

impl<const IS_CAST: bool> Foreseen<IS_CAST> {
    /// `key`, which must be the subscript that was foreseen.
    #[inline(always)]
    #[track_caller]
    pub fn confirm<K>(self, key: K) -> K {
        let (Some(foreseen), Some(actual)) = (self.0, exactly::<usize, K>(&key)) else { return key };
        if !agrees::<IS_CAST>(actual, foreseen) {
            unforeseen();
        }
        // SAFETY: `K` is `usize`.
        unsafe { std::mem::transmute_copy(&foreseen) }
    }
}

/// Elements of a view that lie along its last axis, and have passed its check.
pub struct ViewRun<O: ?Sized, const D: usize> {
    /// The first element, unless the grid has no runs.
    first: Option<*mut O>,
    index: [usize; D],
    course: Course,
    /// See [`Locate::address`].
    grid: usize,
    writes: bool,
}

impl<T, G, C, const D: usize> View<'_, T, G, C, D> {
    /// Checks the accesses from `at` on, as if they were all made now.
    #[inline(always)]
    pub fn run<M: Intent, W, K>(&self, at: At<M, W, K>, course: Course) -> ViewRun<G::Output, D>
    where
        G: Locate<K, D>,
        C: Check<W, D>,
    {
        // SAFETY: the contract of `View::new`.
        unsafe { ViewRun::new(&self.guarded, at, course, M::WRITES, self.guarded.blame) }
    }

    /// [`Self::run`] for accesses that may not be made.
    #[inline(always)]
    pub fn guess_run<M: Intent, W>(&self, at: At<M, W, Guess>, course: Course) -> Guessed<ViewRun<G::Output, D>>
    where
        G: Locate<usize, D>,
        C: Check<W, D>,
    {
        let none = ViewRun { first: None, index: [0; D], course, grid: 0, writes: M::WRITES };
        match self.guarded.guess(at, course, M::WRITES) {
            Some((first, index, grid, fits)) => {
                Guessed { run: ViewRun { first: Some(first), index, grid, ..none }, fits }
            }
            None => Guessed { run: none, fits: false },
        }
    }
}

impl<O: ?Sized, const D: usize> ViewRun<O, D> {
    #[inline(always)]
    unsafe fn new<G: Locate<K, D, Output = O>, K>(
        guarded: &G,
        key: K,
        course: Course,
        writes: bool,
        blame: &Blame,
    ) -> Self {
        if const { G::SPACING == 0 } {
            return Self { first: None, index: [0; D], course, grid: 0, writes };
        }
        // SAFETY: the caller keeps the contract of `Storage::raw`.
        let (first, index) = unsafe { guarded.locate_run(key, course, writes, blame) };
        Self { first: Some(first), index, course, grid: guarded.address(), writes }
    }

    /// # Safety
    /// The sweep of the course has yielded `position`, and the view that made the run has not ended.
    #[inline(always)]
    pub unsafe fn at<const IS_CAST: bool>(&self, position: u64) -> InRun<O, D, IS_CAST> {
        InRun(Self { ..*self }, position)
    }
}

/// A position in a [`ViewRun`].
pub struct InRun<O: ?Sized, const D: usize, const IS_CAST: bool>(ViewRun<O, D>, u64);

impl<O: ?Sized, const D: usize, const IS_CAST: bool> InRun<O, D, IS_CAST> {
    /// Sends `at`, which must be the subscript that was foreseen, this way.
    #[inline(always)]
    pub fn confirm<M, W, K>(self, at: At<M, W, K>) -> At<M, W, K, Self> {
        at.by(self).0
    }
}

// SAFETY: the run is of the same grid, and was checked for this kind of access.
unsafe impl<O: ?Sized, const D: usize, const IS_CAST: bool> Route<O, D> for InRun<O, D, IS_CAST> {
    #[inline(always)]
    unsafe fn follow<G: Locate<K, D, Output = O>, K>(self, guarded: &G, key: K, writes: bool, blame: &Blame) -> *mut O {
        if const { G::SPACING == 0 } {
            // SAFETY: the caller's promise.
            return unsafe { guarded.locate(key, writes, blame).0 };
        }
        let (Self(run, position), index) = (self, G::index_of(&key));
        let mut is_foreseen = guarded.address() == run.grid && (run.writes || !writes);
        unrolled!(axis < D => {
            let foreseen = if axis + 1 == D { run.course.at(run.index[axis], position) } else { run.index[axis] };
            is_foreseen &= agrees::<IS_CAST>(index[axis], foreseen);
        });
        let (true, Some(first)) = (is_foreseen, run.first) else { unforeseen() };
        // SAFETY: the element is one of the run, which is in bounds.
        unsafe { first.byte_offset((run.course.at(0, position) as isize).wrapping_mul(G::SPACING as isize)) }
    }
}
