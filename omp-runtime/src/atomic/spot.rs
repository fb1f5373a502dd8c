//! A place that several threads may touch at once, as long as all do so atomically.
//!
//! No reference to the data is ever made, except as an atomic type. So the way from a place to a part of it goes
//! through raw pointers, and never through a user's `Deref` or `Index`, which would need a reference.

use core::marker::PhantomData;
use core::ops::Deref;

use super::Atom;

/// A place that is accessed only through spots for `'a`. A spot writes nothing but [`Atom`]s, so the pointers and
/// lengths in the place stay as they are.
pub struct Spot<'a, T: ?Sized> {
    place: *mut T,
    borrow: PhantomData<&'a mut T>,
}

impl<T: ?Sized> Clone for Spot<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Spot<'_, T> {}

// SAFETY: every write through a spot is atomic, as with a `&Mutex<T>` whose lock is the hardware's.
unsafe impl<T: ?Sized + Send> Send for Spot<'_, T> {}
// SAFETY: a shared spot gives nothing but a copy.
unsafe impl<T: ?Sized + Send> Sync for Spot<'_, T> {}

impl<'a, T: ?Sized> Spot<'a, T> {
    /// A spot for a place that the caller holds alone.
    #[inline(always)]
    pub fn new(place: &'a mut T) -> Self {
        Spot { place, borrow: PhantomData }
    }

    /// A spot for a shared place.
    ///
    /// # Safety
    ///
    /// For `'a`, `place` must be fit to borrow as `&mut T`, apart from accesses through other spots.
    #[inline(always)]
    pub unsafe fn from_raw(place: *mut T) -> Self {
        Spot { place, borrow: PhantomData }
    }

    /// A field. `_borrow` is never called: that it compiles shows that the field is neither packed nor in a union.
    ///
    /// # Safety
    ///
    /// `_borrow` must be `|it| &mut it.field` in safe code, and `project` must be `|it| &raw mut (*it).field`. The
    /// field must be `T`'s own, which [`Direct::without_deref`] ensures.
    #[inline(always)]
    pub unsafe fn field<F: ?Sized>(
        self,
        _borrow: impl Fn(&mut T) -> &mut F,
        project: impl Fn(*mut T) -> *mut F,
    ) -> Spot<'a, F> {
        Spot { place: project(self.place), borrow: PhantomData }
    }

    /// Returns `borrow`, having told rustc the type of its parameter, so that it can be written outside `unsafe`.
    #[inline(always)]
    pub fn witness<F: ?Sized, B: Fn(&mut T) -> &mut F>(self, borrow: B) -> B {
        borrow
    }

    /// The pointer.
    #[inline(always)]
    pub fn as_ptr(self) -> *mut T {
        self.place
    }

    #[inline(always)]
    pub(super) fn twin(self) -> &'a T::Twin
    where
        T: Atom,
    {
        let twin = self.place.cast::<T::Twin>();
        // Some 32-bit targets align a `u64` less strictly than an `AtomicU64`.
        assert!(align_of::<T>() >= align_of::<T::Twin>() || twin.is_aligned(), "an atomic place is misaligned");
        // SAFETY: the twin has the layout of `T` and is aligned, and all other accesses for `'a` are through twins.
        unsafe { &*twin }
    }
}

impl<'a, T: ?Sized> Spot<'a, &mut T> {
    /// What the reference points to.
    #[inline(always)]
    pub fn pointee(self) -> Spot<'a, T> {
        // SAFETY: a reference has the layout of a pointer, and holding it alone means holding its target alone.
        unsafe { Spot::from_raw(self.place.cast::<*mut T>().read()) }
    }
}

impl<'a, T: ?Sized> Spot<'a, Box<T>> {
    /// What the box holds.
    #[inline(always)]
    pub fn pointee(self) -> Spot<'a, T> {
        const { assert!(size_of::<Box<T>>() == size_of::<*mut T>()) };
        // SAFETY: a box is only its pointer, and owns its target.
        unsafe { Spot::from_raw(self.place.cast::<*mut T>().read()) }
    }
}

impl<T: ?Sized + Deref> Spot<'_, T> {
    /// Takes precedence over [`Direct::without_deref`], and does not compile.
    pub fn without_deref(self) -> Self
    where
        T: HasNoDeref,
    {
        self
    }
}

/// Implemented for nothing, and unnameable.
#[diagnostic::on_unimplemented(
    message = "`atomic` cannot reach a field through `{Self}`, which implements `Deref`",
    note = "borrow the field before the region, as in `let count = &mut stats.count;`"
)]
pub trait HasNoDeref {}

/// The methods that a spot has when the inherent ones of the same names do not apply.
pub trait Direct: Sized {
    /// The same spot, since it holds no pointer to follow.
    #[inline(always)]
    fn pointee(self) -> Self {
        self
    }

    /// The same spot, whose fields are its own.
    #[inline(always)]
    fn without_deref(self) -> Self {
        self
    }
}

impl<T: ?Sized> Direct for Spot<'_, T> {}
