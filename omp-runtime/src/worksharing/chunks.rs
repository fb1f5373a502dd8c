//! Runs the body of a loop over one thread's chunks, with that thread's private copies.

use std::ops::{ControlFlow, Range};

use super::{Flow, Iteration, Outcome};
use crate::data::Clause;
use crate::space::{Space, opened_by, split_at_border};

/// Each copy of each loop holds this code, so it borrows what a panic would otherwise have to drop.
///
/// # Safety
/// As for [`Job::run_share`](super::Job::run_share).
#[inline(always)]
pub(super) unsafe fn run_chunks<const STOPS: bool, C: Clause, S: Space, E: Copy, X>(
    clauses: &C,
    space: &S,
    first: Iteration<'_>,
    env: E,
    chunks: &mut impl Iterator<Item = Range<u64>>,
    body: &mut impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
) -> Outcome<C::Partial, X> {
    let mut state = clauses.start();
    let (mut stop, mut ran_last) = (Outcome { partial: (), exit: None }, false);
    for chunk in chunks {
        clauses.begin_chunk(&mut state, &chunk);
        let end = chunk.end;
        if const { C::HAS_BORDER && !STOPS } {
            // SAFETY: the contract of `run_share`.
            unsafe { run_bordered(clauses, space, first, env, chunk, body, &mut state) };
            ran_last |= end == space.count();
            continue;
        }
        // SAFETY: the contract of `run_share`.
        let flow = unsafe {
            space.each::<C>(
                chunk,
                #[inline(always)]
                |index, lane, item| {
                    let iteration = Iteration { index, lane, opened_lanes: opened_by::<C>(lane), ..first };
                    // With a constant, rustc gives LLVM none of the rest.
                    if const { !STOPS } {
                        (*body)(iteration, item, env, &mut state);
                        return ControlFlow::Continue(());
                    }
                    if iteration.is_cut_off() {
                        return ControlFlow::Break(());
                    }
                    let spared = match (*body)(iteration, item, env, &mut state) {
                        Flow::Next => return ControlFlow::Continue(()),
                        Flow::Cancel => 0,
                        Flow::Exit(value) => {
                            stop.leave((index, value));
                            index
                        }
                    };
                    first.progress.inspect(|progress| progress.cut_off(spared));
                    ControlFlow::Break(())
                },
            )
        };
        ran_last |= flow.is_continue() && end == space.count();
    }
    Outcome { partial: clauses.finish(state, ran_last), exit: stop.exit }
}

/// Runs `chunk` in order, with one copy of the body for the loop's interior, and one for the border on either side.
/// Both have lanes, since the border is the whole loop if an `if` keeps it from an array that is empty.
///
/// # Safety
/// As for [`run_chunks`].
#[inline(always)]
unsafe fn run_bordered<C: Clause, S: Space, E: Copy, X>(
    clauses: &C,
    space: &S,
    first: Iteration<'_>,
    env: E,
    chunk: Range<u64>,
    body: &mut impl FnMut(Iteration<'_>, S::Item, E, &mut C::State) -> Flow<X>,
    state: &mut C::State,
) {
    macro_rules! run {
        ($part:expr, $is_inside:literal) => {
            // SAFETY: the contract of `run_share`, and each part of the chunk runs once.
            let _ = unsafe {
                space.each::<C>(
                    $part,
                    #[inline(always)]
                    |index, lane, item| {
                        let (is_inside, opened_lanes) = ($is_inside, opened_by::<C>(lane));
                        (*body)(Iteration { index, lane, is_inside, opened_lanes, ..first }, item, env, state);
                        ControlFlow::Continue(())
                    },
                )
            };
        };
    }
    let [mut border, inside, after] = split_at_border(chunk, clauses.interior());
    let mut rest = Some((inside, after));
    loop {
        if !border.is_empty() {
            run!(border, false);
        }
        let Some((inside, after)) = rest.take() else { return };
        if !inside.is_empty() {
            run!(inside, true);
        }
        border = after;
    }
}
