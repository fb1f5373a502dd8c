//! Jumps out of `target_data`, taken in two steps so that the data can come back between them.

use std::convert::Infallible;
use std::ops::ControlFlow;

/// What stable Rust does not expose of `Try`.
#[diagnostic::on_unimplemented(message = "inside `target_data`, `?` takes a `Result`, an `Option` or a `ControlFlow`")]
pub trait Branch {
    /// What `?` gives.
    type Output;
    /// A value on which `?` always leaves.
    type Residual;

    /// The first step.
    fn branch(self) -> ControlFlow<Self::Residual, Self::Output>;
}

impl<T, E> Branch for Result<T, E> {
    type Output = T;
    type Residual = Result<Infallible, E>;

    fn branch(self) -> ControlFlow<Self::Residual, T> {
        self.map_or_else(|error| ControlFlow::Break(Err(error)), ControlFlow::Continue)
    }
}

impl<T> Branch for Option<T> {
    type Output = T;
    type Residual = Option<Infallible>;

    fn branch(self) -> ControlFlow<Self::Residual, T> {
        self.map_or(ControlFlow::Break(None), ControlFlow::Continue)
    }
}

impl<B, C> Branch for ControlFlow<B, C> {
    type Output = C;
    type Residual = ControlFlow<B, Infallible>;

    fn branch(self) -> ControlFlow<Self::Residual, C> {
        self.map_break(ControlFlow::Break)
    }
}

/// How a `target_data` block ended, where a jump with no label leaves it.
pub enum Outcome<Value, Payload> {
    /// It ran to its end.
    End(Value),
    /// By `break`.
    Break(Payload),
    /// By `continue`.
    Continue,
}
