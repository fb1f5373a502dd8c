//! Answers the runtime's calls of `__omp_pass_*`, which ask what only a whole kernel can tell.
//!
//! The runtime's `inside::gpu` says what each one means.

use anyhow::{Context as _, Result};
use inkwell::module::Module;

use super::markers::{GET_MEMBER, SET_MEMBER, helper, take};
use super::team;
use super::value::{self, Value};

/// The most threads in a team.
const THREADS: u64 = 1024;

/// Answers a question with yes or no.
pub fn answer(module: &Module<'_>, question: &str, is_so: bool) {
    for call in value::calls_of(module, question) {
        call.replace_with(call.ty().integer(is_so.into()));
    }
}

/// The place of `item` in `list`, which gains it if need be.
fn number<T: PartialEq>(list: &mut Vec<T>, item: T) -> u64 {
    let known = list.iter().position(|other| *other == item);
    known.unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    }) as u64
}

/// Makes the size of a team the constant that the region offers, if it does, and gives that.
pub fn fix_threads(module: &Module<'_>) -> Option<u64> {
    const OFFER: &str = "__omp_pass_fix_threads";
    let offered = value::calls_of(module, OFFER).first().and_then(|offer| offer.operands()[0].as_integer());
    take(module, OFFER);
    let threads = offered.filter(|_| !team::jobs(module).is_empty())?.clamp(1, THREADS);
    for call in value::calls_of(module, "__omp_gpu_threads") {
        call.replace_with(call.ty().integer(threads));
    }
    Some(threads)
}

/// Gives each request for a local its own slot in the function that it has been inlined into.
pub fn local_words(module: &Module<'_>) {
    for call in value::calls_of(module, "__omp_pass_local_word") {
        call.replace_with(call.parent().instructions()[0].before().slot(call.ty()));
    }
}

/// Finds a place for the thread's pointer to its member, since a GPU has no thread-local storage.
///
/// If only `roots`, which each set it first, use it, it is a local of theirs, and dissolves together with the member.
/// Otherwise it needs team memory, and it is left alone unless this is the `last_chance`.
pub fn place_member<'ctx>(module: &Module<'ctx>, roots: &[Value<'ctx>], last_chance: bool) -> Result<()> {
    if value::calls_of(module, GET_MEMBER).is_empty() {
        take(module, SET_MEMBER);
        return Ok(());
    }
    let pointer = roots[0].ty();
    let calls = [GET_MEMBER, SET_MEMBER].map(|name| value::calls_of(module, name)).concat();
    let is_local = calls.iter().all(|call| roots.contains(&call.parent()));
    if !is_local && !last_chance {
        return Ok(());
    }
    let table = (!is_local).then(|| team::memory::add(module, pointer.times(THREADS), 8));
    let locals: Vec<_> = roots.iter().map(|&root| (root, root.instructions()[0].before().slot(pointer))).collect();
    for call in calls {
        let builder = call.before();
        let place = match table {
            Some(table) => builder.call(helper(module, "own_word")?, &[table]),
            None => locals.iter().find(|(root, _)| *root == call.parent()).context("a root is missing")?.1,
        };
        if let [new, _] = call.operands()[..] {
            builder.store(place, new);
            call.erase();
        } else {
            call.replace_with(builder.load(pointer, place));
        }
    }
    Ok(())
}

/// Numbers the slots of statics and locks, and gives their keys in that order.
pub fn slots(module: &Module<'_>) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    // The runtime knows a lock by this prefix.
    for (request, prefix) in [("__omp_pass_static", ""), ("__omp_pass_lock", "\u{1f}")] {
        for call in value::calls_of(module, request) {
            let operands = call.operands();
            let key = operands[0].as_text(operands[1]).context("the name of a static or a lock is not a constant")?;
            call.replace_with(call.ty().integer(number(&mut keys, format!("{prefix}{key}"))));
        }
    }
    Ok(keys)
}

/// Answers each request for the control block: with the parameter, or through team memory where that is out of reach.
pub fn control<'ctx>(module: &Module<'ctx>, main: Value<'ctx>) {
    let control = main.parameters()[0];
    let mut copy = None;
    for call in value::calls_of(module, "__omp_pass_control") {
        if call.parent() == main {
            call.replace_with(control);
            continue;
        }
        let copy = *copy.get_or_insert_with(|| {
            // Every thread stores the same value, which needs no barrier and, being volatile, is no race.
            let copy = team::memory::add(module, control.ty(), 8);
            main.instructions()[0].before().store(copy, control).set_volatile(true);
            copy
        });
        let load = call.before().load(control.ty(), copy);
        load.set_volatile(true);
        call.replace_with(load);
    }
}
