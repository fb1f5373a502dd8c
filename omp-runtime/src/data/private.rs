//! `private`, `firstprivate`, `lastprivate` and `linear`.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Clause, Commit, Plain, Private};
use crate::space::{Flow, FromResidual, Integer, Iteration};

/// Makes the value of the function that an iteration has left, on the thread that is to return it.
type Leave<'a, T> = Box<dyn FnOnce() -> T + Send + 'a>;

/// Ties the type of one variable or expression to that of another, through code that never runs.
pub struct TypeOf<T: ?Sized>(PhantomData<fn() -> T>);

impl<T: ?Sized> Clone for TypeOf<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for TypeOf<T> {}

impl<T: ?Sized> TypeOf<T> {
    /// The type of `_place`.
    #[inline(always)]
    pub fn of(_place: &T) -> Self {
        Self(PhantomData)
    }
}

impl<T> TypeOf<T> {
    /// A type that is yet to be inferred.
    pub const UNKNOWN: Self = Self(PhantomData);

    /// The value with which a `private` variable starts.
    #[inline(always)]
    pub fn default_value(&self) -> T
    where
        T: Default,
    {
        T::default()
    }

    /// Stands for a value of the type.
    pub fn value(&self) -> T {
        unreachable!()
    }

    /// Leaves a loop with `value`, for a function that returns this type.
    #[inline(always)]
    pub fn exit<'a>(&self, value: T) -> Flow<Leave<'a, T>>
    where
        T: Send + 'a,
    {
        Flow::Exit(Box::new(move || value))
    }

    /// Leaves a loop by `?`. Only the error crosses threads, so it may become a `Box<dyn Error>`.
    #[inline(always)]
    pub fn raise<'a, R: Send + 'a>(&self, residual: R) -> Flow<Leave<'a, T>>
    where
        T: FromResidual<R>,
    {
        Flow::Exit(Box::new(move || T::from_residual(residual)))
    }
}

/// What a variable holds until another thread assigns it.
#[diagnostic::on_unimplemented(
    message = "a variable that another thread assigns needs a value before that, and `{Self}` has no `Default`",
    label = "give it a value here, or make it an `Option`"
)]
#[doc(hidden)]
pub trait FirstValue {
    /// The value.
    fn first_value() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> FirstValue for T {
    #[inline(always)]
    fn first_value() -> T {
        T::default()
    }
}

/// `private`: each copy starts from `Default`.
pub struct Fresh<T>(PhantomData<fn() -> T>);

impl<T: Default> Fresh<T> {
    /// Copies of the type of `original`. The result is opaque, so that an unfit type draws this one error.
    #[inline(always)]
    pub fn like(_original: *const T) -> impl Clause<State = Plain<T>, Partial = ()> {
        Self(PhantomData)
    }
}

impl<T: Default> Clause for Fresh<T> {
    type State = Plain<T>;
    type Partial = ();

    #[inline(always)]
    fn start(&self) -> Plain<T> {
        Plain(T::default())
    }

    #[inline(always)]
    fn finish(&self, _: Plain<T>, _: bool) {}

    #[inline(always)]
    fn merge((): &mut (), (): ()) {}
}

/// `firstprivate`: each copy is a clone.
pub struct Cloned<'a, T>(&'a T);

impl<'a, T: Clone> Cloned<'a, T> {
    /// Clones of `original`. See [`Fresh::like`] for the result.
    #[inline(always)]
    pub fn of(original: &'a T) -> impl Clause<State = Plain<T>, Partial = ()> {
        Self(original)
    }
}

impl<T: Clone> Clause for Cloned<'_, T> {
    type State = Plain<T>;
    type Partial = ();

    #[inline(always)]
    fn start(&self) -> Plain<T> {
        Plain(self.0.clone())
    }

    #[inline(always)]
    fn finish(&self, _: Plain<T>, _: bool) {}

    #[inline(always)]
    fn merge((): &mut (), (): ()) {}
}

/// The value to write back, if any iteration gave one, with that iteration's number.
#[derive(Clone)]
pub struct Latest<T>(Option<(u64, T)>);

impl<T> Latest<T> {
    #[inline(always)]
    fn merge(&mut self, other: Self) {
        if other.0.as_ref().map(|latest| latest.0) > self.0.as_ref().map(|latest| latest.0) {
            *self = other;
        }
    }
}

impl<T> Commit<T> for Latest<T> {
    #[inline(always)]
    fn commit(self, original: &mut T) {
        if let Some((_, value)) = self.0 {
            *original = value;
        }
    }
}

/// `lastprivate`: the copies of another clause, of which the one that ran the last iteration is written back.
pub struct Last<C>(pub C);

impl<T, C: Clause<State = Plain<T>>> Clause for Last<C> {
    type State = Plain<T>;
    type Partial = Latest<T>;

    const MONOTONIC: bool = true;

    #[inline(always)]
    fn start(&self) -> Plain<T> {
        self.0.start()
    }

    #[inline(always)]
    fn finish(&self, state: Plain<T>, ran_last_iteration: bool) -> Latest<T> {
        Latest(ran_last_iteration.then_some((0, state.0)))
    }

    #[inline(always)]
    fn merge(into: &mut Latest<T>, other: Latest<T>) {
        into.merge(other);
    }
}

/// `lastprivate(conditional: ..)`: the copy that was written last is written back.
pub struct Conditional<C>(pub C);

/// A copy that notes the last iteration to borrow it mutably.
pub struct Watched<T> {
    value: T,
    iteration: u64,
    written_in: Option<u64>,
}

impl<T> Deref for Watched<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Watched<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.written_in = Some(self.iteration);
        &mut self.value
    }
}

impl<T> Private for Watched<T> {
    type Value = Self;

    #[inline(always)]
    fn get(&mut self, iteration: Iteration<'_>) -> &mut Self {
        self.iteration = iteration.index;
        self
    }
}

impl<T, C: Clause<State = Plain<T>>> Clause for Conditional<C> {
    type State = Watched<T>;
    type Partial = Latest<T>;

    const MONOTONIC: bool = true;

    #[inline(always)]
    fn start(&self) -> Watched<T> {
        Watched { value: self.0.start().0, iteration: 0, written_in: None }
    }

    #[inline(always)]
    fn finish(&self, state: Watched<T>, _: bool) -> Latest<T> {
        Latest(state.written_in.map(|iteration| (iteration, state.value)))
    }

    #[inline(always)]
    fn merge(into: &mut Latest<T>, other: Latest<T>) {
        into.merge(other);
    }
}

/// `linear`: each iteration starts from the original plus its number times the step. It is its own state.
#[derive(Clone, Copy)]
pub struct Linear<T> {
    original: T,
    step: i64,
    value: T,
}

impl<T: Integer> Linear<T> {
    /// A variable that starts from `original`.
    #[inline(always)]
    pub fn new(original: &T, step: impl Integer) -> Self {
        Self { original: *original, step: step.wrapped(), value: *original }
    }
}

impl<T: Integer> Private for Linear<T> {
    type Value = T;

    #[inline(always)]
    fn get(&mut self, iteration: Iteration<'_>) -> &mut T {
        self.value = self.original.advance(self.step.wrapping_mul(iteration.index as i64));
        &mut self.value
    }
}

impl<T: Integer> Clause for Linear<T> {
    type State = Self;
    type Partial = Latest<T>;

    const MONOTONIC: bool = true;

    #[inline(always)]
    fn start(&self) -> Self {
        *self
    }

    #[inline(always)]
    fn finish(&self, state: Self, ran_last_iteration: bool) -> Latest<T> {
        Latest(ran_last_iteration.then_some((0, state.value)))
    }

    #[inline(always)]
    fn merge(into: &mut Latest<T>, other: Latest<T>) {
        into.merge(other);
    }
}
