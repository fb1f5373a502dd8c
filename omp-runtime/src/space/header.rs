//! Chooses how to split what a loop's header names. The methods share a name, and rustc takes the first that applies.

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator};

use super::IntoIndexed;
use super::owned::Owned;
use super::producer::Splittable;
use crate::site::Site;

/// The expression after `in`, or the start of a chain of adaptors there.
pub struct Header<T>(Option<T>);

impl<T> Header<T> {
    /// Wraps the expression.
    #[inline(always)]
    pub fn new(iterable: T) -> Self {
        Self(Some(iterable))
    }

    #[inline(always)]
    fn take(&mut self) -> T {
        self.0.take().expect("a header is split once")
    }
}

impl<T: IntoIndexed> Header<T> {
    /// A range, a slice or a `Vec`.
    #[inline(always)]
    pub fn split(mut self, site: &'static Site) -> T::Indexed {
        self.take().into_indexed(site)
    }

    /// As [`Self::split`], at the start of a chain.
    #[inline(always)]
    pub fn chain(self, site: &'static Site) -> T::Indexed {
        self.split(site)
    }
}

/// The second choice: one of rayon's iterators.
pub trait Parallel<I> {
    /// Splits it by its producer.
    fn split(self, site: &'static Site) -> Splittable<I>;
}

impl<T: IntoParallelIterator<Iter: IndexedParallelIterator>> Parallel<T::Iter> for Header<T> {
    #[inline]
    fn split(mut self, _: &'static Site) -> Splittable<T::Iter> {
        Splittable::new(self.take().into_par_iter())
    }
}

/// The last choice: any other iterator of known length, whose items the encountering thread collects first.
pub trait Collected<T>: Sized {
    /// Collects the items.
    fn split(&mut self, site: &'static Site) -> Owned<T::Item>
    where
        T: IntoIterator<IntoIter: KnownLength>;

    /// As [`Self::split`], at the start of a chain.
    #[inline]
    fn chain(&mut self, site: &'static Site) -> Owned<T::Item>
    where
        T: IntoIterator<IntoIter: KnownLength>,
    {
        self.split(site)
    }
}

impl<T> Collected<T> for Header<T> {
    fn split(&mut self, _: &'static Site) -> Owned<T::Item>
    where
        T: IntoIterator<IntoIter: KnownLength>,
    {
        self.take().into_iter().collect()
    }
}

/// An iterator that is sure to end.
#[diagnostic::on_unimplemented(
    message = "a loop over `{Self}` cannot be split between threads",
    note = "loop over a range, a slice, a `Vec` or an indexed rayon iterator, or `collect` the items first"
)]
pub trait KnownLength {}

#[diagnostic::do_not_recommend]
impl<T: ExactSizeIterator> KnownLength for T {}
