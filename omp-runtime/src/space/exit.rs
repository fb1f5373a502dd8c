//! The ways out of an iteration, and `?` on stable Rust.

use std::convert::Infallible;
use std::ops::ControlFlow;

/// How an iteration ends.
pub enum Flow<X> {
    /// The loop goes on.
    Next,
    /// `cancel!(for)`.
    Cancel,
    /// `return` or `?`, with the value of the function.
    Exit(X),
}

/// What `?` applies to.
#[diagnostic::on_unimplemented(message = "the `?` operator cannot be applied to `{Self}`")]
pub trait Try {
    /// What `?` yields.
    type Output;
    /// What it leaves with.
    type Residual;

    /// Tells the two apart.
    fn branch(self) -> Result<Self::Output, Self::Residual>;
}

/// What a function returns when `?` leaves it with an `R`.
#[diagnostic::on_unimplemented(message = "`?` cannot leave a function that returns `{Self}` with this value")]
pub trait FromResidual<R> {
    /// Converts it.
    fn from_residual(residual: R) -> Self;
}

impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Residual = Result<Infallible, E>;

    #[inline(always)]
    fn branch(self) -> Result<T, Self::Residual> {
        self.map_err(Err)
    }
}

impl<T, E, F: From<E>> FromResidual<Result<Infallible, E>> for Result<T, F> {
    #[inline(always)]
    fn from_residual(Err(error): Result<Infallible, E>) -> Self {
        Err(error.into())
    }
}

impl<T> Try for Option<T> {
    type Output = T;
    type Residual = Option<Infallible>;

    #[inline(always)]
    fn branch(self) -> Result<T, Self::Residual> {
        self.ok_or(None)
    }
}

impl<T> FromResidual<Option<Infallible>> for Option<T> {
    #[inline(always)]
    fn from_residual(None: Option<Infallible>) -> Self {
        None
    }
}

impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;
    type Residual = ControlFlow<B, Infallible>;

    #[inline(always)]
    fn branch(self) -> Result<C, Self::Residual> {
        match self {
            Self::Continue(value) => Ok(value),
            Self::Break(value) => Err(ControlFlow::Break(value)),
        }
    }
}

impl<B, C> FromResidual<ControlFlow<B, Infallible>> for ControlFlow<B, C> {
    #[inline(always)]
    fn from_residual(ControlFlow::Break(value): ControlFlow<B, Infallible>) -> Self {
        Self::Break(value)
    }
}
