//! `omp::Shared`: passing a place that a region writes to a function with orphaned directives.

use std::cell::OnceCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::grid::{Locate, Rows, Storage};
use super::handle::{Handle, Reading};
use super::holder::{Hold, Holder};
use super::intent::Mode;
use crate::fault::Blame;
use crate::site::Site;
use crate::team::Tenure;

/// The type of a parameter that orphaned directives write: `&mut omp::Shared<[T]>`, or `&mut omp::Shared<T>`.
///
/// In a function under `#[omp::enable]`, such a parameter reads like the `[T]` or `T`, and is written under the same
/// rights as in a region. A region passes `&mut a` or `&mut a[lo..hi]`, and so does serial code.
///
/// ```
/// #[omp::enable]
/// fn scale(a: &mut omp::Shared<[f64]>, factor: f64) {
///     #[omp::for_loop]
///     for i in 0..a.len() {
///         a[i] *= factor;
///     }
/// }
///
/// #[omp::enable]
/// fn main() {
///     let mut a = vec![1.0; 100];
///     #[omp::parallel]
///     {
///         scale(&mut a, 2.0);
///     }
///     scale(&mut a, 3.0);
///     assert_eq!(a, [6.0; 100]);
/// }
/// ```
pub struct Shared<T: ?Sized>(PhantomData<T>, std::convert::Infallible);

/// What can be passed as `&mut omp::Shared<T>`. An enabled function is generic over it.
#[diagnostic::on_unimplemented(message = "`&mut {Self}` cannot be passed as `&mut omp::Shared<{T}>`")]
#[doc(hidden)]
pub trait Lend<T: ?Sized> {
    /// The place, which the function that takes it calls `name`.
    fn lend(&mut self, name: &'static str) -> Lent<'_, T>;
}

enum Keeper<'a> {
    Team(Holder<'a>),
    Own(Tenure),
}

/// The place behind an `omp::Shared` parameter.
pub struct Lent<'a, T: ?Sized> {
    place: *mut T,
    keeper: Keeper<'a>,
    may_reshape: bool,
    _pin: Option<Hold<'a>>,
}

impl<'a, T: ?Sized> Lent<'a, T> {
    #[inline]
    fn own(place: &'a mut T, name: &'static str) -> Self {
        Self { place, keeper: Keeper::Own(Tenure::alone(name)), may_reshape: true, _pin: None }
    }

    /// The handle that the function's constructs use.
    #[inline]
    pub fn handle(&self) -> Handle<'_, T> {
        let holder = match &self.keeper {
            Keeper::Team(holder) => *holder,
            Keeper::Own(tenure) => Holder { tenure, member: None },
        };
        Handle { place: self.place, holder, may_reshape: self.may_reshape }
    }
}

impl<'a, T: ?Sized> Handle<'a, T> {
    /// The argument for `&mut a`. `ID` differs from place to place, so that `mem::swap` cannot take two.
    #[inline]
    pub fn pass<M, const ID: usize>(self, site: &'static Site, _: Mode<M>) -> Passed<'a, T, M, ID> {
        Passed { handle: self, site, reading: OnceCell::new(), _pin: None, mode: PhantomData }
    }

    /// The argument for `&mut a[range]`.
    #[inline]
    pub fn pass_part<E, K, M, const ID: usize>(
        self,
        blame: &'static Blame,
        mode: Mode<M>,
        range: K,
    ) -> Passed<'a, [E], M, ID>
    where
        T: Storage<Raw = Rows<E>>,
        Rows<E>: Locate<K, 1, Output = [E]>,
    {
        let _pin = self.pin(blame.site, false);
        // SAFETY: the place is not reshaped while it is pinned.
        let place = unsafe { T::raw(self.place).locate(range, true, blame) }.0;
        Passed { _pin, ..Handle { place, holder: self.holder, may_reshape: false }.pass(blame.site, mode) }
    }
}

/// A place as an argument. It reads like the place where the function takes a plain shared reference.
pub struct Passed<'a, T: ?Sized, M, const ID: usize> {
    handle: Handle<'a, T>,
    site: &'static Site,
    reading: OnceCell<Reading<'a, T>>,
    _pin: Option<Hold<'a>>,
    mode: PhantomData<Mode<M>>,
}

impl<T: Sync + ?Sized, M, const ID: usize> Deref for Passed<'_, T, M, ID> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.reading.get_or_init(|| self.handle.read(self.site, false))
    }
}

/// Only there to show the expansion that a function takes a plain `&mut`, which it then refuses with a clear message.
impl<T: Sync + ?Sized, const ID: usize> DerefMut for Passed<'_, T, u8, ID> {
    fn deref_mut(&mut self) -> &mut T {
        unreachable!("the expansion does not compile")
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Lend<T> for T {
    #[inline]
    fn lend(&mut self, name: &'static str) -> Lent<'_, T> {
        Lent::own(self, name)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, M, const ID: usize> Lend<T> for Passed<'_, T, M, ID> {
    #[inline]
    fn lend(&mut self, _: &'static str) -> Lent<'_, T> {
        let Handle { place, holder, may_reshape } = self.handle;
        Lent { place, keeper: Keeper::Team(holder), may_reshape, _pin: None }
    }
}

macro_rules! lend_as_slice {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> Lend<[T]> for $type {
            #[inline]
            fn lend(&mut self, name: &'static str) -> Lent<'_, [T]> {
                Lent::own(&mut self[..], name)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, M, const ID: usize, $($generics)*> Lend<[T]> for Passed<'_, $type, M, ID> {
            #[inline]
            fn lend(&mut self, _: &'static str) -> Lent<'_, [T]> {
                let _pin = self.handle.pin(self.site, false);
                // SAFETY: the place is not reshaped while it is pinned.
                let rows = unsafe { <$type>::raw(self.handle.place) };
                let place = std::ptr::slice_from_raw_parts_mut(rows.start(), rows.len());
                Lent { place, keeper: Keeper::Team(self.handle.holder), may_reshape: false, _pin }
            }
        }
    )*};
}
lend_as_slice! {
    [] Vec<T>;
    [] Box<[T]>;
    [] &mut [T];
    [] &mut Vec<T>;
    [const N: usize] [T; N];
}
