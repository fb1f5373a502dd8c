//! The reduction operators.

use std::collections::VecDeque;
use std::iter::Product;
use std::marker::PhantomData;
use std::ops::{AddAssign, BitAndAssign, BitOrAssign, BitXorAssign, MulAssign};

/// A reduction of your own, which `reduction(Name: x)` names by the type that implements it.
///
/// `T` is the type of the variable, or of the elements of its arrays and `Vec`s. `combine` must be associative. Unless
/// the schedule is plain `static`, or the loop has `order(reproducible)`, it must be commutative too.
///
/// ```
/// struct Longest;
///
/// impl omp::Reduction<String> for Longest {
///     fn identity() -> String {
///         String::new()
///     }
///
///     fn combine(into: &mut String, other: String) {
///         if other.len() > into.len() {
///             *into = other;
///         }
///     }
/// }
///
/// #[omp::enable]
/// fn longest(words: &[&str]) -> String {
///     let mut best = String::new();
///     #[omp::parallel_for(reduction(Longest: best))]
///     for word in words {
///         <Longest as omp::Reduction<_>>::combine(&mut best, word.to_uppercase());
///     }
///     best
/// }
///
/// assert_eq!(longest(&["fork", "barrier", "join"]), "BARRIER");
/// ```
pub trait Reduction<T> {
    /// The value that each private copy starts from. Combining with it changes nothing.
    fn identity() -> T;

    /// Adds `other` to `into`.
    fn combine(into: &mut T, other: T);
}

/// An operator on values of type `T`.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be reduced with this operator",
    note = "`+` needs `Default + AddAssign`, `min` and `max` need `Clone + PartialOrd`, `&&` and `||` need `bool`, \
            `argmin` and `argmax` need a `(value, index)` pair, and `append` needs a `Vec`, `VecDeque` or `String`",
    note = "for anything else, implement `omp::Reduction` on a type of your own and name that"
)]
pub trait Operator<T> {
    /// Whether the body must meet the iterations in order, to break ties as the serial loop does.
    const MONOTONIC: bool = false;

    /// The value that a copy of `original` starts from.
    fn identity(original: &T) -> T;

    /// Adds `other`, which comes from later iterations, to `into`.
    fn combine(into: &mut T, other: T);
}

// An operator that ignores repeats starts from the original, so it needs no least or greatest value of the type.
macro_rules! operators {
    ($(
        $(#[$doc:meta])* $name:ident[$($generics:tt)*] for $type:ty $(, monotonic: $monotonic:literal)? {
            |$original:pat_param| $identity:expr, |$into:ident, $other:ident| $combine:expr
        }
    )*) => {$(
        $(#[$doc])*
        pub struct $name;

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operator<$type> for $name {
            $(const MONOTONIC: bool = $monotonic;)?

            #[inline(always)]
            fn identity($original: &$type) -> $type {
                $identity
            }

            #[inline(always)]
            fn combine($into: &mut $type, $other: $type) {
                $combine
            }
        }
    )*};
}

operators! {
    /// `+` and `-`.
    Add[T: Default + AddAssign] for T { |_| T::default(), |into, other| *into += other }
    /// `*`.
    Multiply[T: Product + MulAssign] for T { |_| T::product(std::iter::empty()), |into, other| *into *= other }
    /// `&`.
    BitAnd[T: Clone + BitAndAssign] for T { |original| original.clone(), |into, other| *into &= other }
    /// `|`.
    BitOr[T: Clone + BitOrAssign] for T { |original| original.clone(), |into, other| *into |= other }
    /// `^`.
    BitXor[T: Default + BitXorAssign] for T { |_| T::default(), |into, other| *into ^= other }
    /// `&&`.
    And[] for bool { |_| true, |into, other| *into &= other }
    /// `||`.
    Or[] for bool { |_| false, |into, other| *into |= other }
    /// `min`.
    Min[T: Clone + PartialOrd] for T {
        |original| original.clone(), |into, other| if other < *into || is_nan(into) { *into = other }
    }
    /// `max`.
    Max[T: Clone + PartialOrd] for T {
        |original| original.clone(), |into, other| if other > *into || is_nan(into) { *into = other }
    }
    /// `argmin`.
    ArgMin[V: Clone + PartialOrd, I: Clone + PartialOrd] for (V, I), monotonic: true {
        |original| original.clone(), |into, other| if other.0 < into.0 || wins_tie(&other, into) { *into = other }
    }
    /// `argmax`.
    ArgMax[V: Clone + PartialOrd, I: Clone + PartialOrd] for (V, I), monotonic: true {
        |original| original.clone(), |into, other| if other.0 > into.0 || wins_tie(&other, into) { *into = other }
    }
    /// `append`.
    Append[T: Appendable] for T { |_| T::default(), |into, other| into.append_all(other) }
}

#[inline(always)]
fn is_nan<T: PartialOrd>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
}

#[inline(always)]
fn wins_tie<V: PartialOrd, I: PartialOrd>(challenger: &(V, I), holder: &(V, I)) -> bool {
    (challenger.0 == holder.0 && challenger.1 < holder.1) || (is_nan(&holder.0) && !is_nan(&challenger.0))
}

/// A sequence that `append` can collect into.
pub trait Appendable: Default {
    /// Moves `later` to the end.
    fn append_all(&mut self, later: Self);
}

impl<T> Appendable for Vec<T> {
    fn append_all(&mut self, later: Self) {
        if self.capacity() == 0 { *self = later } else { self.extend(later) }
    }
}

impl<T> Appendable for VecDeque<T> {
    fn append_all(&mut self, later: Self) {
        self.extend(later);
    }
}

impl Appendable for String {
    fn append_all(&mut self, later: Self) {
        self.push_str(&later);
    }
}

/// The operator that a user's [`Reduction`] defines.
pub struct Named<R>(pub PhantomData<fn() -> R>);

impl<T, R: Reduction<T>> Operator<T> for Named<R> {
    #[inline(always)]
    fn identity(_: &T) -> T {
        R::identity()
    }

    #[inline(always)]
    fn combine(into: &mut T, other: T) {
        R::combine(into, other);
    }
}
