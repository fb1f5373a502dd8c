//! The generic code that most programs need, built once with this crate and not in every rebuild of theirs.
//!
//! rustc takes an instance of an `#[inline(never)]` function from a dependency that has it.

use std::convert::Infallible;

use super::Outcome;
use super::copies::{Body, run_general};
use super::dispatch::Dispatcher;
use super::forking::{Work, fork_team};
use crate::data::Clause;
use crate::data::reduction::{Laned, operators::Add};
use crate::sharing::Plan;
use crate::space::Consecutive;

/// Makes rustc build them. Nothing calls this.
#[inline(never)]
pub fn prebuilt() -> Vec<*const ()> {
    // A loop that writes `a[i]`, one with no data clause, and one that sums an `f64`.
    [&Plan::<1, 1, 1, 1>::cold_functions()[..], &of_loop::<()>(), &of_loop::<(Laned<f64, Add, 16, 16, true>, ())>()]
        .concat()
}

fn of_loop<C: Clause<Partial: Send + 'static, State: 'static>>() -> [*const (); 2] {
    type Erased<State> = dyn Body<(i64, usize), State, Infallible>;
    [
        fork_team::<_, dyn Work<Outcome<C::Partial, Infallible>>> as _,
        run_general::<false, C, Consecutive<usize>, _, &mut Dispatcher<'_>, Erased<C::State>> as _,
    ]
}
