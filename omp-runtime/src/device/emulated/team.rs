//! One team of the emulated device. Its threads are coroutines, which take turns on one thread of the host and give
//! way only where a GPU's threads would wait for each other.

use std::cell::{Cell, RefCell};
use std::ptr;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use rayon::prelude::*;

use crate::device::backend::Grid;
use crate::device::image::Entry;

const WARP: usize = 32;
const STACK_BYTES: usize = 1 << 20;

/// The primitives, as omp-codegen numbers them.
#[repr(u32)]
#[expect(dead_code, reason = "kernels make the values")]
enum Call {
    Thread,
    Threads,
    Team,
    Teams,
    Barrier,
    Ballot,
    Shuffle,
    Pause,
    Exit,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// It can go on, with this result of its last call.
    Ready(u32),
    Barrier { vote: u32 },
    /// It waits for `lanes` of its warp. A ballot has no `source`.
    Meeting { lanes: u32, value: u32, source: Option<u32> },
    Ended,
}

#[derive(Clone, Copy)]
struct Running {
    grid: Grid,
    team: u32,
    thread: u32,
    yielder: *const Yielder<u32, State>,
}

type Thread = Coroutine<u32, State, (), DefaultStack>;

thread_local! {
    static RUNNING: Cell<Running> =
        const { Cell::new(Running { grid: Grid { teams: 0, threads: 0 }, team: 0, thread: 0, yielder: ptr::null() }) };
    static STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// The address of the function that a kernel calls for each primitive.
pub(in crate::device) fn emulator() -> u64 {
    (answer as *const ()).expose_provenance() as u64
}

extern "C" fn answer(call: Call, a: u32, b: u32, c: u32) -> u32 {
    let running = RUNNING.get();
    let state = match call {
        Call::Thread => return running.thread,
        Call::Threads => return running.grid.threads,
        Call::Team => return running.team,
        Call::Teams => return running.grid.teams,
        Call::Barrier => State::Barrier { vote: a },
        Call::Ballot => State::Meeting { lanes: a, value: 0, source: None },
        Call::Shuffle => State::Meeting { lanes: a, value: b, source: Some(c) },
        Call::Pause => State::Ready(0),
        Call::Exit => State::Ended,
    };
    // SAFETY: only a kernel calls this, inside the coroutine that the yielder belongs to.
    let result = unsafe { &*running.yielder }.suspend(state);
    RUNNING.set(running);
    result
}

/// Runs the teams of a grid on rayon's threads, or says why one cannot go on.
///
/// # Safety
/// The kernel is sound with this control block and these arguments.
pub(super) unsafe fn run_grid(entry: &'static Entry, grid: Grid, control: u64, arguments: *const u8) -> Result<(), String> {
    let arguments = arguments.expose_provenance();
    // SAFETY: the caller's promise.
    let kernel = move || unsafe { (entry.emulated)(control, ptr::with_exposed_provenance(arguments)) };
    (0..grid.teams).into_par_iter().try_for_each(|team| run(grid, team, kernel))
}

fn run(grid: Grid, team: u32, kernel: impl Fn() + Copy + 'static) -> Result<(), String> {
    let mut states = vec![State::Ready(0); grid.threads as usize];
    let mut threads: Vec<Option<Thread>> = states.iter().map(|_| None).collect();
    let result = (|| loop {
        for (number, (state, slot)) in states.iter_mut().zip(&mut threads).enumerate() {
            let State::Ready(result) = *state else { continue };
            let thread = match slot {
                Some(thread) => thread,
                None => slot.insert(start(Running { grid, team, thread: number as u32, yielder: ptr::null() }, kernel)?),
            };
            *state = match thread.resume(result) {
                CoroutineResult::Yield(state) => state,
                CoroutineResult::Return(()) => State::Ended,
            };
            if let Some(thread) = slot.take_if(|_| *state == State::Ended) {
                retire(thread);
            }
        }
        states.chunks_mut(WARP).for_each(settle_meetings);
        settle_barrier(&mut states);
        if states.iter().all(|state| *state == State::Ended) {
            return Ok(());
        }
        if !states.iter().any(|state| matches!(state, State::Ready(_))) {
            return Err("the threads of a team wait for each other at different places".to_owned());
        }
    })();
    threads.into_iter().flatten().for_each(retire);
    result
}

fn start(running: Running, kernel: impl Fn() + 'static) -> Result<Thread, String> {
    let bytes = crate::env::settings().stack_size.unwrap_or(STACK_BYTES);
    let stack = STACKS.with_borrow_mut(Vec::pop).map_or_else(|| DefaultStack::new(bytes), Ok);
    let stack = stack.map_err(|error| format!("no stack for a thread: {error}"))?;
    Ok(Coroutine::with_stack(stack, move |yielder, _| {
        RUNNING.set(Running { yielder, ..running });
        kernel();
    }))
}

fn retire(mut thread: Thread) {
    // SAFETY: a GPU's thread also ends without dropping its locals, and nothing points to them afterwards.
    unsafe { thread.force_reset() };
    STACKS.with_borrow_mut(|stacks| stacks.push(thread.into_stack()));
}

/// Completes each ballot and shuffle at which all its lanes have arrived or ended.
fn settle_meetings(warp: &mut [State]) {
    let those = |warp: &[State], test: &dyn Fn(&State) -> bool| {
        warp.iter().enumerate().fold(0, |lanes, (lane, state)| lanes | u32::from(test(state)) << lane)
    };
    for leader in 0..warp.len() {
        let State::Meeting { lanes, .. } = warp[leader] else { continue };
        let present = those(warp, &|state| matches!(state, State::Meeting { lanes: theirs, .. } if *theirs == lanes));
        if present != lanes & those(warp, &|state| *state != State::Ended) {
            continue;
        }
        let mut values = [0; WARP];
        for (state, slot) in warp.iter().zip(&mut values) {
            if let State::Meeting { value, .. } = state {
                *slot = *value;
            }
        }
        for (lane, state) in warp.iter_mut().enumerate() {
            if let (State::Meeting { source, .. }, 1) = (*state, present >> lane & 1) {
                *state = State::Ready(source.map_or(present, |source| values[source as usize % WARP]));
            }
        }
    }
}

/// Opens the barrier if every thread has arrived or ended.
fn settle_barrier(states: &mut [State]) {
    let vote = |state: &State| match state {
        State::Barrier { vote } => Some(u32::from(*vote != 0)),
        State::Ended => Some(0),
        _ => None,
    };
    if let Some(votes) = states.iter().map(vote).sum() {
        states.iter_mut().filter(|state| **state != State::Ended).for_each(|state| *state = State::Ready(votes));
    }
}
