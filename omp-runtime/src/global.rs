//! Statics that enabled code reads and writes as plain variables.
//!
//! A macro cannot see what a name from another module stands for, so the types do the work. Such a static expands to
//! a `const` of type [`Global`]. Each mention of a `const` is a fresh value, here a guard that borrows the variable
//! when it is dereferenced and lets go when it is dropped. That covers methods, fields, subscripts and formatting. A
//! bare name passes through [`Mention`], which reads a `Global` and leaves any other value as it is.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Deref, DerefMut};

/// One mention of a `threadprivate` or `declare_target` static. `G` makes the checked borrow.
pub struct Global<G> {
    guard: G,
}

impl<G> Global<G> {
    /// Wraps a guard that has not borrowed anything yet.
    pub const fn new(guard: G) -> Self {
        Global { guard }
    }

    /// The guard. This is not a method, since it would hide one of the user's type.
    pub fn guard(this: &Self) -> &G {
        &this.guard
    }
}

impl<G: Deref> Deref for Global<G> {
    type Target = G::Target;

    #[inline]
    #[track_caller]
    fn deref(&self) -> &G::Target {
        &self.guard
    }
}

impl<G: DerefMut> DerefMut for Global<G> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.guard
    }
}

impl<'a, G: Deref> IntoIterator for &'a Global<G>
where
    &'a G::Target: IntoIterator,
{
    type Item = <&'a G::Target as IntoIterator>::Item;
    type IntoIter = <&'a G::Target as IntoIterator>::IntoIter;

    #[track_caller]
    fn into_iter(self) -> Self::IntoIter {
        (&**self).into_iter()
    }
}

impl<G: Deref<Target: PartialEq<Other>>, Other: ?Sized> PartialEq<Other> for Global<G> {
    fn eq(&self, other: &Other) -> bool {
        **self == *other
    }
}

impl<G: Deref<Target: PartialOrd<Other>>, Other: ?Sized> PartialOrd<Other> for Global<G> {
    fn partial_cmp(&self, other: &Other) -> Option<Ordering> {
        (**self).partial_cmp(other)
    }
}

macro_rules! forward_formatting {
    ($($format:ident)*) => {$(
        impl<G: Deref<Target: fmt::$format>> fmt::$format for Global<G> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    )*};
}

forward_formatting!(Display Debug Binary Octal LowerHex UpperHex LowerExp UpperExp);

/// What an upper-case name stands for. The inherent methods apply to a [`Global`], and win over those of [`Plain`].
pub struct Mention<V>(pub V);

impl<G: Deref<Target: Sized>> Mention<Global<G>> {
    /// A copy of the variable.
    #[inline]
    #[track_caller]
    pub fn value(self) -> G::Target
    where
        G::Target: Copy,
    {
        *self.0
    }
}

impl<'a, G: Deref> Mention<&'a Global<G>> {
    /// A reference to the variable.
    #[inline]
    #[track_caller]
    pub fn place(self) -> &'a G::Target {
        self.0
    }
}

/// The methods of a [`Mention`] of an ordinary constant or static, which give it back.
pub trait Plain: Sized {
    /// What was mentioned.
    type Item;

    /// The item itself.
    fn value(self) -> Self::Item;

    /// The reference to the item.
    #[inline(always)]
    fn place(self) -> Self::Item {
        self.value()
    }
}

impl<V> Plain for Mention<V> {
    type Item = V;

    #[inline(always)]
    fn value(self) -> V {
        self.0
    }
}
